// Shader objects and their binaries.
//
// A binary leaves here with the plan's fingerprint in front, and is taken back only with the same
// one. The fingerprint's 16 bytes keep the driver's part at the alignment that Vulkan promises.

#include <algorithm>
#include <cstring>

#include "layer/hook.h"
#include "layer/scratch.h"
#include "layer/shader_code.h"
#include "layer/subgroup_requests.h"

namespace downshift::layer {
namespace {

constexpr size_t header_size = sizeof(plan::Fingerprint);

// False for a binary that was made under another plan. That is a cache miss, and no error to log.
bool unwrap_binary(const Device& device, VkShaderCreateInfoEXT& info) {
  const std::optional<plan::Fingerprint>& fingerprint = device.plan.fingerprint;
  if (!fingerprint) {
    return true;
  }
  if (info.codeSize <= header_size ||
      std::memcmp(info.pCode, fingerprint->bytes.data(), header_size) != 0) {
    device.instance.log.write(plan::LogLevel::info,
                              "refusing a shader binary that was made under another plan");
    return false;
  }
  info.pCode = static_cast<const std::byte*>(info.pCode) + header_size;
  info.codeSize -= header_size;
  return true;
}

VkResult prepare(const Device& device, VkShaderCreateInfoEXT& info, Scratch& scratch) {
  if (info.codeType == VK_SHADER_CODE_TYPE_BINARY_EXT) {
    request_real_subgroups(device, {}, info, scratch);
    return unwrap_binary(device, info) ? VK_SUCCESS : VK_INCOMPATIBLE_SHADER_BINARY_EXT;
  }
  try {
    const Words code = spirv_in(device, info.pCode, info.codeSize).value_or(Words());
    if (auto replacement = replacement_for(device, info.pCode, info.codeSize, info)) {
      set_code(info, scratch.keep(std::move(*replacement)));
    }
    request_real_subgroups(device, code, info, scratch);
    return VK_SUCCESS;
  } catch (const Refusal&) {
    return report_exception(device.instance.log);
  }
}

bool is_linked(const VkShaderCreateInfoEXT& info) {
  return (info.flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) != 0;
}

VkResult create_shaders(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  const Device& device = device_of(handle);
  std::fill_n(shaders, count, VkShaderEXT{});
  Scratch scratch;
  const std::span<VkShaderCreateInfoEXT> edited = scratch.copy(infos, count);
  for (uint32_t i = 0; i < count; ++i) {
    const VkResult refusal = prepare(device, edited[i], scratch);
    if (refusal == VK_SUCCESS) {
      continue;
    }
    // The application takes the first null handle for the culprit, so those before it are still
    // made, unless they were to be linked and so stand or fall together.
    if (i == 0 || std::ranges::any_of(edited.first(i), is_linked)) {
      return refusal;
    }
    const VkResult result =
        device.next.vkCreateShadersEXT(handle, i, edited.data(), allocator, shaders);
    return result == VK_SUCCESS ? refusal : result;
  }
  return device.next.vkCreateShadersEXT(handle, count, edited.data(), allocator, shaders);
}

VkResult get_shader_binary(VkDevice handle, VkShaderEXT shader, size_t* size, void* data) {
  const Device& device = device_of(handle);
  const std::optional<plan::Fingerprint>& fingerprint = device.plan.fingerprint;
  if (!fingerprint) {
    return device.next.vkGetShaderBinaryDataEXT(handle, shader, size, data);
  }
  if (data && *size <= header_size) {
    *size = 0;
    return VK_INCOMPLETE;
  }
  size_t driver_size = data ? *size - header_size : 0;
  void* driver_data = data ? static_cast<std::byte*>(data) + header_size : nullptr;
  const VkResult result =
      device.next.vkGetShaderBinaryDataEXT(handle, shader, &driver_size, driver_data);
  *size = result == VK_SUCCESS ? header_size + driver_size : 0;
  if (result == VK_SUCCESS && data) {
    std::memcpy(data, fingerprint->bytes.data(), header_size);
  }
  return result;
}

}  // namespace

std::span<const Hook> shader_object_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateShadersEXT, create_shaders, reads_shaders),
      DOWNSHIFT_HOOK(vkGetShaderBinaryDataEXT, get_shader_binary, rewrites_shaders),
  };
  return hooks;
}

}  // namespace downshift::layer
