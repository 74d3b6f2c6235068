// Shader objects and their binaries.
//
// A binary leaves with the device's fingerprint in front, and is taken back only with the same one.

#include <algorithm>
#include <cstring>

#include "layer/core/hook.h"
#include "layer/core/scratch.h"
#include "layer/draw/emulation.h"
#include "layer/formatless/layouts.h"
#include "layer/shaders/shader_code.h"
#include "layer/shaders/subgroup_requests.h"

namespace downshift::layer {
namespace {

// What must be known of a shader object to make it again from its binary.
struct ShaderFacts {
  draw::Inputs draw_inputs;
  passes::SubgroupRequest subgroups;
};

// Its size keeps the driver's part at the alignment that Vulkan promises.
struct BinaryHeader {
  static constexpr uint32_t absent = UINT32_MAX;

  base::Fingerprint fingerprint;
  uint32_t draw_bases_location;
  uint32_t draw_index_location;
  uint32_t required_subgroup_size;
  uint16_t allows_varying_subgroup_size;
  uint16_t requires_full_subgroups;
};

constexpr size_t header_size = sizeof(BinaryHeader);
static_assert(header_size % 16 == 0);

BinaryHeader header_for(const Device& device, VkShaderEXT shader) {
  const draw::Inputs* inputs = device.draws ? device.draws->shaders.find(shader) : nullptr;
  const passes::SubgroupRequest* subgroups = device.shader_subgroups.find(shader);
  const ShaderFacts facts = {inputs ? *inputs : draw::Inputs{},
                             subgroups ? *subgroups : passes::SubgroupRequest{}};
  return {*device.fingerprint,
          facts.draw_inputs.bases.value_or(BinaryHeader::absent),
          facts.draw_inputs.index.value_or(BinaryHeader::absent),
          facts.subgroups.required_size.value_or(BinaryHeader::absent),
          static_cast<uint16_t>(facts.subgroups.allows_varying_size),
          static_cast<uint16_t>(facts.subgroups.requires_full)};
}

// Empty for a binary that was made under another plan. That is a cache miss, and no error to log.
// The entry point and specialization of a binary's create-info mean nothing, and may be null.
std::optional<ShaderFacts> unwrap_binary(const Device& device, VkShaderCreateInfoEXT& info) {
  if (!device.fingerprint) {
    return ShaderFacts{.subgroups = subgroup_request_in(info)};
  }
  BinaryHeader header{};
  std::memcpy(&header, info.pCode, std::min(info.codeSize, header_size));
  if (info.codeSize <= header_size || header.fingerprint != *device.fingerprint) {
    device.instance.log.write(plan::LogLevel::info,
                              "refusing a shader binary that was made under other settings; the "
                              "application must create the shader from SPIR-V");
    return std::nullopt;
  }
  info.pCode = static_cast<const std::byte*>(info.pCode) + header_size;
  info.codeSize -= header_size;
  const auto unpack = [](uint32_t stored) {
    return stored == BinaryHeader::absent ? std::nullopt : std::optional(stored);
  };
  return ShaderFacts{
      {unpack(header.draw_bases_location), unpack(header.draw_index_location)},
      {unpack(header.required_subgroup_size), header.allows_varying_subgroup_size != 0,
       header.requires_full_subgroups != 0}};
}

ShaderFacts lower_object(const Device& device, VkShaderCreateInfoEXT& info, Scratch& scratch) {
  const DriverCode& code = scratch.keep(lower_for_stage(device, info.pCode, info.codeSize, info));
  formatless::require_tables(device, code.needs, std::span(info.pSetLayouts, info.setLayoutCount));
  if (code.replacement) {
    set_code(info, *code.replacement);
  }
  if (!code.needs.takes_specialization) {
    info.pSpecializationInfo = nullptr;
  }
  const bool is_vertex = info.stage == VK_SHADER_STAGE_VERTEX_BIT;
  return {is_vertex ? inputs_of(code.needs.draw_inputs, info.pName) : draw::Inputs{},
          real_subgroup_request(device, info, code.needs)};
}

// Sets `draw_inputs` if the shader has any.
VkResult prepare(const Device& device, VkShaderCreateInfoEXT& info,
                 std::optional<draw::Inputs>& draw_inputs, Scratch& scratch) {
  try {
    const std::optional<ShaderFacts> facts = info.codeType == VK_SHADER_CODE_TYPE_BINARY_EXT
                                                 ? unwrap_binary(device, info)
                                                 : lower_object(device, info, scratch);
    if (!facts) {
      return VK_INCOMPATIBLE_SHADER_BINARY_EXT;
    }
    set_subgroup_request(info, facts->subgroups, scratch);
    if (!facts->draw_inputs.empty()) {
      draw::require_emulation(device);
      draw_inputs = facts->draw_inputs;
    }
    return VK_SUCCESS;
  } catch (const Refusal&) {
    return report_exception(device.instance.log);
  }
}

// If that fails, the shaders are all destroyed.
void remember_subgroups(Device& device, std::span<const VkShaderCreateInfoEXT> infos,
                        VkShaderEXT* shaders, const VkAllocationCallbacks* allocator) {
  UndoOnThrow undo([&] {
    for (VkShaderEXT& shader : std::span(shaders, infos.size())) {
      device.shader_subgroups.take(shader);
      device.next.vkDestroyShaderEXT(device.next.handle, std::exchange(shader, {}), allocator);
    }
  });
  for (size_t i = 0; i < infos.size(); ++i) {
    const passes::SubgroupRequest request = subgroup_request_in(infos[i]);
    if (shaders[i] != VK_NULL_HANDLE && device.fingerprint &&
        request != passes::SubgroupRequest{}) {
      device.shader_subgroups.insert(shaders[i],
                                     std::make_unique<passes::SubgroupRequest>(request));
    }
  }
}

void forget_subgroups(Device& device, PFN_vkDestroyShaderEXT next, VkDevice handle,
                      VkShaderEXT shader, const VkAllocationCallbacks* allocator) {
  device.shader_subgroups.take(shader);
  next(handle, shader, allocator);
}

bool is_linked(const VkShaderCreateInfoEXT& info) {
  return (info.flags & VK_SHADER_CREATE_LINK_STAGE_BIT_EXT) != 0;
}

VkResult create_shaders(Device& device, PFN_vkCreateShadersEXT next, VkDevice handle,
                        uint32_t count, const VkShaderCreateInfoEXT* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  std::fill_n(shaders, count, VkShaderEXT{});
  Scratch scratch;
  const std::span<VkShaderCreateInfoEXT> edited = scratch.copy(infos, count);
  std::vector<std::optional<draw::Inputs>> draw_inputs(count);
  const auto create_first = [&](uint32_t how_many) {
    const VkResult result = next(handle, how_many, edited.data(), allocator, shaders);
    remember_subgroups(device, edited.first(how_many), shaders, allocator);
    draw::remember(device, draw_inputs, shaders, allocator);
    return result;
  };

  for (uint32_t i = 0; i < count; ++i) {
    const VkResult refusal = prepare(device, edited[i], draw_inputs[i], scratch);
    if (refusal == VK_SUCCESS) {
      continue;
    }
    // The application takes the first null handle for the culprit, so those before it are still
    // made, unless they were to be linked and so stand or fall together.
    if (i == 0 || std::ranges::any_of(edited.first(i), is_linked)) {
      return refusal;
    }
    const VkResult result = create_first(i);
    return result == VK_SUCCESS ? refusal : result;
  }
  return create_first(count);
}

VkResult get_shader_binary(Device& device, PFN_vkGetShaderBinaryDataEXT next, VkDevice handle,
                           VkShaderEXT shader, size_t* size, void* data) {
  if (data && *size <= header_size) {
    *size = 0;
    return VK_INCOMPLETE;
  }
  size_t driver_size = data ? *size - header_size : 0;
  void* driver_data = data ? static_cast<std::byte*>(data) + header_size : nullptr;
  const VkResult result = next(handle, shader, &driver_size, driver_data);
  *size = result == VK_SUCCESS ? header_size + driver_size : 0;
  if (result == VK_SUCCESS && data) {
    const BinaryHeader header = header_for(device, shader);
    std::memcpy(data, &header, header_size);
  }
  return result;
}

}  // namespace

std::span<const Hook> shader_object_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateShadersEXT, create_shaders, reads_shaders),
      DOWNSHIFT_HOOK(vkGetShaderBinaryDataEXT, get_shader_binary, rewrites_shaders),
      DOWNSHIFT_HOOK(vkDestroyShaderEXT, forget_subgroups, rewrites_shaders),
  };
  return hooks;
}

}  // namespace downshift::layer
