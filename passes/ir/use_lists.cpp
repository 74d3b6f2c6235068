#include "passes/ir/use_lists.h"

#include <algorithm>
#include <utility>

namespace downshift::ir {
namespace {

using spv::Op;

bool only_describes_its_target(const Instruction& instruction) {
  return instruction.is(Op::OpName, Op::OpMemberName, Op::OpDecorate, Op::OpDecorateId,
                        Op::OpDecorateString, Op::OpMemberDecorate, Op::OpMemberDecorateString,
                        Op::OpGroupDecorate, Op::OpGroupMemberDecorate, Op::OpEntryPoint,
                        Op::OpExecutionMode, Op::OpExecutionModeId);
}

}  // namespace

void UseLists::add(Id id, Instruction& user) {
  const auto index = static_cast<size_t>(id);
  if (index >= lists_.size()) {
    lists_.resize(index + 1);
  }
  if (std::vector<Instruction*>& list = lists_[index]; list.empty() || list.back() != &user) {
    list.push_back(&user);
  }
}

void UseLists::catch_up() {
  for (const auto [user, id] : log_) {
    if (user->is_removed() || only_describes_its_target(*user)) {
      continue;
    }
    if (id != Id::none) {
      add(id, *user);
      continue;
    }
    for (Operand operand : user->operands) {
      if (operand.is_id()) {
        add(operand.id(), *user);
      }
    }
  }
  log_.clear();
}

std::vector<Instruction*> UseLists::users_of(Id id) {
  catch_up();
  if (static_cast<size_t>(id) >= lists_.size()) {
    return {};
  }
  std::vector<Instruction*>& list = lists_[static_cast<size_t>(id)];
  ++query_;
  std::erase_if(list, [&](Instruction* user) {
    const bool is_repeat = std::exchange(user->last_query_, query_) == query_;
    return is_repeat || user->is_removed() || !user->uses(id);
  });
  return list;
}

}  // namespace downshift::ir
