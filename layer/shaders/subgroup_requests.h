#pragma once

#include "layer/core/scratch.h"
#include "layer/shaders/shader_code.h"

namespace downshift::layer {

// The application asks for a subgroup size, or for full subgroups, on the presented device. These
// turn that into what the lowered code needs from the real one. `code` is the application's, and
// may be empty if it was lowered without its stage. They return whether anything changed.
bool request_real_subgroups(const Device& device, Words code, VkPipelineShaderStageCreateInfo& info,
                            Scratch& scratch);
bool request_real_subgroups(const Device& device, Words code, VkShaderCreateInfoEXT& info,
                            Scratch& scratch);

}  // namespace downshift::layer
