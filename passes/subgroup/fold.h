#pragma once

#include "passes/subgroup/device.h"
#include "passes/subgroup/reduction_operator.h"

namespace downshift::passes::subgroup {

// A reduction, clustered reduction or scan.
struct Fold {
  ReductionOperator op;
  spv::GroupOperation kind;
  uint32_t span;                 // The most lanes that one result draws on.
  std::optional<Value> cluster;  // The exact number, if only a specialization constant tells it.

  bool is_scan() const { return kind == spv::GroupOperation::InclusiveScan || is_exclusive(); }
  bool is_exclusive() const { return kind == spv::GroupOperation::ExclusiveScan; }
};

}  // namespace downshift::passes::subgroup
