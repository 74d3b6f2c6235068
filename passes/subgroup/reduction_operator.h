#pragma once

#include "passes/subgroup/operations.h"

namespace downshift::passes::subgroup {

// The operator of a reduction or scan, given as its opcode. The opcode, not the type, says whether
// a minimum or maximum is signed.
struct ReductionOperator {
  Op opcode;

  Value identity(Builder& b, Type type) const;
  Value apply(Value left, Value right) const;
  // Whether the two orders give the same number. A float minimum of -0 and +0 may be either.
  bool commutes() const;
};

}  // namespace downshift::passes::subgroup
