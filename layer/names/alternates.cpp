// Lets `only_shaders` and `skip_shaders` take the name of a pipeline or a shader object.
//
// Such an object can be named only after the driver has compiled it. So while either setting holds
// a name, each object is also built as if its name were in that list. If it then gets such a name,
// this alternate is bound in its place.

#include <bit>

#include "layer/core/hook.h"
#include "layer/core/scratch.h"
#include "layer/names/named_objects.h"
#include "layer/pipelines/pipeline_info.h"
#include "plan/selection.h"

namespace downshift::layer {
namespace {

using rewriter::Listing;

// The hooks that lower an alternate get Vulkan's arguments and no others.
thread_local std::optional<Listing> listing_of_alternate;

class AssumeListing {
 public:
  explicit AssumeListing(Listing listing) { listing_of_alternate = listing; }
  AssumeListing(const AssumeListing&) = delete;
  AssumeListing& operator=(const AssumeListing&) = delete;
  ~AssumeListing() { listing_of_alternate.reset(); }
};

template <typename Handle>
auto& alternates_of(const Device& device) {
  if constexpr (std::is_same_v<Handle, VkPipeline>) {
    return device.named->pipeline_alternates;
  } else {
    return device.named->shader_alternates;
  }
}

// The build that stands for `object`: the adopted one, or else the one for the listing assumed.
template <typename Handle>
Handle build_of(const Device& device, Handle object) {
  const Alternates<Handle>* alternates = alternates_of<Handle>(device).find(object);
  if (!alternates) {
    return object;
  }
  if (Handle adopted = alternates->adopted) {
    return adopted;
  }
  const bool has_build = listing_of_alternate && alternates->builds.contains(*listing_of_alternate);
  return has_build ? alternates->builds.at(*listing_of_alternate) : object;
}

// Through every hook, since each may have kept something for it.
template <typename Handle>
void destroy_build(const Device& device, Handle build, const VkAllocationCallbacks* allocator) {
  const auto destroy =
      reinterpret_cast<void(VKAPI_PTR*)(VkDevice, Handle, const VkAllocationCallbacks*)>(
          device.hooks.first_hook(std::is_same_v<Handle, VkPipeline> ? "vkDestroyPipeline"
                                                                     : "vkDestroyShaderEXT"));
  destroy(device.next.handle, build, allocator);
}

template <typename Handle>
void keep_builds(const Device& device, Listing listing, std::span<const Handle> objects,
                 std::span<Handle> builds) {
  auto& all = alternates_of<Handle>(device);
  for (size_t i = 0; i < objects.size(); ++i) {
    Alternates<Handle>* alternates = all.find(objects[i]);
    if (!alternates) {
      alternates = &all.insert(objects[i], std::make_unique<Alternates<Handle>>());
    }
    if (builds[i] && alternates->builds.try_emplace(listing, builds[i]).second) {
      builds[i] = VK_NULL_HANDLE;
    }
  }
}

// `create(handles)` makes the whole batch. An alternate that fails does not fail the application's
// call: it is missed, with a warning, only if its name comes.
template <typename Handle, typename Create>
VkResult create_with_alternates(const Device& device, std::span<Handle> objects,
                                const VkAllocationCallbacks* allocator, const Create& create) {
  std::vector<Handle> builds(objects.size());
  const std::vector<Listing> listings = device.instance.workspace.names.listings_with_names();
  const VkResult result = create(objects.data());
  for (size_t i = 0; result == VK_SUCCESS && i < listings.size(); ++i) {
    try {
      const AssumeListing assumed(listings[i]);
      create(builds.data());
      keep_builds<Handle>(device, listings[i], objects, builds);
    } catch (...) {
      report_exception(device.instance.log);
    }
    for (Handle& unused : builds) {
      destroy_build(device, std::exchange(unused, {}), allocator);
    }
  }
  return result;
}

void link_builds(const Device& /*device*/, VkComputePipelineCreateInfo& /*info*/,
                 Scratch& /*scratch*/) {}

void link_builds(const Device& device, VkGraphicsPipelineCreateInfo& info, Scratch& scratch) {
  const auto given = libraries_of(info);
  if (given.empty()) {
    return;
  }
  const std::span<VkPipeline> libraries = scratch.copy(given.data(), given.size());
  for (VkPipeline& library : libraries) {
    library = build_of(device, library);
  }
  scratch.edit<VkPipelineLibraryCreateInfoKHR>(info.pNext).pLibraries = libraries.data();
}

template <typename Info>
VkResult create_pipeline_builds(Device& device, CreatePipelines<Info> next, VkDevice handle,
                                VkPipelineCache cache, uint32_t count, const Info* infos,
                                const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const auto create = [&](VkPipeline* made) {
    Scratch scratch;
    const std::span<Info> edited = scratch.copy(infos, count);
    for (Info& info : edited) {
      link_builds(device, info, scratch);
    }
    return next(handle, cache, count, edited.data(), allocator, made);
  };
  return create_with_alternates(device, std::span(pipelines, count), allocator, create);
}

// Linked shaders can be bound only together, and one of them alone may be named.
VkResult create_shader_builds(Device& device, PFN_vkCreateShadersEXT next, VkDevice handle,
                              uint32_t count, const VkShaderCreateInfoEXT* infos,
                              const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  std::vector<VkShaderCreateInfoEXT> unlinked(infos, infos + count);
  for (VkShaderCreateInfoEXT& info : unlinked) {
    info.flags &= ~VkShaderCreateFlagsEXT{VK_SHADER_CREATE_LINK_STAGE_BIT_EXT};
  }
  const auto create = [&](VkShaderEXT* made) {
    return next(handle, count, unlinked.data(), allocator, made);
  };
  return create_with_alternates(device, std::span(shaders, count), allocator, create);
}

template <typename Handle>
void destroy_with_alternates(Device& device,
                             void(VKAPI_PTR* next)(VkDevice, Handle, const VkAllocationCallbacks*),
                             VkDevice handle, Handle object,
                             const VkAllocationCallbacks* allocator) {
  if (const auto alternates = alternates_of<Handle>(device).take(object)) {
    for (const auto& [listing, build] : alternates->builds) {
      next(handle, build, allocator);
    }
  }
  next(handle, object, allocator);
}

void bind_pipeline_build(Device& device, PFN_vkCmdBindPipeline next, VkCommandBuffer commands,
                         VkPipelineBindPoint point, VkPipeline pipeline) {
  next(commands, point, build_of(device, pipeline));
}

void bind_shader_builds(Device& device, PFN_vkCmdBindShadersEXT next, VkCommandBuffer commands,
                        uint32_t count, const VkShaderStageFlagBits* stages,
                        const VkShaderEXT* shaders) {
  std::vector<VkShaderEXT> builds(count);
  for (uint32_t i = 0; shaders && i < count; ++i) {
    builds[i] = build_of(device, shaders[i]);
  }
  next(commands, count, stages, builds.data());
}

// Lowers it again, now that its name is known, for what that writes to the log and the report.
void tell_of_shader(const Device& device, const std::string& hash) {
  const auto shader = device.named->untold.take(hash);
  if (!shader) {
    return;
  }
  const passes::Outcome outcome = shader->stage
                                      ? device.rewriter.lower(shader->words, *shader->stage)
                                      : device.rewriter.lower(shader->words);
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    device.instance.log.write(plan::LogLevel::error, failure->message);
  }
}

template <typename Handle>
void adopt_alternate(const Device& device, const SharedMap<Handle, const NamedObjects::Hashes>& all,
                     const VkDebugUtilsObjectNameInfoEXT& name) {
  const auto object = std::bit_cast<Handle>(name.objectHandle);
  const NamedObjects::Hashes* hashes = all.find(object);
  const auto listing = device.instance.workspace.names.listing_of(name.pObjectName);
  if (!hashes || !listing) {
    return;
  }
  Alternates<Handle>* alternates = alternates_of<Handle>(device).find(object);
  if (!alternates || !alternates->builds.contains(*listing)) {
    device.instance.log.write(plan::LogLevel::warning,
                              rewriter::named_too_late(name.pObjectName, *listing, *hashes));
    return;
  }
  alternates->adopted = alternates->builds.at(*listing);
  for (const std::string& hash : *hashes) {
    tell_of_shader(device, hash);
  }
}

VkResult adopt_when_named(Device& device, PFN_vkSetDebugUtilsObjectNameEXT next, VkDevice handle,
                          const VkDebugUtilsObjectNameInfoEXT* info) {
  if (info->pObjectName && info->objectType == VK_OBJECT_TYPE_PIPELINE) {
    adopt_alternate(device, device.named->pipelines, *info);
  } else if (info->pObjectName && info->objectType == VK_OBJECT_TYPE_SHADER_EXT) {
    adopt_alternate(device, device.named->shaders, *info);
  }
  return next(handle, info);
}

}  // namespace

