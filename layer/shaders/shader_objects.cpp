// Shader objects and their binaries.
//
// A binary leaves with the plan's fingerprint in front, and is taken back only with the same one.

#include <algorithm>
#include <cstring>

#include "layer/core/hook.h"
#include "layer/core/scratch.h"
#include "layer/draw/emulation.h"
#include "layer/shaders/shader_code.h"
#include "layer/shaders/subgroup_requests.h"

namespace downshift::layer {
namespace {

// Its size keeps the driver's part at the alignment that Vulkan promises.
struct BinaryHeader {
  static constexpr uint64_t absent = UINT64_MAX;

  base::Fingerprint fingerprint;
  uint64_t draw_bases_location = absent;
  uint64_t draw_index_location = absent;
};

constexpr size_t header_size = sizeof(BinaryHeader);
static_assert(header_size % 16 == 0);

BinaryHeader header_for(const Device& device, VkShaderEXT shader) {
  BinaryHeader header{*device.plan.fingerprint};
  if (const draw::Inputs* inputs = device.draws ? device.draws->shaders.find(shader) : nullptr) {
    header.draw_bases_location = inputs->bases ? *inputs->bases : BinaryHeader::absent;
    header.draw_index_location = inputs->index ? *inputs->index : BinaryHeader::absent;
  }
  return header;
}

// Empty for a binary that was made under another plan. That is a cache miss, and no error to log.
std::optional<draw::Inputs> unwrap_binary(const Device& device, VkShaderCreateInfoEXT& info) {
  if (!device.plan.fingerprint) {
    return draw::Inputs{};
  }
  BinaryHeader header{};
  std::memcpy(&header, info.pCode, std::min(info.codeSize, header_size));
  if (info.codeSize <= header_size || header.fingerprint.bytes != device.plan.fingerprint->bytes) {
    device.instance.log.write(plan::LogLevel::info,
                              "refusing a shader binary that was made under another plan");
    return std::nullopt;
  }
  info.pCode = static_cast<const std::byte*>(info.pCode) + header_size;
  info.codeSize -= header_size;
  const auto location = [](uint64_t stored) {
    return stored == BinaryHeader::absent ? std::nullopt
                                          : std::optional(static_cast<uint32_t>(stored));
  };
  return draw::Inputs{location(header.draw_bases_location), location(header.draw_index_location)};
}

draw::Inputs lower_code(const Device& device, VkShaderCreateInfoEXT& info, Scratch& scratch) {
  auto replacement = replacement_for(device, info.pCode, info.codeSize, info);
  if (!replacement) {
    return {};
  }
  const Words words = scratch.keep(std::move(*replacement));
  set_code(info, words);
  return info.stage == VK_SHADER_STAGE_VERTEX_BIT
             ? inputs_of(passes::draw_parameters::find_inputs(words), info.pName)
             : draw::Inputs{};
}

// Sets `draw_inputs` if the shader has any.
VkResult prepare(const Device& device, VkShaderCreateInfoEXT& info,
                 std::optional<draw::Inputs>& draw_inputs, Scratch& scratch) {
  try {
    const bool is_binary = info.codeType == VK_SHADER_CODE_TYPE_BINARY_EXT;
    const Words code =
        is_binary ? Words() : spirv_in(device, info.pCode, info.codeSize).value_or(Words());
    const std::optional<draw::Inputs> inputs =
        is_binary ? unwrap_binary(device, info) : lower_code(device, info, scratch);
    request_real_subgroups(device, code, info, scratch);
    if (!code.empty() && info.pCode != code.data() &&
        !needs_specialization(
            {static_cast<const uint32_t*>(info.pCode), info.codeSize / sizeof(uint32_t)})) {
      info.pSpecializationInfo = nullptr;
    }
    if (inputs && !inputs->empty()) {
      draw::require_emulation(device);
      draw_inputs = inputs;
    }
    return inputs ? VK_SUCCESS : VK_INCOMPATIBLE_SHADER_BINARY_EXT;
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
  std::vector<std::optional<draw::Inputs>> draw_inputs(count);
  const auto create_first = [&](uint32_t how_many) {
    const VkResult result =
        device.next.vkCreateShadersEXT(handle, how_many, edited.data(), allocator, shaders);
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

VkResult get_shader_binary(VkDevice handle, VkShaderEXT shader, size_t* size, void* data) {
  const Device& device = device_of(handle);
  if (!device.plan.fingerprint) {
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
  };
  return hooks;
}

}  // namespace downshift::layer
