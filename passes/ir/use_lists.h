#pragma once

#include <vector>

#include "passes/ir/instruction.h"

namespace downshift::ir {

// Maps each id to the instructions that have it as an operand. Edits are only logged, and the lists
// catch up when they are asked, so passes that never ask pay next to nothing.
class UseLists {
 public:
  // Logs that `user` now has `id` as an operand. Id::none stands for all of its operands.
  void note(Instruction& user, Id id = Id::none) { log_.push_back({&user, id}); }

  // Each user once, in the order in which they came to use it.
  std::vector<Instruction*> users_of(Id id);

 private:
  struct Edit {
    Instruction* user;
    Id id;
  };

  // All lists share one vector, so that an id costs no allocation. Index 0 ends a list.
  struct Link {
    Instruction* user;
    uint32_t next;
  };
  struct Ends {
    uint32_t first = 0;
    uint32_t last = 0;
  };

  void catch_up();
  void add(Id id, Instruction& user);

  std::vector<Edit> log_;
  std::vector<Link> links_ = {{}};
  std::vector<Ends> lists_;  // By id. They may hold former users, and repeats.
  uint32_t query_ = 0;
};

}  // namespace downshift::ir
