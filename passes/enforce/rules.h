#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <vector>

namespace downshift::passes::enforce {

// A way to use subgroup operations that takes a device feature but no capability.
enum class Usage { extended_types, dynamic_broadcast, clustered_rotate, quads_in_any_stage };

struct Lack {
  std::string name;    // Of the Vulkan feature, operation or extension.
  std::string remedy;  // A sentence that names the setting to change.
};

struct WorkgroupLimits {
  uint32_t invocations;
  std::array<uint32_t, 3> size;
  std::string remedy;
};

// What the presented device would not accept, though the driver might.
struct Rules {
  std::string device;  // What messages call it.
  std::map<spv::Capability, Lack> capabilities;
  std::map<Usage, Lack> usages;
  std::vector<spv::ExecutionModel> stages_without_subgroups;
  std::optional<WorkgroupLimits> workgroup;
  std::optional<uint32_t> workgroup_memory;  // In bytes.
};

}  // namespace downshift::passes::enforce
