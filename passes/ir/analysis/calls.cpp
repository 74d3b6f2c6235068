#include "passes/ir/analysis/calls.h"

#include <unordered_set>

namespace downshift::ir {
namespace {

// The reader has refused recursion, and chains of calls too deep for this.
void append(Function& function, std::unordered_set<Id>& seen, std::vector<Function*>& order) {
  for_each_instruction(function, [&](const Instruction& call) {
    if (call.is(spv::Op::OpFunctionCall) && seen.insert(call.id(0)).second) {
      append(function.module().function(call.id(0)), seen, order);
    }
  });
  order.push_back(&function);
}

}  // namespace

std::vector<Function*> callees_first(Function& entry) {
  std::unordered_set<Id> seen;
  std::vector<Function*> order;
  append(entry, seen, order);
  return order;
}

}  // namespace downshift::ir
