// Follows VK_EXT_debug_utils names to the shaders that they mean. These hooks run before lowering,
// and so see the application's own code.

#include <bit>

#include "layer/core/hook.h"
#include "layer/names/named_objects.h"
#include "layer/pipelines/pipeline_info.h"

namespace downshift::layer {
namespace {

using Hashes = NamedObjects::Hashes;
using Object = rewriter::ShaderNames::Object;

bool follows_names(const Device& device) {
  return device.instance.has_debug_utils && reads_shaders(device);
}

Hashes hash_of_code(const void* code, size_t size) {
  return {base::shader_hash({static_cast<const uint32_t*>(code), size / sizeof(uint32_t)})};
}

void give_name(const Device& device, const Hashes* hashes, const char* name, Object object) {
  if (!hashes || !name || *name == '\0') {
    return;
  }
  for (const std::string& hash : *hashes) {
    device.instance.workspace.names.add(hash, name, object);
  }
}

// An object that the driver has made is not failed for want of memory to name it.
template <typename Handle>
void note_hashes(SharedMap<Handle, const Hashes>& objects, Handle object, Hashes& hashes) noexcept {
  try {
    if (object) {
      objects.insert(object, std::make_unique<Hashes>(std::move(hashes)));
    }
  } catch (...) {
    return;
  }
}

void append_hashes(Hashes& to, const Hashes* more) {
  if (more) {
    to.insert(to.end(), more->begin(), more->end());
  }
}

// A stage that carries its own code may carry a name for it too.
Hashes hashes_of_stages(const Device& device, const VkPipelineShaderStageCreateInfo* stages,
                        uint32_t count) {
  Hashes all;
  for (const VkPipelineShaderStageCreateInfo& stage : std::span(stages, stages ? count : 0)) {
    const auto* code = plan::find_in_chain<VkShaderModuleCreateInfo>(stage.pNext);
    const Hashes chained =
        code && !stage.module ? hash_of_code(code->pCode, code->codeSize) : Hashes();
    const Hashes* hashes = stage.module ? device.named->modules.find(stage.module) : &chained;
    if (const auto* name = plan::find_in_chain<VkDebugUtilsObjectNameInfoEXT>(stage.pNext)) {
      give_name(device, hashes, name->pObjectName, Object::module);
    }
    append_hashes(all, hashes);
  }
  return all;
}

Hashes hashes_in(const Device& device, const VkComputePipelineCreateInfo& info) {
  return hashes_of_stages(device, &info.stage, 1);
}

Hashes hashes_in(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  Hashes all = hashes_of_stages(device, info.pStages, has_stages(info) ? info.stageCount : 0);
  for (VkPipeline library : libraries_of(info)) {
    append_hashes(all, device.named->pipelines.find(library));
  }
  return all;
}

Hashes hashes_in(const Device& device, const VkRayTracingPipelineCreateInfoKHR& info) {
  return hashes_of_stages(device, info.pStages, info.stageCount);
}

Hashes hashes_in(const Device& /*device*/, const VkShaderCreateInfoEXT& info) {
  return info.codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT ? hash_of_code(info.pCode, info.codeSize)
                                                        : Hashes();
}

Hashes hashes_in(const Device& /*device*/, const VkShaderModuleCreateInfo& info) {
  return hash_of_code(info.pCode, info.codeSize);
}

template <typename Handle, typename Info, typename Create>
VkResult create_and_note(const Device& device, SharedMap<Handle, const Hashes>& objects,
                         std::span<const Info> infos, Handle* made, const Create& create) {
  std::fill_n(made, infos.size(), Handle{});
  std::vector<Hashes> hashes;
  for (const Info& info : infos) {
    hashes.push_back(hashes_in(device, info));
  }
  const VkResult result = create();
  // The handles of a deferred operation are still to be written.
  for (size_t i = 0; result != VK_OPERATION_DEFERRED_KHR && i < infos.size(); ++i) {
    note_hashes(objects, made[i], hashes[i]);
  }
  return result;
}

VkResult note_module(Device& device, PFN_vkCreateShaderModule next, VkDevice handle,
                     const VkShaderModuleCreateInfo* info, const VkAllocationCallbacks* allocator,
                     VkShaderModule* module) {
  return create_and_note(device, device.named->modules, std::span(info, 1), module,
                         [&] { return next(handle, info, allocator, module); });
}

template <typename Info>
VkResult note_pipelines(Device& device, CreatePipelines<Info> next, VkDevice handle,
                        VkPipelineCache cache, uint32_t count, const Info* infos,
                        const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  return create_and_note(device, device.named->pipelines, std::span(infos, count), pipelines,
                         [&] { return next(handle, cache, count, infos, allocator, pipelines); });
}

VkResult note_ray_tracing_pipelines(Device& device, PFN_vkCreateRayTracingPipelinesKHR next,
                                    VkDevice handle, VkDeferredOperationKHR operation,
                                    VkPipelineCache cache, uint32_t count,
                                    const VkRayTracingPipelineCreateInfoKHR* infos,
                                    const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  return create_and_note(device, device.named->pipelines, std::span(infos, count), pipelines, [&] {
    return next(handle, operation, cache, count, infos, allocator, pipelines);
  });
}

VkResult note_shaders(Device& device, PFN_vkCreateShadersEXT next, VkDevice handle, uint32_t count,
                      const VkShaderCreateInfoEXT* infos, const VkAllocationCallbacks* allocator,
                      VkShaderEXT* shaders) {
  return create_and_note(device, device.named->shaders, std::span(infos, count), shaders,
                         [&] { return next(handle, count, infos, allocator, shaders); });
}

template <auto objects, typename Handle>
void forget_object(Device& device,
                   void(VKAPI_PTR* next)(VkDevice, Handle, const VkAllocationCallbacks*),
                   VkDevice handle, Handle object, const VkAllocationCallbacks* allocator) {
  (*device.named.*objects).take(object);
  next(handle, object, allocator);
}

constexpr auto forget_module = forget_object<&NamedObjects::modules, VkShaderModule>;
constexpr auto forget_pipeline = forget_object<&NamedObjects::pipelines, VkPipeline>;
constexpr auto forget_shader = forget_object<&NamedObjects::shaders, VkShaderEXT>;

template <typename Handle>
const Hashes* find_hashes(const SharedMap<Handle, const Hashes>& objects, uint64_t handle) {
  return objects.find(std::bit_cast<Handle>(handle));
}

void name_module(const Device& device, VkShaderModule module, const char* name) {
  const Hashes* hashes = device.named->modules.find(module);
  if (!hashes || !name) {
    return;
  }
  const rewriter::ShaderNames& names = device.instance.workspace.names;
  const bool was_selected = names.selects(hashes->front());
  give_name(device, hashes, name, Object::module);
  const KeptCode* kept = device.kept_code.find(module);
  const auto listing = names.listing_of(name);
  if (listing && kept && kept->was_lowered() && names.selects(hashes->front()) != was_selected) {
    device.instance.log.write(plan::LogLevel::warning,
                              rewriter::named_too_late(name, *listing, *hashes));
  }
}

VkResult set_object_name(Device& device, PFN_vkSetDebugUtilsObjectNameEXT next, VkDevice handle,
                         const VkDebugUtilsObjectNameInfoEXT* info) {
  const char* name = info->pObjectName;
  if (info->objectType == VK_OBJECT_TYPE_SHADER_MODULE) {
    name_module(device, std::bit_cast<VkShaderModule>(info->objectHandle), name);
  } else if (info->objectType == VK_OBJECT_TYPE_PIPELINE) {
    give_name(device, find_hashes(device.named->pipelines, info->objectHandle), name,
              Object::pipeline);
  } else if (info->objectType == VK_OBJECT_TYPE_SHADER_EXT) {
    give_name(device, find_hashes(device.named->shaders, info->objectHandle), name,
              Object::shader_object);
  }
  return next(handle, info);
}

}  // namespace

std::span<const Hook> name_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkSetDebugUtilsObjectNameEXT, set_object_name, follows_names),
      DOWNSHIFT_HOOK(vkCreateShaderModule, note_module, follows_names),
      DOWNSHIFT_HOOK(vkCreateComputePipelines, note_pipelines<VkComputePipelineCreateInfo>,
                     follows_names),
      DOWNSHIFT_HOOK(vkCreateGraphicsPipelines, note_pipelines<VkGraphicsPipelineCreateInfo>,
                     follows_names),
      DOWNSHIFT_HOOK(vkCreateRayTracingPipelinesKHR, note_ray_tracing_pipelines, follows_names),
      DOWNSHIFT_HOOK(vkCreateShadersEXT, note_shaders, follows_names),
      DOWNSHIFT_HOOK(vkDestroyShaderModule, forget_module, follows_names),
      DOWNSHIFT_HOOK(vkDestroyPipeline, forget_pipeline, follows_names),
      DOWNSHIFT_HOOK(vkDestroyShaderEXT, forget_shader, follows_names),
  };
  return hooks;
}

}  // namespace downshift::layer
