#pragma once

#include <functional>

#include "samples/runtime/abilities.h"

namespace downshift::runtime {

using Commands = std::function<void(VkCommandBuffer)>;

enum class Robustness { off, on };

// The first device of an instance, with every feature in its Abilities enabled but, unless asked
// for, buffer robustness.
class Device {
 public:
  explicit Device(const Instance& instance, Robustness robustness = Robustness::off);

  VkDevice handle() const { return device_.get(); }
  const Abilities& abilities() const { return abilities_; }
  VkQueue queue() const { return queue_; }
  uint32_t queue_family() const { return queue_family_; }

  Owned<VkDeviceMemory> allocate(const VkMemoryRequirements& requirements,
                                 VkMemoryPropertyFlags wanted) const;

  // Records and submits `commands`, and returns once the host can read what they wrote.
  void run(const Commands& commands) const;

 private:
  Abilities abilities_;
  uint32_t queue_family_;
  Owned<VkDevice> device_;
  VkQueue queue_ = VK_NULL_HANDLE;
};

}  // namespace downshift::runtime
