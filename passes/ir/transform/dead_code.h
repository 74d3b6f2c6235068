#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::ir {

// Removes what cannot affect anything: unused results, cycles of phis among them, and local
// variables that are only written. Debug information keeps nothing alive. Control flow stays.
Change remove_dead_code(Function& function);

// The same for every function, after removing those that no entry point reaches.
Change remove_dead_code(Module& module);

// Removes `instruction` if it is unused and has no effect, and likewise what only it was using.
void remove_if_dead(Instruction& instruction);

}  // namespace downshift::ir
