#include "passes/built_ins/helper.h"

#include "passes/ir/builder/built_ins.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::built_ins {
namespace {

using ir::Builder;
using ir::Change;
using ir::Instruction;
using ir::Value;
using spv::Op;

Value demoted_flag(Builder& b) {
  ir::Id& flag = b.module().helper("demoted");
  if (flag == ir::Id::none) {
    constexpr auto storage = spv::StorageClass::Private;
    flag = b.module().add_global(Op::OpVariable, b.boolean().pointer(storage).id(),
                                 {storage, b.zero(b.boolean())});
    set_name(b.module(), flag, "downshift.demoted");
  }
  return b.global_variable(flag);
}

Value covers_no_sample(Builder& b) {
  const Value mask = built_in_pointer(b, spv::BuiltIn::SampleMask, b.sint().array(1));
  return load(access(mask, {0})) == 0;
}

}  // namespace

Change helper_from_sample_mask(ir::Module& module) {
  std::vector<Instruction*> demotions;
  for_each_instruction(module, [&](Instruction& instruction) {
    if (instruction.is(Op::OpDemoteToHelperInvocation)) {
      demotions.push_back(&instruction);
    }
  });
  const auto is_helper = [&](Builder& b) {
    const Value is_uncovered = covers_no_sample(b);
    return demotions.empty() ? is_uncovered : is_uncovered || load(demoted_flag(b));
  };

  Change change = replace_built_in(module, spv::BuiltIn::HelperInvocation, is_helper);
  change |= rewrite(module, [&](Builder& b, Instruction& instruction) {
    return instruction.is(Op::OpIsHelperInvocationEXT) ? std::optional(is_helper(b)) : std::nullopt;
  });
  if (change == Change::unchanged) {
    return change;
  }

  for (Instruction* demotion : demotions) {
    Builder b = Builder::before(*demotion);
    store(demoted_flag(b), b.one(b.boolean()));
  }
  if (demotions.empty()) {
    module.header.withdraw(spv::Capability::DemoteToHelperInvocation);
    module.header.withdraw("SPV_EXT_demote_to_helper_invocation");
  }
  return change;
}

}  // namespace downshift::passes::built_ins
