#pragma once

#include <string>

#include "passes/options.h"
#include "passes/words/transfer.h"

// Moves workgroup variables into an array of words.
namespace downshift::passes::words {

// Variables that must move together: blocks, which overlap, and those that one pointer may lead to.
struct VariableGroup {
  std::vector<PlacedVariable> variables;
  Layout::Rule rule = Layout::Rule::packed;
  uint32_t bytes = 0;                  // A multiple of four.
  std::vector<Instruction*> accesses;  // All uses but those that make another pointer.
  std::string obstacle;                // Why they cannot move. Empty if they can.

  bool is_zero_initialized() const;
};

// Of a module with one entry point, whose specialization constants have their values.
std::vector<VariableGroup> group_workgroup_variables(Module& module);

// Redirects all accesses and removes the variables. Initialization is the caller's job.
void relocate(Module& module, const VariableGroup& group, const WordStorage& storage,
              const Target& target);

}  // namespace downshift::passes::words
