#pragma once

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/builder/builder.h"

// The IR's names that every check uses.
namespace downshift::passes::checks {

using ir::AccessPath;
using ir::Block;
using ir::Builder;
using ir::glsl;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using ir::Value;
using spv::Op;

}  // namespace downshift::passes::checks
