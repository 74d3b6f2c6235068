#pragma once

#include <unordered_map>
#include <vector>

#include "passes/checks/vocabulary.h"
#include "passes/ir/analysis/cfg.h"

namespace downshift::passes::checks {

// Upper bounds on the integers of one function, so that a check that cannot fail is left out. They
// come from constants, built-in ids, arithmetic that cannot wrap, and the conditions of the
// branches and loops around a use.
class Ranges {
 public:
  Ranges(ir::Function& function, const ir::Cfg& cfg);

  // The most that any component of `value` can be where `user` runs, read as unsigned.
  uint64_t maximum(Id value, const Instruction& user) const;
  bool is_non_negative(Id value, const Instruction& user) const;

 private:
  // value < limit or value <= limit, in every block that `from` dominates.
  struct Condition {
    const Block* from;
    Id limit;
    bool is_strict;
    bool is_signed;
  };
  class Query;

  void learn(Id condition, bool is_true, const Block& from);

  ir::Function& function_;
  const ir::Cfg& cfg_;
  std::unordered_map<Id, std::vector<Condition>> conditions_;
};

// The definition of `id`, looking through copies.
const Instruction& source_of(const Module& module, Id id);

}  // namespace downshift::passes::checks
