// Delivers findings before any command returns that could tell the application its work is done.
// A program that then exits or crashes at once loses none.

#include "layer/core/hook.h"
#include "layer/findings/delivery.h"

namespace downshift::layer {
namespace {

// A failure here must not change the result of a command that the driver has carried out.
void deliver(const Device& device, Collector::Counts counts) noexcept {
  try {
    device.delivery->collector.collect(counts);
  } catch (...) {
    report_exception(device.instance.log);
  }
}

struct ThenDeliver {
  // It also delivers if the device is lost, since a finding may tell why.
  VkResult operator()(const Device& device, auto next, auto... arguments) const {
    const VkResult result = next(arguments...);
    if (result != VK_NOT_READY && result != VK_TIMEOUT && result != VK_EVENT_RESET) {
      deliver(device, Collector::Counts::when_due);
    }
    return result;
  }
};

void deliver_last(Device& device, PFN_vkDestroyDevice next, VkDevice handle,
                  const VkAllocationCallbacks* allocator) {
  deliver(device, Collector::Counts::now);
  next(handle, allocator);
}

}  // namespace

#define DOWNSHIFT_WAIT(command) DOWNSHIFT_HOOK(command, ThenDeliver{}, delivers_findings)

std::span<const Hook> wait_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_WAIT(vkDeviceWaitIdle),
      DOWNSHIFT_WAIT(vkQueueWaitIdle),
      DOWNSHIFT_WAIT(vkWaitForFences),
      DOWNSHIFT_WAIT(vkGetFenceStatus),
      DOWNSHIFT_WAIT(vkWaitSemaphores),
      DOWNSHIFT_WAIT(vkWaitSemaphoresKHR),
      DOWNSHIFT_WAIT(vkGetSemaphoreCounterValue),
      DOWNSHIFT_WAIT(vkGetSemaphoreCounterValueKHR),
      DOWNSHIFT_WAIT(vkGetEventStatus),
      DOWNSHIFT_WAIT(vkGetQueryPoolResults),
      DOWNSHIFT_WAIT(vkAcquireNextImageKHR),
      DOWNSHIFT_WAIT(vkAcquireNextImage2KHR),
      DOWNSHIFT_WAIT(vkWaitForPresentKHR),
#ifdef VK_KHR_present_wait2
      DOWNSHIFT_WAIT(vkWaitForPresent2KHR),
#endif
      // For a program that waits outside Vulkan, as on an exported fence.
      DOWNSHIFT_WAIT(vkQueueSubmit),
      DOWNSHIFT_WAIT(vkQueueSubmit2),
      DOWNSHIFT_WAIT(vkQueueSubmit2KHR),
      DOWNSHIFT_WAIT(vkQueuePresentKHR),
      DOWNSHIFT_HOOK(vkDestroyDevice, deliver_last, delivers_findings),
  };
  return hooks;
}

#undef DOWNSHIFT_WAIT

}  // namespace downshift::layer
