#pragma once

#include <map>
#include <mutex>

#include "layer/core/state.h"
#include "layer/findings/collector.h"

namespace downshift::layer {

// A fence or semaphore does not make a shader's writes visible to the host: that takes a barrier.
// So each batch ends with a command buffer of the layer's that holds one. It cannot go at the end
// of the application's own, which may have suspended a render pass.
class HostBarriers {
 public:
  explicit HostBarriers(const Device& device) : device_(device) {}
  HostBarriers(const HostBarriers&) = delete;
  HostBarriers& operator=(const HostBarriers&) = delete;
  ~HostBarriers();

  void add_queue(VkQueue queue, uint32_t family);
  // Null for a queue that runs no shaders. Throws Refusal.
  VkCommandBuffer for_queue(VkQueue queue);

 private:
  struct Family {
    VkCommandPool pool = VK_NULL_HANDLE;
    VkCommandBuffer barrier = VK_NULL_HANDLE;
  };

  void record(uint32_t index, Family& family) const;

  const Device& device_;
  std::mutex mutex_;
  std::map<VkQueue, uint32_t> queues_;
  std::map<uint32_t, Family> families_;
};

// The state of a device whose shaders may record findings.
struct Delivery {
  explicit Delivery(const Device& device)
      : collector(device.instance.workspace.findings), barriers(device) {}

  Collector collector;
  HostBarriers barriers;
};

inline bool delivers_findings(const Device& device) {
  return device.delivery != nullptr;
}

}  // namespace downshift::layer
