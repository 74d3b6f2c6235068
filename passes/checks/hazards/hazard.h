#pragma once

#include <functional>
#include <vector>

#include "passes/checks/finding.h"
#include "passes/checks/ranges.h"
#include "passes/options.h"

namespace downshift::passes::checks {

// One way in which an instruction's result can differ from device to device.
struct Hazard {
  Wording wording;
  // Emits the test: a boolean for each component of the result, or one for all of them.
  std::function<Value(Builder&)> happens;
  Id culprit = Id::none;  // The value that the wording's {0} shows.
  NumberKind culprit_kind = NumberKind::floating;
  uint32_t number = 0;
  bool voids_operands = false;  // When it happens, the operands have no part in the result.
};

// These two say where Vulkan leaves a result undefined. The `undefined` check reports them, and
// `poison` replaces them. Their tests read only the instruction's operands.
//
// An operand outside the operation's domain, unless `ranges` rules it out.
std::vector<Hazard> operation_hazards(const Instruction& instruction, const Ranges& ranges,
                                      const Target& target);
// A read of a lane that is inactive or absent.
std::vector<Hazard> lane_hazards(const Instruction& instruction);

// Turns the reads of SPV_KHR_shader_ballot into instructions that lane_hazards() knows.
void modernize_lane_reads(Module& module);

// Where a result needs more than Vulkan promises of floats, or of mediump. The tests may read it.
std::vector<Hazard> precision_hazards(const Instruction& instruction);

}  // namespace downshift::passes::checks
