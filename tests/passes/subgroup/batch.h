#pragma once

#include <span>
#include <string>
#include <vector>

#include "tests/passes/subgroup/cases.h"
#include "tests/support/gpu.h"

namespace downshift::test {

// Whether the cases run under a branch that only some lanes take.
enum class Flow { divergent, uniform };

// Many cases in one shader, since compiling takes drivers far longer than running, with random
// operands for a number of subgroups.
class Batch {
 public:
  Batch(Cases cases, uint32_t lanes, uint32_t subgroups, Flow flow = Flow::divergent);

  // Declares bindings 0 and 1 and two functions. `takes_part(row)` tells whether a lane is to call
  // `run_cases(row, record)`, where `row` is subgroup * lanes + lane and `record` is the caller's
  // own place in the output.
  std::string glsl() const;

  const Words& input() const { return input_; }
  uint32_t record_words() const { return record_words_; }
  const LaneMask& taking_part(uint32_t subgroup) const { return subgroups_[subgroup].taking_part; }

  // Compares what a lane recorded with the model, given the lanes that ran with it.
  void check(uint32_t subgroup, uint32_t lane, const LaneMask& active,
             std::span<const uint32_t> record);

  // Fails the test once for each case that was ever wrong, or that never had a defined result.
  void report() const;

 private:
  struct Subgroup {
    LaneMask taking_part;
    uint32_t common_pick;
    std::vector<uint32_t> picks;               // By lane.
    std::vector<std::vector<Value>> operands;  // By case, then by lane.
  };

  struct Tally {
    uint32_t compared = 0;
    std::string first_mismatch;
  };

  void add_subgroup(Flow flow, Random& random);

  Cases cases_;
  uint32_t lanes_;
  uint32_t record_words_ = 0;
  std::vector<Subgroup> subgroups_;
  Words input_;
  std::vector<Tally> tallies_;
};

// How a compute shader around some cases is written and created.
struct ComputeForm {
  runtime::SpirvVersion version = runtime::SpirvVersion::v1_5;
  std::string declarations;
  runtime::Shader stage;  // Its code is filled in.
  Flow flow = Flow::divergent;
  bool fills_last_subgroup = false;  // As it always does if the stage requires full subgroups.
  // Gives the code to run in place of the compiled shader.
  std::function<Words(const Words&)> prepare;
};

// Runs the cases in full, partial and diverged subgroups, and checks them. Returns the shader.
Words check_in_compute(const Gpu& gpu, const Cases& cases, const ComputeForm& form = {});

// The same, in as many shaders as suits the driver, each of which the layer must rewrite.
void check_lowered_in_compute(const Gpu& gpu, const Cases& cases, const ComputeForm& form = {});

}  // namespace downshift::test
