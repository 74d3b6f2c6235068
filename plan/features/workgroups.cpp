#include "plan/features/dependents.h"

namespace downshift::plan {
namespace {

// What Vulkan asks of every device.
constexpr uint32_t least_invocations = 128;
constexpr uint32_t least_depth = 64;

}  // namespace

std::vector<FeatureRow> workgroup_rows() {
  const passes::Target large;
  return {
      {.feature = Feature::large_workgroups,
       .floors = {{facts::max_workgroup_invocations, large.max_workgroup_invocations,
                   least_invocations},
                  {facts::max_workgroup_size[0], large.max_workgroup_size[0], least_invocations},
                  {facts::max_workgroup_size[1], large.max_workgroup_size[1], least_invocations},
                  {facts::max_workgroup_size[2], large.max_workgroup_size[2], least_depth}},
       .dependents = {{.name = "quad derivative groups in compute shaders",
                       .flags = {{facts::quad_derivatives}},
                       .reason = "they need the driver to know the workgroup's shape"},
                      {.name = "cooperative matrices with workgroup scope",
                       .extensions = {VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME},
                       .reason = "the driver spreads them over its own workgroup"},
                      tile_shading()}},
  };
}

}  // namespace downshift::plan
