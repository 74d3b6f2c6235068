#include "passes/ir/use_lists.h"

#include <algorithm>
#include <utility>

#include "passes/ir/module.h"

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
    lists_.resize(std::max<size_t>(index + 1, user.module().header.id_bound));
  }
  Ends& list = lists_[index];
  if (links_[list.last].user != &user) {
    const auto added = static_cast<uint32_t>(links_.size());
    links_.push_back({&user, 0});
    (list.last == 0 ? list.first : links_[list.last].next) = added;
    list.last = added;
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
  Ends& list = lists_[static_cast<size_t>(id)];
  std::vector<Instruction*> users;
  ++query_;
  list.last = 0;
  for (uint32_t* place = &list.first; *place != 0;) {
    Link& link = links_[*place];
    const bool is_repeat = std::exchange(link.user->last_query_, query_) == query_;
    if (is_repeat || link.user->is_removed() || !link.user->uses(id)) {
      *place = link.next;
    } else {
      users.push_back(link.user);
      list.last = *place;
      place = &link.next;
    }
  }
  return users;
}

}  // namespace downshift::ir
