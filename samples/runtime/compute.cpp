#include "samples/runtime/compute.h"

#include <array>

namespace downshift::runtime {

Kernel::Kernel(const Device& device, const Shader& shader, const Resources& resources,
               VkPipelineCreateFlags flags)
    : device_(&device), bindings_(device, resources) {
  const ShaderStage stage(device, shader, VK_SHADER_STAGE_COMPUTE_BIT);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .flags = flags,
                                         .stage = stage.info(),
                                         .layout = bindings_.layout()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "create a compute pipeline");
  pipeline_ = own(device.handle(), pipeline, vkDestroyPipeline);
}

void Kernel::dispatch(Workgroups count) const {
  device_->run([&](VkCommandBuffer commands) {
    bind(commands);
    vkCmdDispatch(commands, count.x, count.y, count.z);
  });
}

double Kernel::time_dispatch(Workgroups count) const {
  std::array<uint64_t, 2> ticks{};
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = count_of(ticks)};
  const auto pool =
      create(device_->handle(), info, vkCreateQueryPool, vkDestroyQueryPool, "create a query pool");
  device_->run([&](VkCommandBuffer commands) {
    vkCmdResetQueryPool(commands, pool.get(), 0, info.queryCount);
    bind(commands);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool.get(), 0);
    vkCmdDispatch(commands, count.x, count.y, count.z);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool.get(), 1);
  });
  check(vkGetQueryPoolResults(device_->handle(), pool.get(), 0, info.queryCount, sizeof(ticks),
                              ticks.data(), sizeof(uint64_t),
                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read timestamps");
  const double nanoseconds_per_tick = device_->abilities().properties.limits.timestampPeriod;
  return static_cast<double>(ticks[1] - ticks[0]) * nanoseconds_per_tick * 1e-9;
}

void Kernel::bind(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
  bindings_.bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
}

}  // namespace downshift::runtime
