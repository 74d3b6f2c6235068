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
// other placeholders, since a driver may give equal modules the same handle.
std::vector<uint32_t> placeholder_for(Words words) {
  constexpr uint32_t spirv_1_0 = 0x00010000;
  return ir::assemble(R"(
             OpCapability Shader
             OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %main "main"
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

VkResult create_shader_module(VkDevice handle, const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  Device& device = device_of(handle);
  *module = VK_NULL_HANDLE;
  const std::optional<Words> words = spirv_in(device, info->pCode, info->codeSize);
  passes::Outcome outcome = words ? device.rewriter.lower(*words) : passes::Unchanged{};
  const bool needs_stage = std::holds_alternative<passes::NeedsStage>(outcome);
  const auto replacement =
      needs_stage ? placeholder_for(*words) : replacement_from(std::move(outcome));

  VkShaderModuleCreateInfo edited = *info;
  if (replacement) {
    set_code(edited, *replacement);
  }
  const VkResult result = device.next.vkCreateShaderModule(handle, &edited, allocator, module);
  if (result != VK_SUCCESS || !replacement) {
    return result;
  }
  UndoOnThrow undo([&] { device.next.vkDestroyShaderModule(handle, *module, allocator); });
  if (needs_stage) {
    device.kept_code.insert(*module, std::make_unique<const KeptCode>(*words));
  } else if (auto inputs = passes::draw_parameters::find_inputs(*replacement); !inputs.empty()) {
    device.draw_inputs.insert(*module, std::make_unique<decltype(inputs)>(std::move(inputs)));
  }
  return result;
}

void destroy_shader_module(VkDevice handle, VkShaderModule module,
                           const VkAllocationCallbacks* allocator) {
  Device& device = device_of(handle);
  device.kept_code.take(module);
  device.draw_inputs.take(module);
  device.next.vkDestroyShaderModule(handle, module, allocator);
}

void scramble(const Device& device, VkShaderModuleIdentifierEXT& identifier) {
  if (device.plan.fingerprint) {
    device.plan.fingerprint->toggle({identifier.identifier, identifier.identifierSize});
  }
}

// For code that has no single lowered form: an identifier of its own, which no driver will find.
void identify_without_driver(Words words, VkShaderModuleIdentifierEXT& identifier) {
  const auto fingerprint = base::Fingerprint::of(std::as_bytes(words));
  std::ranges::copy(fingerprint.bytes, identifier.identifier);
  identifier.identifierSize = fingerprint.bytes.size();
}

void get_module_identifier(VkDevice handle, VkShaderModule module,
                           VkShaderModuleIdentifierEXT* identifier) {
  const Device& device = device_of(handle);
  if (const KeptCode* kept = device.kept_code.find(module)) {
    identify_without_driver(kept->words(), *identifier);
  } else {
    device.next.vkGetShaderModuleIdentifierEXT(handle, module, identifier);
  }
  scramble(device, *identifier);
}

void get_create_info_identifier(VkDevice handle, const VkShaderModuleCreateInfo* info,
                                VkShaderModuleIdentifierEXT* identifier) {
  const Device& device = device_of(handle);
  identifier->identifierSize = 0;
  const std::optional<Words> words = spirv_in(device, info->pCode, info->codeSize);
  const passes::Outcome outcome = words ? device.rewriter.lower(*words) : passes::Unchanged{};
  VkShaderModuleCreateInfo edited = *info;
  if (const auto* lowered = std::get_if<passes::Lowered>(&outcome)) {
    set_code(edited, lowered->words);
  }
  // A Failure is reported when the application, having missed the cache, creates the module.
  if (std::holds_alternative<passes::NeedsStage>(outcome) ||
      std::holds_alternative<passes::Failure>(outcome)) {
    identify_without_driver(*words, *identifier);
  } else {
    device.next.vkGetShaderModuleCreateInfoIdentifierEXT(handle, &edited, identifier);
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
