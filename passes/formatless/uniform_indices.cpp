#include "passes/formatless/uniform_indices.h"

#include "passes/formatless/images.h"
#include "passes/ir/constants.h"
#include "passes/subgroup/operations.h"
#include "passes/words/float_atomic.h"

namespace downshift::passes::formatless {
namespace {

std::optional<ir::Value> repeat_on_element(const ir::Instruction& use, const ImageSource& source,
                                           ir::Value index) {
  ir::Builder& b = index.builder();
  std::vector<ir::Operand> operands(use.operands.begin(), use.operands.end());
  operands.front() = load(access(b.value(source.variable->result()), {index}));
  if (use.is(spv::Op::OpImageWrite)) {
    b.emit(use.opcode, operands);
    return std::nullopt;
  }
  return b.emit(use.opcode, ir::Type(b.module(), use.type), operands);
}

std::optional<ir::Value> repeat_for_each_index(const ir::Instruction& use,
                                               const ImageSource& source) {
  ir::Builder& b = source.index.builder();
  const bool has_result = !use.is(spv::Op::OpImageWrite);
  const ir::Value nothing = b.zero(has_result ? ir::Type(b.module(), use.type) : b.uint());
  const auto serve_first_index = [&](ir::Values /*last*/) {
    const ir::Value first = subgroup::broadcast_first(source.index);
    const ir::Value is_waiting = source.index != first;
    const ir::Value result = b.if_else(
        is_waiting, [&] { return nothing; },
        [&] { return repeat_on_element(use, source, first).value_or(nothing); });
    return std::vector{is_waiting, result};
  };
  const ir::Value result = b.while_loop(
      {b.constant(b.boolean(), 1), nothing}, [](ir::Values last) { return last[0]; },
      serve_first_index)[1];
  return has_result ? std::optional(result) : std::nullopt;
}

}  // namespace

ir::Change make_image_indices_uniform(ir::Module& module) {
  using enum spv::Op;
  ir::Change change = ir::Change::unchanged;
  for (ir::Instruction* use : formatless_image_uses(
           module, {OpImageRead, OpImageWrite, OpImageQuerySize, OpImageQuerySamples})) {
    const ir::Id first_new_id{module.header.id_bound};
    ir::Builder b = ir::Builder::before(*use);
    const ImageSource source = source_of(b, *use);
    if (is_constant(module, source.index.id())) {
      continue;
    }
    module.header.declare(spv::Capability::GroupNonUniform);
    module.header.declare(spv::Capability::GroupNonUniformBallot);
    words::replace_or_remove(
        *use,
        source.is_non_uniform
            ? repeat_for_each_index(*use, source)
            : repeat_on_element(*use, source, subgroup::broadcast_first(source.index)),
        first_new_id);
    change = ir::Change::changed;
  }
  return change;
}

}  // namespace downshift::passes::formatless
