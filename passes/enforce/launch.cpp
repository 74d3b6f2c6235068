// What an entry point's execution modes and workgroups ask of a device.

#include <algorithm>
#include <map>

#include "passes/enforce/demands.h"
#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/analysis/workgroup_size.h"

namespace downshift::passes::enforce {
namespace {

using spv::ExecutionMode;
using spv::ExecutionModel;

// The word in the names of a stage's workgroup limits. Empty for a stage that has none.
std::string workgroup_stage(ExecutionModel model) {
  if (model == ExecutionModel::TaskEXT || model == ExecutionModel::MeshEXT) {
    return model == ExecutionModel::TaskEXT ? "Task" : "Mesh";
  }
  return model == ExecutionModel::GLCompute ? "Compute" : "";
}

void add_workgroup_size(EntryDemands& entry, const std::string& stage) {
  const std::optional<ir::WorkgroupSize> size =
      known_workgroup_size(entry.module, entry.entry_point);
  const auto [x, y, z] = size.value_or(ir::WorkgroupSize{});
  const std::string subject =
      "its workgroup of " + std::to_string(x) + "x" + std::to_string(y) + "x" + std::to_string(z);
  for (size_t axis = 0; axis < 3; ++axis) {
    entry.need_room("max" + stage + "WorkGroupSize[" + std::to_string(axis) + "]",
                    size ? std::optional<uint64_t>(size->at(axis)) : std::nullopt,
                    subject + " is too large");
  }
  const uint64_t invocations = std::min<uint64_t>(uint64_t{x} * y, UINT32_MAX) * z;
  entry.need_room("max" + stage + "WorkGroupInvocations",
                  size ? std::optional(invocations) : std::nullopt,
                  subject + " has " + std::to_string(invocations) + " invocations");
}

void add_workgroup_memory(EntryDemands& entry, const std::string& stage) {
  const std::string limit = "max" + stage + "SharedMemorySize";
  uint64_t total = 0;
  uint64_t largest_size = 0;
  const EntryDemands::Use* largest = nullptr;
  for (const EntryDemands::Use& use : entry.globals) {
    if (use.variable->literal<spv::StorageClass>(0) != spv::StorageClass::Workgroup) {
      continue;
    }
    const std::optional<uint64_t> size = size_of_workgroup_variable(entry.module, *use.variable);
    if (!size) {
      entry.need_room(limit, std::nullopt, "");
      return;
    }
    total =
        is_workgroup_block(entry.module, *use.variable) ? std::max(total, *size) : total + *size;
    if (*size >= largest_size) {
      largest_size = *size;
      largest = &use;
    }
  }
  if (largest) {
    entry.need_room(limit, total,
                    "it needs " + std::to_string(total) + " bytes of workgroup memory, " +
                        std::to_string(largest_size) + " of them for " +
                        entry.name_of(*largest->variable),
                    largest->first_user);
  }
}

// `modes` has the mode of each width that names one.
void add_independence(EntryDemands& entry, std::string_view property,
                      const std::map<uint32_t, ExecutionMode>& modes) {
  const auto differ = [&](uint32_t a, uint32_t b) {
    return modes.contains(a) && modes.contains(b) && modes.at(a) != modes.at(b);
  };
  // The values of VkShaderFloatControlsIndependence.
  constexpr uint64_t only_32_bits = 0;
  constexpr uint64_t all = 1;
  if (differ(16, 64) || differ(16, 32) || differ(32, 64)) {
    entry.need_room(property, differ(16, 64) ? all : only_32_bits,
                    "its float controls differ from width to width");
  }
}

void add_float_controls(EntryDemands& entry) {
  std::map<uint32_t, ExecutionMode> denormals;
  std::map<uint32_t, ExecutionMode> rounding;
  for (const auto& [mode, operands] : entry.entry_point.modes) {
    if (mode < ExecutionMode::DenormPreserve || mode > ExecutionMode::RoundingModeRTZ) {
      continue;
    }
    const std::string name = spv::ExecutionModeToString(mode);
    const uint32_t width = operands.at(0).word();
    entry.need_feature("shader" + name + "Float" + std::to_string(width), nullptr,
                       "its execution mode " + name);
    if (mode != ExecutionMode::SignedZeroInfNanPreserve) {
      (name.starts_with("Denorm") ? denormals : rounding)[width] = mode;
    }
  }
  add_independence(entry, "denormBehaviorIndependence", denormals);
  add_independence(entry, "roundingModeIndependence", rounding);
}

struct CountedMode {
  ExecutionModel model;
  ExecutionMode mode;
  std::string_view limit;
};

constexpr auto counted_modes = std::to_array<CountedMode>({
    {ExecutionModel::Geometry, ExecutionMode::OutputVertices, "maxGeometryOutputVertices"},
    {ExecutionModel::Geometry, ExecutionMode::Invocations, "maxGeometryShaderInvocations"},
    {ExecutionModel::TessellationControl, ExecutionMode::OutputVertices,
     "maxTessellationPatchSize"},
    {ExecutionModel::MeshEXT, ExecutionMode::OutputVertices, "maxMeshOutputVertices"},
    {ExecutionModel::MeshEXT, ExecutionMode::OutputPrimitivesEXT, "maxMeshOutputPrimitives"},
});

}  // namespace

void add_workgroup_demands(EntryDemands& entry) {
  if (const std::string stage = workgroup_stage(entry.entry_point.model); !stage.empty()) {
    add_workgroup_size(entry, stage);
    add_workgroup_memory(entry, stage);
  }
}

void add_mode_demands(EntryDemands& entry) {
  add_float_controls(entry);
  for (const auto& [model, mode, limit] : counted_modes) {
    const ir::ExecutionMode* given = entry.entry_point.find_mode(mode);
    if (given && entry.entry_point.model == model) {
      const uint32_t count = given->operands.at(0).word();
      entry.need_room(limit, count,
                      "its execution mode " + std::string(spv::ExecutionModeToString(mode)) +
                          " is " + std::to_string(count));
    }
  }
  if (entry.entry_point.find_mode(ExecutionMode::LocalSizeId) != nullptr) {
    entry.need_feature("maintenance4", nullptr, "its execution mode LocalSizeId");
  }
  for (const auto& [variable, first_user] : entry.globals) {
    if (variable->literal<spv::StorageClass>(0) == spv::StorageClass::Workgroup &&
        variable->operands.size() > 1) {
      entry.need_feature("shaderZeroInitializeWorkgroupMemory", nullptr,
                         "the initializer of " + entry.name_of(*variable));
    }
  }
}

}  // namespace downshift::passes::enforce
