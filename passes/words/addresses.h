#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "passes/types/memory/layout.h"

// This folder accesses typed variables as arrays of 32-bit words. Logical pointers cannot be cast,
// so each is recomputed as a number:
//
//   &tiles[i].y   =>   {variable: tiles, offset: 8 * i + 4}
namespace downshift::passes::words {

using ir::Builder;
using ir::Change;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using ir::Value;
using spv::Op;
using types::Layout;
using types::Shape;

inline constexpr uint32_t word_bytes = 4;

// The ids are those of 32-bit unsigned values that dominate every use of the pointer.
struct Address {
  Id variable;         // The variable's id as a number, which a phi or select can choose.
  Id descriptor;       // The index into an array of buffers.
  Id offset;           // In bytes.
  uint32_t alignment;  // A power of two that divides `offset`.
  Shape shape;
  bool is_non_uniform = false;
};

struct PlacedVariable {
  Instruction* variable;
  uint32_t offset = 0;
};

// Emits the address of every pointer into some variables, through access chains, copies, phis and
// selects. Those that nobody asks for are left as dead code.
class Addresses {
 public:
  Addresses(Module& module, Layout::Rule rule, std::span<const PlacedVariable> variables);

  // A null pointer gets an address that is equal to no other.
  Address of(Id pointer) const;
  // The bytes from what `pointer` points at to the next such element.
  uint32_t stride_of(Id pointer) const;
  const Layout& layout() const { return layout_; }

 private:
  void trace(Instruction& pointer);
  Address follow(Instruction& chain) const;
  Address begin_merge(Instruction& merge);
  void finish_merge(const Instruction& merge) const;

  Module& module_;
  Layout::Rule rule_;
  Layout layout_;
  std::unordered_map<Id, Address> addresses_;
  std::vector<Instruction*> merges_;
};

// Whether Addresses can follow `instruction` from the pointers that it takes.
bool is_traceable(const Instruction& instruction);

// Whether it is a pointer that points nowhere.
bool is_null_pointer(const Instruction& pointer);

// Inlines the calls that take or return pointers of this class, since Addresses stops at a call.
void inline_pointer_calls(Module& module, spv::StorageClass storage);

}  // namespace downshift::passes::words
