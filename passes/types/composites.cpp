#include "passes/types/composites.h"

#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

Value choose(Value condition, Value yes, Value no) {
  return wrap(select(condition, unwrap(yes), unwrap(no)), yes.type());
}

std::vector<Value> components_of(Values values) {
  std::vector<Value> components;
  for (const Value& value : values) {
    for (uint32_t i = 0; i < value.type().components(); ++i) {
      components.push_back(value[i]);
    }
  }
  return components;
}

Value shuffle(Builder& b, const Instruction& instruction, Type type) {
  const Value first = b.value(instruction.id(0));
  const Value second = b.value(instruction.id(1));
  const uint32_t count = first.type().components();
  return b.construct(type, [&](uint32_t i) {
    constexpr uint32_t any_component = ~uint32_t{0};
    const uint32_t index = instruction.literal(2 + i);
    if (index == any_component) {
      return first[0];
    }
    return index < count ? first[index] : second[index - count];
  });
}

Value extract(Value vector, Value index) {
  Value chosen = vector[0];
  for (uint32_t i = 1; i < vector.type().components(); ++i) {
    chosen = choose(index == i, vector[i], chosen);
  }
  return chosen;
}

std::optional<Value> lower(Builder& b, const Instruction& instruction, Type type) {
  const auto operand = [&](size_t i) { return b.value(instruction.id(i)); };
  switch (instruction.opcode) {
    case Op::OpSelect:
      return per_component(type, {operand(0), operand(1), operand(2)}, [](Values scalars) {
        return choose(scalars[0], scalars[1], scalars[2]);
      });
    case Op::OpCompositeConstruct:
      if (instruction.operands.size() == type.components()) {
        return std::nullopt;
      }
      return b.construct(type, components_of(arguments_of(b, instruction)));
    case Op::OpVectorShuffle:
      return shuffle(b, instruction, type);
    case Op::OpVectorExtractDynamic:
      return extract(operand(0), operand(1));
    case Op::OpVectorInsertDynamic:
      return b.construct(
          type, [&](uint32_t i) { return choose(operand(2) == i, operand(1), operand(0)[i]); });
    default:
      return std::nullopt;
  }
}

}  // namespace

Change lower_wide_composites(Module& module, const Emulation& emulation) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (instruction.type == Id::none) {
      return std::nullopt;
    }
    const Type type(module, instruction.type);
    if (!emulation.covers(type) || type.is(Op::OpTypeMatrix) || type.width() != 64) {
      return std::nullopt;
    }
    return lower(b, instruction, type);
  });
}

}  // namespace downshift::passes::types
