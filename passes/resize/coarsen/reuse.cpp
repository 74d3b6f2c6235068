#include "passes/resize/coarsen/reuse.h"

#include <algorithm>
#include <map>

#include "passes/resize/coarsen/variables.h"

namespace downshift::passes::resize {
namespace {

// Time is counted in exchanges, since all slots finish what comes before one.
struct Lifetime {
  size_t first = SIZE_MAX;
  size_t last = 0;

  void include(const Lifetime& other) {
    first = std::min(first, other.first);
    last = std::max(last, other.last);
  }
};

// For each piece's function: when it may run, with the exchanges on either side.
std::unordered_map<const Function*, Lifetime> times_of(const std::vector<Piece>& pieces) {
  std::unordered_map<const Function*, Lifetime> times;
  size_t now = 0;
  for (size_t begin = 0; begin < pieces.size();) {
    const auto together =
        std::span(pieces).subspan(begin, pieces[begin].loop_end.value_or(begin + 1) - begin);
    const size_t start = now;
    now += static_cast<size_t>(std::ranges::count_if(
        together, [](const Piece& piece) { return piece.exchange.has_value(); }));
    for (const Piece& piece : together) {
      times[piece.function] = {start, now + 1};
    }
    begin += together.size();
  }
  return times;
}

std::unordered_map<Id, Lifetime> lifetimes_of(std::span<Instruction* const> variables,
                                              Function& entry, const Pieces& pieces) {
  std::unordered_map<Id, Lifetime> lifetimes;
  for (const Instruction* variable : variables) {
    lifetimes[variable->result()];
  }
  const auto times = times_of(pieces.list);
  for (Function& function : entry.module().functions) {
    if (&function == &entry) {
      continue;
    }
    const auto time = times.find(&function);
    const Lifetime when = time == times.end() ? Lifetime{0, SIZE_MAX} : time->second;
    for_each_instruction(function, [&](const Instruction& instruction) {
      for (const ir::Operand operand : instruction.operands) {
        if (const auto used = lifetimes.find(operand.id());
            operand.is_id() && used != lifetimes.end()) {
          used->second.include(when);
        }
      }
    });
  }
  return lifetimes;
}

}  // namespace

void reuse_variables(Function& entry, const Pieces& pieces) {
  Module& module = entry.module();
  std::vector<Instruction*> variables = private_variables(module);
  const auto lifetimes = lifetimes_of(variables, entry, pieces);
  const auto first_use = [&](const Instruction* variable) {
    return lifetimes.at(variable->result()).first;
  };
  // The schedule keeps its own state in those that no piece uses, and in single values.
  std::erase_if(variables, [&](const Instruction* variable) {
    return !Type(module, variable->type).pointee().is(Op::OpTypeArray) ||
           variable->operands.size() > 1 || first_use(variable) == SIZE_MAX;
  });
  std::ranges::stable_sort(variables, {}, first_use);

  std::unordered_map<Id, std::multimap<size_t, Id>> busy_until;  // By type.
  ir::Replacements replacements;
  std::vector<Instruction*> merged;
  for (Instruction* variable : variables) {
    const Lifetime& lifetime = lifetimes.at(variable->result());
    std::multimap<size_t, Id>& others = busy_until[variable->type];
    Id storage = variable->result();
    if (!others.empty() && others.begin()->first < lifetime.first) {
      storage = others.extract(others.begin()).mapped();
      replacements[variable->result()] = storage;
      merged.push_back(variable);
    }
    others.emplace(lifetime.last, storage);
  }
  for (Function& function : module.functions) {
    substitute(function, replacements);
  }
  remove_globals(module, merged);
}

}  // namespace downshift::passes::resize
