#include "samples/runtime/compute.h"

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

void Kernel::bind(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
  bindings_.bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
}

}  // namespace downshift::runtime
