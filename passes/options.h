#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <vector>

#include "passes/check.h"
#include "passes/feature.h"
#include "passes/float_atomic.h"
#include "passes/opt_in.h"
#include "passes/quirk.h"

namespace downshift::passes {

// The subgroup sizes that a shader may run with. Both ends are powers of two, at most 128.
struct SizeRange {
  uint32_t min = 32;
  uint32_t max = 32;

  constexpr bool is_fixed() const { return min == max; }
};

// Whether the driver's conversion of a float to 16 bits can be made to round as IEEE 754 does. Some
// drivers take one set of float controls for halves and doubles together.
enum class HalfConversion : uint8_t { inexact, exact_without_doubles, exact };

// The execution mode with which a shader can ask the driver to bring diverged lanes together again.
enum class Reconvergence : uint8_t { none, subgroup_uniform, maximal };

// The device that lowered code must run on: the driver's abilities, less `force_lower`.
struct Target {
  FeatureSet features = all_features;
  // Whether SPV_KHR_shader_ballot and SPV_KHR_subgroup_vote may reach the driver.
  bool has_legacy_ballot = true;
  bool has_legacy_vote = true;

  uint32_t subgroup_size = 32;  // What a stage gets unless it asks for another or lets it vary.
  SizeRange subgroup_sizes;
  std::vector<spv::ExecutionModel> sizable_stages;  // Those that may ask for a size in that range.
  uint32_t max_sized_subgroups = 0;  // How many subgroups a workgroup that asks may have.

  uint32_t max_workgroup_invocations = 1024;
  std::array<uint32_t, 3> max_workgroup_size = {1024, 1024, 64};
  uint32_t max_workgroup_memory = 32768;  // In bytes.

  // The capabilities for indexing descriptor arrays differently from lane to lane that are enabled.
  std::vector<spv::Capability> non_uniform_indexing;

  // Whether the driver is known to run a subgroup as one thread, whose lanes never need to wait.
  bool lanes_run_in_lockstep = false;
  bool can_require_full_subgroups = true;  // computeFullSubgroups.
  Reconvergence reconvergence = Reconvergence::none;
  bool unrolls_without_hint = true;  // The short loops over a local array. SwiftShader does not.

  HalfConversion half_conversion = HalfConversion::inexact;

  FloatAtomicSet float_atomics;  // Those that the driver has, if it lacks the whole feature.
  // Whether the driver reads a storage image in the format that the shader declares, whatever the
  // view's is. That reaches the formats for which SPIR-V has no name.
  bool decodes_declared_format = false;
  bool takes_image_index_from_lane_zero = false;  // Even if that lane is inactive.

  bool has_linear_derivatives = true;  // computeDerivativeGroupLinear.

  uint32_t max_vertex_attributes = 16;

  uint32_t gpu_count = 1;  // The physical devices behind the logical one.

  // Whether the driver is known to measure a range by an array of empty structs with a stride of 1.
  // Vulkan's layout rules have no way to count bytes without an 8-bit type.
  bool counts_empty_structs = false;
  bool has_padded_ranges = false;  // See types/padded_range.h.

  // Whether shaders can reach the layer's memory, and whether those of graphics stages can write
  // it.
  bool has_device_addresses = true;
  bool has_vertex_stores = true;  // Also in tessellation and geometry shaders.
  bool has_fragment_stores = true;

  std::vector<spv::ExecutionModel> stages_without_subgroups;

  // What the application has enabled that defines otherwise undefined behaviour.
  bool has_robust_buffers = false;
  bool has_signed_remainder = false;  // maintenance8.
};

namespace enforce {
struct Rules;
}

struct Options {
  Target target;
  OptInSet opt_in;
  std::optional<uint32_t> subgroup_size;  // What shaders must see, whatever the target has.
  bool validate = false;  // Run the SPIR-V validator on the input and on the output.

  CheckSet checks;
  QuirkOptions quirks;
  // Stages that are presented with subgroups although the target has none there.
  std::vector<spv::ExecutionModel> lone_lane_stages;
  std::shared_ptr<const enforce::Rules> enforced;  // Null to take all that can be lowered.
};

// What is known about a shader only once a pipeline or shader object names it.
struct Stage {
  spv::ExecutionModel model = spv::ExecutionModel::GLCompute;
  std::string entry_point = "main";
  std::map<uint32_t, std::vector<std::byte>> specialization;  // By SpecId.
  std::optional<uint32_t> required_subgroup_size;
  bool allows_varying_subgroup_size = false;
  bool requires_full_subgroups = false;
  bool allows_dispatch_base = false;
  // From VkPipelineRobustnessCreateInfo. Absent where Target::has_robust_buffers decides.
  std::optional<bool> has_robust_storage_buffers;
  std::optional<bool> has_robust_uniform_buffers;
};

}  // namespace downshift::passes
