#pragma once

#include <vulkan/vulkan.h>

#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <vector>

namespace downshift::plan {

// From vertex to callable. The bits above are vendors' own.
inline constexpr VkShaderStageFlags standard_stages = (VK_SHADER_STAGE_CALLABLE_BIT_KHR << 1) - 1;

spv::ExecutionModel model_of(VkShaderStageFlagBits stage);
// Of the standard stages among these, in the order of their bits.
std::vector<spv::ExecutionModel> models_of(VkShaderStageFlags stages);

// As in "compute" or "closest_hit".
std::string stage_name(spv::ExecutionModel model);

}  // namespace downshift::plan
