#pragma once

#include <vector>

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

// One value for each slot. The same value may stand in several.
using PerSlot = std::vector<Value>;

// Until it is cloned, the shader is still the code of one logical invocation. It asks which one by
// loading one of two Private variables, and cloning answers each such query.
class Slots {
 public:
  Slots(Module& module, const Shape& shape);

  const Shape& shape() const { return shape_; }

  Value number(Builder& b) const { return load(b.global_variable(number_)); }
  Value local_index(Builder& b) const { return load(b.global_variable(index_)); }
  Value lane(Builder& b) const { return local_index(b) & (shape_.subgroup_size - 1); }

  bool owns(Id variable) const { return variable == number_ || variable == index_; }
  bool is_query(const Instruction& instruction) const {
    return instruction.is(Op::OpLoad) && owns(instruction.id(0));
  }

  bool is_index_query(const Instruction& instruction) const {
    return instruction.is(Op::OpLoad) && instruction.id(0) == index_;
  }

  // The LocalInvocationIndex of slot 0. It reads the real built-ins, so the logical ones must have
  // been replaced.
  Value first_index(Builder& b) const;
  Value answer(const Instruction& query, Value slot, Value first_index) const;

  // Whether a condition is false in every lane of that slot, as `lane == 0` is in all but one.
  bool rules_out(const Instruction& condition, uint32_t slot) const;

  // Functions that are not inlined really load the variables, so their caller has to fill them.
  bool are_queried_outside(const Function& entry) const;
  void publish(Value slot, Value first_index) const;
  // Stores something that differs between lanes in both, and returns the stores.
  std::vector<Instruction*> make_divergent(Builder& b) const;
  void remove_unused_variables() const;

 private:
  uint32_t offset_of(uint32_t slot) const;  // From the index of slot 0.
  Value index_of(Value slot, Value first_index) const;

  Module& module_;
  Shape shape_;
  Id number_;
  Id index_;
};

// By shifts and masks where `divisor` is a power of two. SwiftShader really divides otherwise.
Value quotient(Value dividend, uint32_t divisor);
Value remainder(Value dividend, uint32_t divisor);

}  // namespace downshift::passes::resize
