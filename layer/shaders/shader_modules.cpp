// Shader modules and their identifiers.
//
// A driver's identifier names code in its cache, which is shared with runs under other plans and
// without the layer. So identifiers leave here scrambled with the plan's fingerprint, and are
// unscrambled on their way down. One from another plan comes out as noise, misses the cache, and
// gets VK_PIPELINE_COMPILE_REQUIRED.

#include <algorithm>

#include "layer/core/hook.h"
#include "layer/shaders/shader_code.h"
#include "passes/ir/binary/tools.h"

namespace downshift::layer {
namespace {

// What the driver holds while the real code waits for a pipeline. The hash makes it differ from
// other placeholders, since a driver may give equal modules the same handle. No application asks
// for its entry point, so if it reaches the driver by a route that is newer than the layer, that
// pipeline fails rather than run an empty shader.
std::vector<uint32_t> placeholder_for(Words words) {
  constexpr uint32_t spirv_1_0 = 0x00010000;
  return ir::assemble(R"(
             OpCapability Shader
             OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %main "downshift_placeholder"
             OpExecutionMode %main LocalSize 1 1 1
             OpSourceExtension "Downshift placeholder for )" +
                          base::shader_hash(words) + R"("
     %void = OpTypeVoid
     %type = OpTypeFunction %void
     %main = OpFunction %void None %type
    %entry = OpLabel
             OpReturn
             OpFunctionEnd)",
                      spirv_1_0);
}

VkResult create_shader_module(Device& device, PFN_vkCreateShaderModule next, VkDevice handle,
                              const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  *module = VK_NULL_HANDLE;
  const std::optional<Words> words = spirv_in(device, info->pCode, info->codeSize);
  passes::Outcome outcome = lower_module(device, words);
  const bool needs_stage = std::holds_alternative<passes::NeedsStage>(outcome);
  auto [replacement, needs] = needs_stage
                                  ? DriverCode{placeholder_for(*words)}
                                  : make_ready(device, words.value_or(Words()), std::move(outcome));

  VkShaderModuleCreateInfo edited = *info;
  if (replacement) {
    set_code(edited, *replacement);
  }
  const VkResult result = next(handle, &edited, allocator, module);
  if (result != VK_SUCCESS || !replacement) {
    return result;
  }
  UndoOnThrow undo([&] { device.next.vkDestroyShaderModule(handle, *module, allocator); });
  if (needs_stage) {
    device.kept_code.insert(*module, std::make_unique<const KeptCode>(*words));
  } else {
    device.module_needs.insert(*module, std::make_unique<passes::LayerNeeds>(std::move(needs)));
  }
  return result;
}

void destroy_shader_module(Device& device, PFN_vkDestroyShaderModule next, VkDevice handle,
                           VkShaderModule module, const VkAllocationCallbacks* allocator) {
  device.kept_code.take(module);
  device.module_needs.take(module);
  next(handle, module, allocator);
}

void scramble(const Device& device, VkShaderModuleIdentifierEXT& identifier) {
  if (device.fingerprint) {
    device.fingerprint->toggle({identifier.identifier, identifier.identifierSize});
  }
}

// For code that has no single lowered form: an identifier of its own, which no driver will find.
void identify_without_driver(Words words, VkShaderModuleIdentifierEXT& identifier) {
  const auto fingerprint = base::Fingerprint::of(std::as_bytes(words));
  std::ranges::copy(fingerprint.bytes, identifier.identifier);
  identifier.identifierSize = fingerprint.bytes.size();
}

void get_module_identifier(Device& device, PFN_vkGetShaderModuleIdentifierEXT next, VkDevice handle,
                           VkShaderModule module, VkShaderModuleIdentifierEXT* identifier) {
  if (const KeptCode* kept = device.kept_code.find(module)) {
    identify_without_driver(kept->words(), *identifier);
  } else {
    next(handle, module, identifier);
  }
  scramble(device, *identifier);
}

void get_create_info_identifier(Device& device, PFN_vkGetShaderModuleCreateInfoIdentifierEXT next,
                                VkDevice handle, const VkShaderModuleCreateInfo* info,
                                VkShaderModuleIdentifierEXT* identifier) {
  identifier->identifierSize = 0;
  const std::optional<Words> words = spirv_in(device, info->pCode, info->codeSize);
  passes::Outcome outcome = lower_module(device, words);
  // A Failure is reported when the application, having missed the cache, creates the module.
  if (passes::accepted_in(outcome)) {
    const DriverCode code = make_ready(device, words.value_or(Words()), std::move(outcome));
    VkShaderModuleCreateInfo edited = *info;
    if (code.replacement) {
      set_code(edited, *code.replacement);
    }
    next(handle, &edited, identifier);
  } else {
    identify_without_driver(*words, *identifier);
  }
  scramble(device, *identifier);
}

}  // namespace

std::span<const Hook> shader_module_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateShaderModule, create_shader_module, reads_shaders),
      DOWNSHIFT_HOOK(vkDestroyShaderModule, destroy_shader_module, rewrites_shaders),
      DOWNSHIFT_HOOK(vkGetShaderModuleIdentifierEXT, get_module_identifier, rewrites_shaders),
      DOWNSHIFT_HOOK(vkGetShaderModuleCreateInfoIdentifierEXT, get_create_info_identifier,
                     rewrites_shaders),
  };
  return hooks;
}

}  // namespace downshift::layer
