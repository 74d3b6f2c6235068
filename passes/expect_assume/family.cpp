// The hints of SPV_KHR_expect_assume change no result, so they are dropped.

#include "passes/expect_assume/family.h"

namespace downshift::passes::expect_assume {
namespace {

constexpr std::string_view hint_extension = "SPV_KHR_expect_assume";

ir::Change drop_hints(ir::Module& module) {
  for_each_instruction(module, [&](ir::Instruction& hint) {
    if (hint.is(spv::Op::OpAssumeTrueKHR)) {
      module.remove(hint);
    } else if (hint.is(spv::Op::OpExpectKHR)) {
      hint.become(spv::Op::OpCopyObject, {hint.id(0)});
    }
  });
  module.header.withdraw(spv::Capability::ExpectAssumeKHR);
  module.header.withdraw(hint_extension);
  return ir::Change::changed;
}

}  // namespace

Need need(const ir::Header& header, const Options& options) {
  const bool is_used =
      header.declares(spv::Capability::ExpectAssumeKHR) || header.declares(hint_extension);
  return is_used && !options.target.features.contains(Feature::expect_assume) ? Need::module
                                                                              : Need::nothing;
}

void run(Lowering& lowering) {
  lowering.run(Feature::expect_assume, drop_hints);
}

}  // namespace downshift::passes::expect_assume