bool awaits_names(const Device& device) {
  return rewrites_shaders(device) && device.instance.has_debug_utils &&
         plan::selects_by_name(device.instance.settings);
}

std::optional<Listing> assumed_listing() {
  return listing_of_alternate;
}

std::span<const Hook> alternate_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateComputePipelines, create_pipeline_builds<VkComputePipelineCreateInfo>,
                     awaits_names),
      DOWNSHIFT_HOOK(vkCreateGraphicsPipelines,
                     create_pipeline_builds<VkGraphicsPipelineCreateInfo>, awaits_names),
      DOWNSHIFT_HOOK(vkCreateShadersEXT, create_shader_builds, awaits_names),
      DOWNSHIFT_HOOK(vkDestroyPipeline, destroy_with_alternates<VkPipeline>, awaits_names),
      DOWNSHIFT_HOOK(vkDestroyShaderEXT, destroy_with_alternates<VkShaderEXT>, awaits_names),
      DOWNSHIFT_HOOK(vkCmdBindPipeline, bind_pipeline_build, awaits_names),
      DOWNSHIFT_HOOK(vkCmdBindShadersEXT, bind_shader_builds, awaits_names),
      DOWNSHIFT_HOOK(vkSetDebugUtilsObjectNameEXT, adopt_when_named, awaits_names),
  };
  return hooks;
}

}  // namespace downshift::layer
