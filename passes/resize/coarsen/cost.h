#pragma once

#include <unordered_map>

#include "passes/resize/coarsen/slots.h"

namespace downshift::passes::resize {

// What code costs a driver, to compile and to run once, in simple instructions. The figures are
// those of the CPU drivers, where a memory access is a loop over lanes. They have the most slots.
class CostModel {
 public:
  static constexpr double empty_shader = 200;
  static constexpr double branch = 8;
  static constexpr double access = 20;

  CostModel(Function& entry, const Shape& shape);

  double of(const Instruction& instruction) const;  // Of a call, with all that it calls.

 private:
  double of_access(const Instruction& instruction) const;

  bool unrolls_loops_;
  std::unordered_map<Id, double> functions_;
};

}  // namespace downshift::passes::resize
