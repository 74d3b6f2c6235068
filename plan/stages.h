#pragma once

#include <vulkan/vulkan.h>

#include <spirv/unified1/spirv.hpp11>

namespace downshift::plan {

spv::ExecutionModel model_of(VkShaderStageFlagBits stage);

}  // namespace downshift::plan
