#include "tests/support/radv.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "tests/support/environment.h"

namespace downshift::test {
namespace {

using runtime::check;
using runtime::count_of;

Statistics statistics_of(VkDevice device, VkPipeline pipeline) {
  const auto get_properties = reinterpret_cast<PFN_vkGetPipelineExecutablePropertiesKHR>(
      vkGetDeviceProcAddr(device, "vkGetPipelineExecutablePropertiesKHR"));
  const auto get_statistics = reinterpret_cast<PFN_vkGetPipelineExecutableStatisticsKHR>(
      vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR"));

  const VkPipelineInfoKHR whole{.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
  VkPipelineExecutablePropertiesKHR properties{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
  uint32_t count = 1;
  check(get_properties(device, &whole, &count, &properties), "describe a pipeline");

  const VkPipelineExecutableInfoKHR stage{.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                          .pipeline = pipeline};
  check(get_statistics(device, &stage, &count, nullptr), "count a pipeline's statistics");
  std::vector<VkPipelineExecutableStatisticKHR> all(
      count, {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR});
  check(get_statistics(device, &stage, &count, all.data()), "read a pipeline's statistics");

  const auto named = [&](std::string_view name) {
    const auto found = std::ranges::find_if(all, [&](const auto& one) { return one.name == name; });
    if (found == all.end()) {
      throw std::runtime_error("RADV has no statistic called " + std::string(name));
    }
    return found->value.u64;
  };
  return {.lanes = properties.subgroupSize,
          .cycles = named("Inverse Throughput"),
          .instructions = named("Instructions"),
          .vector_registers = named("VGPRs"),
          .scratch_bytes = named("Scratch size"),
          .workgroup_memory_bytes = named("LDS size")};
}

}  // namespace

runtime::Instance open_radv(std::vector<runtime::Layer> layers) {
  // The loader reads its variable as it makes an instance. IsolatedEnvironment has set it.
  const std::string selected = std::getenv("VK_DRIVER_FILES");
  setenv("VK_DRIVER_FILES", require_installed(DOWNSHIFT_RADV_ICD, "DOWNSHIFT_RADV_ICD").c_str(), 1);
  setenv("RADV_FORCE_FAMILY", "navi21", 1);
  runtime::Instance instance({.api_version = VK_API_VERSION_1_3, .layers = std::move(layers)});
  setenv("VK_DRIVER_FILES", selected.c_str(), 1);
  return instance;
}

Radv::Radv() : instance_(open_radv({})), device_(instance_) {
  create_layout();
}

Radv::Radv(const Settings& settings)
    : instance_(open_radv({{downshift_layer, settings}})), device_(instance_) {
  create_layout();
}

void Radv::create_layout() {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  while (bindings.size() < 8) {
    bindings.push_back(
        {count_of(bindings), VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  const VkDescriptorSetLayoutCreateInfo set_info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = count_of(bindings),
      .pBindings = bindings.data()};
  set_layout_ = runtime::create(device_.handle(), set_info, vkCreateDescriptorSetLayout,
                                vkDestroyDescriptorSetLayout, "create a descriptor set layout");

  VkDescriptorSetLayout set_layout = set_layout_.get();
  const VkPushConstantRange push_range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = 1,
                                        .pSetLayouts = &set_layout,
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &push_range};
  layout_ = runtime::create(device_.handle(), info, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                            "create a pipeline layout");
}

Statistics Radv::compile(const runtime::Shader& shader) const {
  const runtime::ShaderStage stage(device_, shader, VK_SHADER_STAGE_COMPUTE_BIT);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
                                         .stage = stage.info(),
                                         .layout = layout_.get()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device_.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "create a compute pipeline");
  const auto owned = runtime::own(device_.handle(), pipeline, vkDestroyPipeline);
  return statistics_of(device_.handle(), pipeline);
}

}  // namespace downshift::test
