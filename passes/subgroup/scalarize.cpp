#include "passes/subgroup/scalarize.h"

namespace downshift::passes::subgroup {
namespace {

// Filling a word with copies needs no integer type of the same width, which a shader that uses
// only 16-bit floats does not have.
Value through_word(Value narrow, Mapping map) {
  const Value copies = splat(narrow, 32 / narrow.type().width());
  return bitcast(map(bitcast(copies, narrow.builder().uint())), copies.type())[0];
}

}  // namespace

Value per_component(Value value, Mapping map) {
  return value.builder().construct(value.type(), [&](uint32_t index) { return map(value[index]); });
}

Value per_half(Value wide, Mapping map) {
  const Type halves = wide.builder().uint().vector(2);
  return per_component(wide, [&](Value component) {
    return bitcast(per_component(bitcast(component, halves), map), component.type());
  });
}

Value per_word(Value value, Mapping map) {
  if (value.type().is_bool()) {
    return per_component(value, [&](Value flag) { return is_nonzero(map(select(flag, 1, 0))); });
  }
  if (value.type().width() == 64) {
    return per_half(value, map);
  }
  return per_component(value, [&](Value component) { return through_word(component, map); });
}

Change scalarize(Module& module) {
  return rewrite(module, [](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if ((!is_move(instruction) && !is_arithmetic(instruction)) ||
        !subject_of(b, instruction).type().is_vector()) {
      return std::nullopt;
    }
    return per_component(subject_of(b, instruction),
                         [&](Value component) { return repeat_on(component, instruction); });
  });
}

Change split_64bit_moves(Module& module) {
  return rewrite(module, [](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!is_move(instruction)) {
      return std::nullopt;
    }
    const Value value = subject_of(b, instruction);
    if (value.type().is_bool() || value.type().width() != 64) {
      return std::nullopt;
    }
    return per_half(value, [&](Value half) { return repeat_on(half, instruction); });
  });
}

}  // namespace downshift::passes::subgroup
