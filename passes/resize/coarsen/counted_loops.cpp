#include "passes/resize/coarsen/counted_loops.h"

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/constants.h"
#include "passes/resize/coarsen/layout.h"
#include "passes/subgroup/barriers.h"

namespace downshift::passes::resize {

std::optional<CountedLoop> as_counted_loop(const Block& header) {
  Module& module = header.function().module();
  for (const Instruction& counter : header) {
    if (!counter.is(Op::OpPhi) || counter.operands.size() != 4) {
      continue;
    }
    const std::optional<uint64_t> first = known_integer(module, counter.id(0));
    std::optional<uint64_t> end;
    uint64_t step = 0;
    bool indexes_local_array = false;
    for (const Instruction* user : module.users(counter.result())) {
      if (user->is(Op::OpULessThan, Op::OpSLessThan) && !end) {
        end = known_integer(module, user->id(1));
      } else if (user->is(Op::OpIAdd) && user->result() == counter.id(2)) {
        step = known_integer(module, user->id(1)).value_or(0);
      } else if (is_access_chain(*user)) {
        indexes_local_array = indexes_local_array || Type(module, user->type).storage_class() ==
                                                         spv::StorageClass::Function;
      }
    }
    if (first && end > first && step != 0) {
      return CountedLoop{(*end - *first - 1) / step + 1, indexes_local_array};
    }
  }
  return std::nullopt;
}

void keep_barrier_loops_rolled(Function& entry) {
  const Layout layout(entry, [](const Instruction& instruction) {
    return subgroup::waits_for_workgroup(instruction.module(), instruction);
  });
  for (size_t position = 0; position < layout.size(); ++position) {
    const Block& header = layout[position];
    if (!header.is_loop_header() || !layout.holds_sync_point(position) ||
        header.merge()->literal(2) != 0) {
      continue;
    }
    if (const auto counted = as_counted_loop(header); counted && !counted->indexes_local_array) {
      header.merge()->set_operand(2, spv::LoopControlMask::DontUnroll);
    }
  }
}

}  // namespace downshift::passes::resize
