#pragma once

#include "samples/runtime/bindings.h"

namespace downshift::runtime {

struct Workgroups {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

// A compute shader together with its resources.
class Kernel {
 public:
  Kernel(const Device& device, const Shader& shader, const Resources& resources,
         VkPipelineCreateFlags flags = 0);

  // Runs the shader and waits for it.
  void dispatch(Workgroups count = {}) const;

  // The same, and returns the seconds that it took by the device's own clock.
  double time_dispatch(Workgroups count) const;

  // For callers that record the dispatch themselves.
  void bind(VkCommandBuffer commands) const;

 private:
  const Device* device_;
  Bindings bindings_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace downshift::runtime
