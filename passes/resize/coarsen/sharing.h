#pragma once

#include <unordered_set>

#include "passes/resize/coarsen/layout.h"

namespace downshift::passes::resize {

// The values and branches that are the same in all the slots of a real subgroup, so that one copy
// serves them all. It starts from the uniformity analysis, and outlives changes to the code.
class Sharing {
 public:
  // Adds what the analysis finds in the entry point as it is now.
  void analyze(Function& entry, const Slots& slots);
  // For code that only some slots run: uniform there means equal among those alone.
  void forget(const Block& block);
  // Inlining can nest code deeper than SPIR-V or a driver allows. If the branches that deep count
  // as divergent, scheduling flattens them.
  void forget_deep_branches(const Layout& layout);

  // Of a value in the entry point, or of anything global.
  bool is_shared(const Instruction& definition) const;
  bool is_divergent(const Instruction& branch) const { return !branches_.contains(&branch); }
  // Whether the instruction is done once for all slots, if it is in code that they run together.
  bool runs_once(const Instruction& instruction) const;
  void share(const Instruction& definition) { values_.insert(definition.result()); }

 private:
  std::unordered_set<Id> values_;
  std::unordered_set<const Instruction*> branches_;
};

// Whether it only says something about the code around it, as a line or a merge instruction does.
bool is_annotation(const Instruction& instruction);

// Whether the instruction may do more than give a result.
bool has_effect(const Instruction& instruction);

// Whether it gives the same result earlier in straight code, across a write or not.
bool can_move(const Instruction& instruction, bool is_across_write);

// Whether it may run in lanes that would have skipped it, whatever its operands are there.
bool is_harmless(const Instruction& instruction, const Slots& slots);

// Whether a value is a few simple instructions away from the slot's number, constants and values
// that are `at_hand`, as most addresses are. Making it again is then cheaper than keeping it.
bool is_cheap_to_remake(const Instruction& value, const Slots& slots, InstructionTest at_hand);

// Moves a cheap value, and what it needs that is not `at_hand`, to before `position`.
void hoist(Instruction& value, Instruction& position, InstructionTest at_hand);

}  // namespace downshift::passes::resize
