// Every command that takes pipeline create-infos. A stage that cannot be lowered fails the whole
// call before the driver sees any of it.

#include <algorithm>

#include "layer/hook.h"
#include "layer/pipeline_editor.h"

namespace downshift::layer {
namespace {

template <auto next_create, typename Info>
VkResult create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const Device& device = device_of(handle);
  std::fill_n(pipelines, count, VkPipeline{});
  PipelineEditor editor(device);
  const VkResult result = (device.next.*next_create)(
      handle, cache, count, editor.lowered(infos, count), allocator, pipelines);
  draw::remember(device, editor.draw_parts(), pipelines, allocator);
  return result;
}

constexpr auto create_compute_pipelines =
    create_pipelines<&DeviceDispatch::vkCreateComputePipelines, VkComputePipelineCreateInfo>;
constexpr auto create_graphics_pipelines =
    create_pipelines<&DeviceDispatch::vkCreateGraphicsPipelines, VkGraphicsPipelineCreateInfo>;
constexpr auto create_ray_tracing_pipelines_nv =
    create_pipelines<&DeviceDispatch::vkCreateRayTracingPipelinesNV,
                     VkRayTracingPipelineCreateInfoNV>;
constexpr auto create_execution_graph_pipelines =
    create_pipelines<&DeviceDispatch::vkCreateExecutionGraphPipelinesAMDX,
                     VkExecutionGraphPipelineCreateInfoAMDX>;

VkResult create_ray_tracing_pipelines(VkDevice handle, VkDeferredOperationKHR operation,
                                      VkPipelineCache cache, uint32_t count,
                                      const VkRayTracingPipelineCreateInfoKHR* infos,
                                      const VkAllocationCallbacks* allocator,
                                      VkPipeline* pipelines) {
  const Device& device = device_of(handle);
  std::fill_n(pipelines, count, VkPipeline{});
  PipelineEditor editor(device);
  const VkRayTracingPipelineCreateInfoKHR* lowered = editor.lowered(infos, count);
  // A deferred operation would read our copies after they are gone. Declining to defer is allowed.
  const bool declines = operation != VK_NULL_HANDLE && lowered != infos;
  const VkResult result = device.next.vkCreateRayTracingPipelinesKHR(
      handle, declines ? VK_NULL_HANDLE : operation, cache, count, lowered, allocator, pipelines);
  return declines && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

VkResult get_pipeline_key(VkDevice handle, const VkPipelineCreateInfoKHR* info,
                          VkPipelineBinaryKeyKHR* key) {
  const Device& device = device_of(handle);
  PipelineEditor editor(device);
  const VkResult result =
      device.next.vkGetPipelineKeyKHR(handle, info ? editor.lowered(info, 1) : nullptr, key);
  // Applications file binaries under these keys, and must drop them when the global one changes.
  if (result == VK_SUCCESS && device.plan.fingerprint) {
    device.plan.fingerprint->toggle({key->key, key->keySize});
  }
  return result;
}

VkResult create_pipeline_binaries(VkDevice handle, const VkPipelineBinaryCreateInfoKHR* info,
                                  const VkAllocationCallbacks* allocator,
                                  VkPipelineBinaryHandlesInfoKHR* binaries) {
  const Device& device = device_of(handle);
  if (binaries->pPipelineBinaries) {
    std::fill_n(binaries->pPipelineBinaries, binaries->pipelineBinaryCount, VkPipelineBinaryKHR{});
  }
  PipelineEditor editor(device);
  VkPipelineBinaryCreateInfoKHR edited = *info;
  if (info->pPipelineCreateInfo) {
    edited.pPipelineCreateInfo = editor.lowered(info->pPipelineCreateInfo, 1);
  }
  return device.next.vkCreatePipelineBinariesKHR(handle, &edited, allocator, binaries);
}

}  // namespace

std::span<const Hook> pipeline_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateComputePipelines, create_compute_pipelines, reads_shaders),
      DOWNSHIFT_HOOK(vkCreateGraphicsPipelines, create_graphics_pipelines, reads_shaders),
      DOWNSHIFT_HOOK(vkCreateRayTracingPipelinesKHR, create_ray_tracing_pipelines, reads_shaders),
      DOWNSHIFT_HOOK(vkCreateRayTracingPipelinesNV, create_ray_tracing_pipelines_nv, reads_shaders),
      DOWNSHIFT_HOOK(vkCreateExecutionGraphPipelinesAMDX, create_execution_graph_pipelines,
                     reads_shaders),
      DOWNSHIFT_HOOK(vkGetPipelineKeyKHR, get_pipeline_key, rewrites_shaders),
      DOWNSHIFT_HOOK(vkCreatePipelineBinariesKHR, create_pipeline_binaries, rewrites_shaders),
  };
  return hooks;
}

}  // namespace downshift::layer
