#pragma once

#include "passes/ir/instruction.h"

// What SPIRV-Headers' grammar says about instructions, and what follows from it.
namespace downshift::ir {

// The sections of the specification's list of instructions.
enum class OpClass : uint8_t {
  other,
  arithmetic,
  atomic,
  barrier,
  bit,
  composite,
  constant,
  control_flow,
  conversion,
  debug,
  derivative,
  function,
  group,
  image,
  memory,
  non_uniform,
  primitive,
  relational,
  type,
};

OpClass class_of(spv::Op opcode);

// Whether SPIR-V 1.6 has the instruction without an extension. That set is closed, while any class
// can gain members, so a pass that understands "all of a class" must ask this too.
bool is_core(spv::Op opcode);

// Whether it is an OpExtInst of a set that drivers may ignore, such as debug information.
bool is_non_semantic(const Instruction& instruction);

// Whether its result depends on nothing but its operands, and it has no other effect. False of
// every instruction that is not known.
bool is_pure(const Instruction& instruction);

// False if it can be dropped when its result is unused. True of every instruction that is not
// known.
bool has_side_effects(const Instruction& instruction);

}  // namespace downshift::ir
