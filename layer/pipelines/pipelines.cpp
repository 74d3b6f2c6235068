// Every command that takes pipeline create-infos. A stage that cannot be lowered fails its own
// pipeline, and the others of the call are still made, as Vulkan asks.

#include <algorithm>

#include "layer/core/hook.h"
#include "layer/pipelines/pipeline_editor.h"
#include "layer/pipelines/pipeline_info.h"

namespace downshift::layer {
namespace {

// A derivative may name its parent by index, which moves when a pipeline before it is left out.
template <typename Info>
void follow_parent(Info& info, const std::vector<uint32_t>& accepted) {
  if (!has_flag(info, VK_PIPELINE_CREATE_2_DERIVATIVE_BIT) || info.basePipelineIndex < 0) {
    return;
  }
  const auto parent = std::ranges::find(accepted, static_cast<uint32_t>(info.basePipelineIndex));
  if (parent == accepted.end()) {
    throw Refusal(VK_ERROR_UNKNOWN,
                  "a pipeline was not created, because it derives from pCreateInfos[" +
                      std::to_string(info.basePipelineIndex) +
                      "], which was refused. Fix that one first");
  }
  info.basePipelineIndex = static_cast<int32_t>(parent - accepted.begin());
}

// Calls `create(count, infos)` for the pipelines that can be lowered. It gets the application's
// own array if nothing had to change.
template <typename Info, typename Create>
VkResult create_batch(const Device& device, std::span<const Info> infos,
                      const VkAllocationCallbacks* allocator, VkPipeline* pipelines,
                      const Create& create) {
  std::fill_n(pipelines, infos.size(), VkPipeline{});
  PipelineEditor editor(device);
  std::vector<Info> lowered;
  std::vector<uint32_t> accepted;  // The index of each in `infos`.
  VkResult refusal = VK_SUCCESS;
  for (uint32_t index = 0; index < infos.size(); ++index) {
    try {
      Info info = infos[index];
      follow_parent(info, accepted);
      editor.lower(info);
      lowered.push_back(info);
      accepted.push_back(index);
    } catch (const Refusal&) {
      refusal = report_exception(device.instance.log);
      if (has_flag(infos[index], VK_PIPELINE_CREATE_2_EARLY_RETURN_ON_FAILURE_BIT)) {
        break;
      }
    }
  }
  if (lowered.empty()) {
    return refusal;
  }

  const bool is_untouched = refusal == VK_SUCCESS && !editor.has_changed();
  const VkResult result =
      create(static_cast<uint32_t>(lowered.size()), is_untouched ? infos.data() : lowered.data());
  draw::remember(device, editor.draw_parts(), pipelines, allocator);
  if (refusal == VK_SUCCESS) {
    return result;
  }
  for (size_t made = accepted.size(); made-- > 0;) {
    std::swap(pipelines[made], pipelines[accepted[made]]);
  }
  return result < VK_SUCCESS ? result : refusal;
}

template <typename Info>
VkResult create_pipelines(Device& device, CreatePipelines<Info> next, VkDevice handle,
                          VkPipelineCache cache, uint32_t count, const Info* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const auto create = [&](uint32_t kept, const Info* lowered) {
    return next(handle, cache, kept, lowered, allocator, pipelines);
  };
  return create_batch(device, std::span(infos, count), allocator, pipelines, create);
}

constexpr auto create_compute_pipelines = create_pipelines<VkComputePipelineCreateInfo>;
constexpr auto create_graphics_pipelines = create_pipelines<VkGraphicsPipelineCreateInfo>;
constexpr auto create_ray_tracing_pipelines_nv = create_pipelines<VkRayTracingPipelineCreateInfoNV>;
constexpr auto create_execution_graph_pipelines =
    create_pipelines<VkExecutionGraphPipelineCreateInfoAMDX>;

VkResult create_ray_tracing_pipelines(Device& device, PFN_vkCreateRayTracingPipelinesKHR next,
                                      VkDevice handle, VkDeferredOperationKHR operation,
                                      VkPipelineCache cache, uint32_t count,
                                      const VkRayTracingPipelineCreateInfoKHR* infos,
                                      const VkAllocationCallbacks* allocator,
                                      VkPipeline* pipelines) {
  const auto create = [&](uint32_t kept, const VkRayTracingPipelineCreateInfoKHR* lowered) {
    // A deferred operation would read our copies after they are gone. We may decline to defer.
    const bool declines = operation != VK_NULL_HANDLE && lowered != infos;
    const VkResult result = next(handle, declines ? VK_NULL_HANDLE : operation, cache, kept,
                                 lowered, allocator, pipelines);
    return declines && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
  };
  return create_batch(device, std::span(infos, count), allocator, pipelines, create);
}

VkResult get_pipeline_key(Device& device, PFN_vkGetPipelineKeyKHR next, VkDevice handle,
                          const VkPipelineCreateInfoKHR* info, VkPipelineBinaryKeyKHR* key) {
  PipelineEditor editor(device);
  const VkResult result = next(handle, info ? editor.lowered(*info) : nullptr, key);
  // Applications file binaries under these keys, and must drop them when the global one changes.
  if (result == VK_SUCCESS && device.fingerprint) {
    device.fingerprint->toggle({key->key, key->keySize});
  }
  return result;
}

VkResult create_pipeline_binaries(Device& device, PFN_vkCreatePipelineBinariesKHR next,
                                  VkDevice handle, const VkPipelineBinaryCreateInfoKHR* info,
                                  const VkAllocationCallbacks* allocator,
                                  VkPipelineBinaryHandlesInfoKHR* binaries) {
  if (binaries->pPipelineBinaries) {
    std::fill_n(binaries->pPipelineBinaries, binaries->pipelineBinaryCount, VkPipelineBinaryKHR{});
  }
  PipelineEditor editor(device);
  VkPipelineBinaryCreateInfoKHR edited = *info;
  if (info->pPipelineCreateInfo) {
    edited.pPipelineCreateInfo = editor.lowered(*info->pPipelineCreateInfo);
  }
  return next(handle, &edited, allocator, binaries);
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
