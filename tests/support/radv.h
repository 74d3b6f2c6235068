#pragma once

#include <map>
#include <string>

#include "samples/runtime/shader.h"

namespace downshift::test {

// What a GPU's compiler made of a shader. All figures are static: the same on any machine.
struct Statistics {
  uint32_t lanes = 0;
  // The estimated cycles that one subgroup costs a busy GPU, which RADV calls "Inverse Throughput".
  // It guesses how often each branch is taken and each loop runs, so compare like with like.
  uint64_t cycles = 0;
  uint64_t instructions = 0;
  uint64_t vector_registers = 0;
  uint64_t scratch_bytes = 0;
  uint64_t workgroup_memory_bytes = 0;
};

runtime::Instance open_radv(std::vector<runtime::Layer> layers);

// Mesa's driver for AMD GPUs on its null device, a Navi 21, which compiles pipelines and runs
// nothing. It has 64 lanes, or 32 for a shader that requires them. The driver that the test
// selected stays selected.
class Radv {
 public:
  using Settings = std::map<std::string, std::string>;

  Radv();                                   // The bare driver.
  explicit Radv(const Settings& settings);  // Through Downshift.

  const runtime::Abilities& presented() const { return device_.abilities(); }

  // Takes a compute shader with up to 8 buffers in set 0, and 128 bytes of push constants.
  Statistics compile(const runtime::Shader& shader) const;

 private:
  void create_layout();

  runtime::Instance instance_;
  runtime::Device device_;
  runtime::Owned<VkDescriptorSetLayout> set_layout_;
  runtime::Owned<VkPipelineLayout> layout_;
};

}  // namespace downshift::test
