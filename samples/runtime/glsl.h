#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string>
#include <vector>

namespace downshift::runtime {

// The values are those of a module's header.
enum class SpirvVersion : uint32_t {
  v1_0 = 0x10000,
  v1_3 = 0x10300,
  v1_4 = 0x10400,
  v1_5 = 0x10500,
  v1_6 = 0x10600,
};

// As from glslang's -g and -gV. Both name the source file "shader.glsl".
enum class DebugInfo { none, lines, non_semantic };

// Compiles without optimizing. Throws std::runtime_error with the compiler's messages.
std::vector<uint32_t> compile_glsl(VkShaderStageFlagBits stage, const std::string& source,
                                   SpirvVersion version = SpirvVersion::v1_5,
                                   DebugInfo debug_info = DebugInfo::none);

}  // namespace downshift::runtime
