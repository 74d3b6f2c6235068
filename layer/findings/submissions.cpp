// Ends each batch of work with a barrier, after which the host can read its findings.

#include "layer/core/hook.h"
#include "layer/core/scratch.h"
#include "layer/findings/delivery.h"

namespace downshift::layer {
namespace {

void require_for_barrier(VkResult result) {
  if (result != VK_SUCCESS) {
    throw Refusal(result,
                  "the driver could not make the command buffer that `checks` needs "
                  "(VkResult " +
                      std::to_string(result) + ")");
  }
}

template <typename Item>
const Item* with_one_more(const Item* items, uint32_t& count, Item last, Scratch& scratch) {
  auto& all = scratch.keep(std::vector<Item>(items, items + count++));
  all.push_back(last);
  return all.data();
}

// A protected batch takes only protected command buffers, and its shaders cannot write our memory.
void append_barrier(VkSubmitInfo& batch, VkCommandBuffer barrier, Scratch& scratch) {
  const auto* protection = plan::find_in_chain<VkProtectedSubmitInfo>(batch.pNext);
  if (batch.commandBufferCount == 0 || (protection && protection->protectedSubmit == VK_TRUE)) {
    return;
  }
  batch.pCommandBuffers =
      with_one_more(batch.pCommandBuffers, batch.commandBufferCount, barrier, scratch);
  if (plan::find_in_chain<VkDeviceGroupSubmitInfo>(batch.pNext)) {
    auto& group = scratch.edit<VkDeviceGroupSubmitInfo>(batch.pNext);
    group.pCommandBufferDeviceMasks =
        with_one_more(group.pCommandBufferDeviceMasks, group.commandBufferCount, 1U, scratch);
  }
}

void append_barrier(VkSubmitInfo2& batch, VkCommandBuffer barrier, Scratch& scratch) {
  if (batch.commandBufferInfoCount != 0 && (batch.flags & VK_SUBMIT_PROTECTED_BIT) == 0) {
    batch.pCommandBufferInfos = with_one_more(
        batch.pCommandBufferInfos, batch.commandBufferInfoCount,
        {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = barrier}, scratch);
  }
}

template <typename Batch>
VkResult submit_with_barriers(Device& device,
                              VkResult(VKAPI_PTR* next)(VkQueue, uint32_t, const Batch*, VkFence),
                              VkQueue queue, uint32_t count, const Batch* batches, VkFence fence) {
  VkCommandBuffer barrier = device.delivery->barriers.for_queue(queue);
  if (!barrier || count == 0) {
    return next(queue, count, batches, fence);
  }
  Scratch scratch;
  const std::span<Batch> edited = scratch.copy(batches, count);
  for (Batch& batch : edited) {
    append_barrier(batch, barrier, scratch);
  }
  return next(queue, count, edited.data(), fence);
}

void get_queue(Device& device, PFN_vkGetDeviceQueue next, VkDevice handle, uint32_t family,
               uint32_t index, VkQueue* queue) {
  next(handle, family, index, queue);
  device.delivery->barriers.add_queue(*queue, family);
}

void get_queue2(Device& device, PFN_vkGetDeviceQueue2 next, VkDevice handle,
                const VkDeviceQueueInfo2* info, VkQueue* queue) {
  next(handle, info, queue);
  device.delivery->barriers.add_queue(*queue, info->queueFamilyIndex);
}

}  // namespace

HostBarriers::~HostBarriers() {
  for (const auto& [index, family] : families_) {
    device_.next.vkDestroyCommandPool(device_.next.handle, family.pool, nullptr);
  }
}

void HostBarriers::add_queue(VkQueue queue, uint32_t family) {
  constexpr VkQueueFlags runs_shaders = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  if ((device_.flags_of_queue_family(family) & runs_shaders) != 0) {
    const std::scoped_lock lock(mutex_);
    queues_[queue] = family;
  }
}

VkCommandBuffer HostBarriers::for_queue(VkQueue queue) {
  const std::scoped_lock lock(mutex_);
  const auto known = queues_.find(queue);
  if (known == queues_.end()) {
    return VK_NULL_HANDLE;
  }
  Family& family = families_[known->second];
  if (!family.barrier) {
    record(known->second, family);
  }
  return family.barrier;
}

void HostBarriers::record(uint32_t index, Family& family) const {
  const DeviceDispatch& next = device_.next;
  if (!family.pool) {
    const VkCommandPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .queueFamilyIndex = index};
    VkCommandPool pool = VK_NULL_HANDLE;
    require_for_barrier(next.vkCreateCommandPool(next.handle, &info, nullptr, &pool));
    family.pool = pool;
  }
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = family.pool,
      .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  require_for_barrier(next.vkAllocateCommandBuffers(next.handle, &allocation, &commands));
  // The loader does this for the application's command buffers, and layers beneath rely on it.
  *reinterpret_cast<DispatchKey*>(commands) = key_of(next.handle);

  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
  require_for_barrier(next.vkBeginCommandBuffer(commands, &begin));
  next.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                            VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0, nullptr);
  require_for_barrier(next.vkEndCommandBuffer(commands));
  family.barrier = commands;
}

std::span<const Hook> submission_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkGetDeviceQueue, get_queue, delivers_findings),
      DOWNSHIFT_HOOK(vkGetDeviceQueue2, get_queue2, delivers_findings),
      DOWNSHIFT_HOOK(vkQueueSubmit, submit_with_barriers<VkSubmitInfo>, delivers_findings),
      DOWNSHIFT_HOOK(vkQueueSubmit2, submit_with_barriers<VkSubmitInfo2>, delivers_findings),
      DOWNSHIFT_HOOK(vkQueueSubmit2KHR, submit_with_barriers<VkSubmitInfo2>, delivers_findings),
  };
  return hooks;
}

}  // namespace downshift::layer
