#pragma once

#include "passes/ir/transform/rewrite.h"

// Confines the operands and results of chosen instructions to a subset of their type's values, such
// as the floats that are also halves. A value that provably lies in the subset is left alone, so a
// chain of operations pays for one narrowing each, even where it passes through variables.
namespace downshift::passes::quirks {

// Which values of one instruction to narrow.
struct Treatment {
  bool operands = false;
  bool result = false;
};

class NumberFormat {
 public:
  NumberFormat() = default;
  NumberFormat(const NumberFormat&) = delete;
  NumberFormat& operator=(const NumberFormat&) = delete;
  virtual ~NumberFormat() = default;

  // Whether it narrows scalars of this type, and so their vectors, matrices and small arrays.
  virtual bool applies_to(ir::Type scalar) const = 0;
  // Whether narrowing would leave this constant as it is.
  virtual bool contains(ir::Type scalar, uint64_t bits) const = 0;
  virtual Treatment treatment_of(const ir::Instruction& instruction) const = 0;
  // Narrows a scalar or vector on behalf of `instruction`.
  virtual ir::Value narrow(ir::Value value, const ir::Instruction& instruction) const = 0;
};

// `observers` are instructions that go on reading a result as it was before it was narrowed.
ir::Change narrow_values(ir::Module& module, const NumberFormat& format,
                         ir::IdRange observers = {});

// Gives the users of an instruction's result `adjust(result)` instead. The instruction keeps its id
// and with it its decorations.
void adjust_result(ir::Instruction& instruction, ir::FunctionRef<ir::Value(ir::Value)> adjust,
                   ir::IdRange observers = {});
void adjust_operand(ir::Instruction& instruction, size_t index,
                    ir::FunctionRef<ir::Value(ir::Value)> adjust);

}  // namespace downshift::passes::quirks
