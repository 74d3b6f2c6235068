#pragma once

#include <optional>

#include "passes/ir/transform/rewrite.h"
#include "passes/resize/coarsen/shape.h"

namespace downshift::passes::resize {

using ir::Block;
using ir::Builder;
using ir::Function;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using ir::Value;
using spv::Op;

// What an array, or an array of arrays, is made of. Any other type is its own.
Type innermost(Type type);

// The type in which a variable can hold a value: without a layout, and as wide as it has to be.
Type private_form(Type type);
// Between a type and its private form.
Value copy_as(Value value, Type type);

// A private variable with one element for each slot, or for each of something else.
class PrivateArray {
 public:
  PrivateArray(Id variable, Type element) : variable_(variable), element_(element) {}

  Value pointer(Value index) const { return access(index.builder().value(variable_), {index}); }
  Value load(Value index) const;
  void store(Value index, Value value) const;

 private:
  Id variable_;
  Type element_;  // As the shader knows it, which private memory may not be able to hold.
};

// Unrolled, the driver keeps each slot's state in registers but compiles the code once for each.
enum class SlotCode { unrolled, looped };

// What code for a coarsened entry point is made with.
class Slots {
 public:
  Slots(Module& module, const Shape& shape, SlotCode code);

  const Shape& shape() const { return shape_; }

  // The slot that the application's code is running for.
  Value current(Builder& b) const { return load(b.value(current_)); }
  void set_current(Value slot) const { store(slot.builder().value(current_), slot); }
  bool reads_current(const Instruction& instruction) const;

  // A slot's LocalInvocationIndex, which also tells its lane and subgroup.
  Value index_of(Value slot) const;
  Value lane_of(Value slot) const { return index_of(slot) & (shape_.subgroup_size() - 1); }
  // Must run before those two. It reads the real built-ins, once they are no longer replaced.
  void find_first_index(Builder& b) const;

  Id add_private(Type type, std::optional<Id> initial = {}) const;
  PrivateArray add_array(Type element, uint32_t length, std::optional<Id> initial = {}) const;
  PrivateArray add_per_slot(Type element, std::optional<Id> initial = {}) const {
    return add_array(element, shape_.slots(), initial);
  }

  // Emits `body` for the indices 0 to `count` - 1.
  void repeat(Builder& b, uint32_t count, ir::FunctionRef<void(Value index)> body) const;
  void for_each(Builder& b, ir::FunctionRef<void(Value slot)> body) const {
    repeat(b, shape_.slots(), body);
  }

 private:
  Module& module_;
  Shape shape_;
  SlotCode code_;
  Id current_;
  Id first_index_;
};

}  // namespace downshift::passes::resize
