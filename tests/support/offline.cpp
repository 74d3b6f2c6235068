#include "tests/support/offline.h"

#include "passes/ir/binary/declarations.h"

namespace downshift::test {

std::vector<passes::Outcome> lower_all_stages(std::span<const uint32_t> words,
                                              const passes::Options& options, passes::Stage stage) {
  passes::Outcome whole = passes::lower(words, options);
  if (!std::holds_alternative<passes::NeedsStage>(whole)) {
    return {std::move(whole)};
  }
  std::vector<passes::Outcome> outcomes;
  ir::for_each_declaration(words, [&](spv::Op opcode, std::span<const uint32_t> operands) {
    if (opcode == spv::Op::OpEntryPoint && operands.size() > 2) {
      stage.model = static_cast<spv::ExecutionModel>(operands[0]);
      stage.entry_point = ir::text_of(operands.subspan(2));
      outcomes.push_back(passes::lower(words, options, stage));
    }
  });
  return outcomes;
}

}  // namespace downshift::test
