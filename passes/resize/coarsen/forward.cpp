#include "passes/resize/coarsen/forward.h"

#include <algorithm>

#include "passes/ir/analysis/cfg.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::resize {
namespace {

// The value that the composite was given at that index, or Id::none.
Id element_put_in(const Instruction& extract) {
  constexpr uint32_t most_inserts = 64;
  Module& module = extract.module();
  const ir::Operands path = extract.operands_from(1);
  const Instruction* source = &module.definition(extract.id(0));
  for (uint32_t i = 0; i < most_inserts && source->is(Op::OpCompositeInsert); ++i) {
    const auto [ours, theirs] = std::ranges::mismatch(path, source->operands_from(2));
    const bool is_other_element = ours != path.end() && &*theirs != source->operands.end();
    if (!is_other_element) {
      return path.size() + 2 == source->operands.size() ? source->id(0) : Id::none;
    }
    source = &module.definition(source->id(1));
  }
  const Type type(module, source->type);
  const bool lists_elements = source->is(Op::OpCompositeConstruct, Op::OpConstantComposite) &&
                              type.is_vector() && source->operands.size() == type.components();
  return lists_elements ? source->id(extract.literal(1)) : Id::none;
}

Id only_source(const Instruction& phi) {
  Id only = Id::none;
  for (size_t i = 0; i < phi.operands.size(); i += 2) {
    if (phi.id(i) == phi.result() || phi.id(i) == only) {
      continue;
    }
    if (only != Id::none) {
      return Id::none;
    }
    only = phi.id(i);
  }
  return only;
}

Id forwarded_by(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Op::OpCopyObject:
      return instruction.id(0);
    case Op::OpCompositeExtract:
      return element_put_in(instruction);
    case Op::OpPhi:
      return only_source(instruction);
    default:
      return Id::none;
  }
}

}  // namespace

void forward_values(Function& function) {
  Module& module = function.module();
  const ir::Cfg cfg(function);
  for (const Block* block : cfg.order()) {
    for (Instruction& instruction : *block) {
      const Id source = forwarded_by(instruction);
      if (source != Id::none &&
          !ir::Decorations(module, instruction.result()).has(spv::Decoration::NonUniform)) {
        module.replace_all_uses(instruction.result(), source);
        module.remove(instruction);
      }
    }
  }
}

}  // namespace downshift::passes::resize
