#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/hash.h"
#include "passes/feature.h"

namespace downshift::passes::enforce {

// One thing that a shader asks of a device.
struct Demand {
  enum class Kind {
    capability,      // `amount` is a spv::Capability.
    extension,       // `name` is a SPIR-V extension.
    spirv_version,   // `amount` is as in a module's header.
    subgroup_stage,  // `amount` is the spv::ExecutionModel that uses subgroup operations.
    feature,         // `name` is a Vulkan feature or boolean property.
    limit,           // `name` is a Vulkan limit, which must allow `amount`.
  };

  // The amount of a limit that waits for specialization. Any device that has the limit objects.
  static constexpr uint64_t unknown = UINT64_MAX;

  Kind kind;
  std::string name;
  uint64_t amount = 0;
  std::string text;         // As "%8 = OpIAdd at blur.comp:42 needs the capability Int64".
  std::string entry_point;  // Empty if the whole module asks.
  std::string file;         // Empty without debug information.
  uint32_t line = 0;
  bool is_specialized = false;  // Whether `amount` comes from specialization constants.
};

// How much of a shader is read for its demands. Each includes the ones before it.
enum class Depth {
  capabilities,
  subgroups_and_workgroups,
  everything,
};

// Why a device does not meet a demand.
struct Objection {
  std::string name;                       // Of the Vulkan feature, limit or extension.
  std::string lack;                       // As "lacks shaderInt64".
  std::string remedy;                     // A sentence that names the setting to change.
  std::optional<Feature> emulated_by;     // The one that the remedy names, if it emulates.
  bool refuses = true;                    // Otherwise the driver gets the shader, after a warning.
  std::vector<std::string> alternatives;  // Any of these would do in place of `name`.
};

// What the presented device would not accept, though the driver might. The plan implements this.
struct Rules {
  virtual ~Rules() = default;

  virtual std::optional<Objection> object_to(const Demand& demand) const = 0;

  std::string device;  // What messages call it.
  Depth depth = Depth::capabilities;
  // Tells these rules from any others. Absent if they only warn.
  std::optional<base::Fingerprint> fingerprint;
};

}  // namespace downshift::passes::enforce
