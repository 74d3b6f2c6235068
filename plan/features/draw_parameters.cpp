#include <algorithm>
#include <string>

#include "plan/features/feature_table.h"

namespace downshift::plan {
namespace {

// The values reach the shader as two vertex attributes, each with a binding of its own. They are
// set aside where the device has them to spare. Applications rely on Vulkan's minimum without
// asking, so on a device that has no more, each shader has to leave room.
Emulation emulate(Feature /*feature*/, const Situation& situation) {
  constexpr uint32_t needed = 2;
  constexpr uint32_t vulkan_minimum = 16;
  Possible possible{.terms = "takes 2 vertex attributes and bindings"};
  bool has_spare = true;
  for (const Fact& limit : {facts::max_vertex_attributes, facts::max_vertex_bindings}) {
    const uint32_t count = situation.driver.get(limit);
    has_spare &= count >= vulkan_minimum + needed;
    possible.limits.push_back({limit, std::max(count, vulkan_minimum + needed) - needed});
  }
  if (!has_spare) {
    possible.terms += " from the pipelines that read the values";
  }
  return possible;
}

std::vector<Dependent> unservable() {
  return {
      {.name = "indirect draw counts",
       .flags = {DOWNSHIFT_FLAG(Vulkan12Features, drawIndirectCount)},
       .extensions = {VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME,
                      VK_AMD_DRAW_INDIRECT_COUNT_EXTENSION_NAME},
       .reason = "each draw must be known when it is recorded"},
      {.name = "device-generated commands",
       .flags = {DOWNSHIFT_FLAG(DeviceGeneratedCommandsFeaturesEXT, deviceGeneratedCommands),
                 DOWNSHIFT_FLAG(DeviceGeneratedCommandsFeaturesEXT, dynamicGeneratedPipelineLayout),
                 DOWNSHIFT_FLAG(DeviceGeneratedCommandsFeaturesNV, deviceGeneratedCommands)},
       .extensions = {VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME,
                      VK_NV_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME,
                      VK_NV_DEVICE_GENERATED_COMMANDS_COMPUTE_EXTENSION_NAME},
       .reason = "each draw must be known when it is recorded"},
      {.name = "commands that take device addresses",
       .extensions = {"VK_KHR_device_address_commands"},
       .reason = "their draws would pass the layer by"},
      {.name = "command buffer inheritance",
       .flags = {DOWNSHIFT_FLAG(CommandBufferInheritanceFeaturesNV, commandBufferInheritance)},
       .extensions = {VK_NV_COMMAND_BUFFER_INHERITANCE_EXTENSION_NAME},
       .reason = "a draw's pipeline must be known when it is recorded"},
      {.name = "shader module identifiers",
       .flags = {DOWNSHIFT_FLAG(ShaderModuleIdentifierFeaturesEXT, shaderModuleIdentifier)},
       .extensions = {VK_EXT_SHADER_MODULE_IDENTIFIER_EXTENSION_NAME},
       .reason = "only a vertex shader's code tells what its draws need"},
      {.name = "pipeline binaries",
       .flags = {DOWNSHIFT_FLAG(PipelineBinaryFeaturesKHR, pipelineBinaries)},
       .extensions = {VK_KHR_PIPELINE_BINARY_EXTENSION_NAME},
       .reason = "only a vertex shader's code tells what its draws need"},
  };
}

}  // namespace

std::vector<FeatureRow> draw_parameter_rows() {
  return {{.feature = Feature::draw_parameters,
           .flags = {{facts::draw_parameters}},
           .extensions = {{VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME, 1}},
           .emulation = emulate,
           .conflicts = unservable()}};
}

}  // namespace downshift::plan
