#pragma once

#include <vulkan/vulkan.h>

#include <spirv/unified1/spirv.hpp11>
#include <string>

namespace downshift::plan {

spv::ExecutionModel model_of(VkShaderStageFlagBits stage);

// As in "compute" or "closest_hit".
std::string stage_name(spv::ExecutionModel model);

}  // namespace downshift::plan
