// Holds pipeline layouts to the imitated device's limits on sets, descriptors and push constants.

#include <algorithm>

#include "layer/imitation/imitation.h"
#include "plan/device/stages.h"

namespace downshift::layer::imitation {
namespace {

// The descriptor types that count against the limits whose names end in `name`.
struct DescriptorKind {
  std::string_view name;
  std::array<VkDescriptorType, 3> types;
};

constexpr VkDescriptorType no_type = VK_DESCRIPTOR_TYPE_MAX_ENUM;

constexpr auto descriptor_kinds = std::to_array<DescriptorKind>({
    {"Samplers", {VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, no_type}},
    {"UniformBuffers",
     {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, no_type}},
    {"UniformBuffersDynamic", {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, no_type, no_type}},
    {"StorageBuffers",
     {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, no_type}},
    {"StorageBuffersDynamic", {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, no_type, no_type}},
    {"SampledImages",
     {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
      VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}},
    {"StorageImages",
     {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, no_type}},
    {"InputAttachments", {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, no_type, no_type}},
    {"InlineUniformBlocks", {VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, no_type, no_type}},
    {"AccelerationStructures", {VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, no_type, no_type}},
});

using Sets = std::vector<const DescriptorCounts*>;

// Without `stages`, also those that no stage can reach.
uint64_t total_in(const Sets& sets, const DescriptorKind& kind,
                  std::optional<VkShaderStageFlags> stages = {}) {
  uint64_t total = 0;
  for (const DescriptorCounts* set : sets) {
    for (const DescriptorCounts::Binding& binding : set->bindings) {
      if (std::ranges::count(kind.types, binding.type) != 0 &&
          (!stages || (binding.stages & *stages) != 0)) {
        total += binding.count;
      }
    }
  }
  return total;
}

// `infix` tells the two families of limits apart.
void hold_descriptors(const Sets& sets, const std::string& infix,
                      const plan::DeviceDescription& device, Objections& objections) {
  const bool has_maintenance7 = device.has({plan::fact_named("maintenance7")});
  for (const DescriptorKind& kind : descriptor_kinds) {
    uint64_t in_fullest_stage = 0;
    for (uint32_t stage = 1; (stage & plan::standard_stages) != 0; stage <<= 1) {
      in_fullest_stage = std::max(in_fullest_stage, total_in(sets, kind, stage));
    }
    const std::string name(kind.name);
    const std::string in_total = has_maintenance7 && name.ends_with("Dynamic") ? "Total" : "";
    objections.hold_to(plan::fact_named(std::string("maxPerStageDescriptor").append(infix) + name),
                       in_fullest_stage);
    objections.hold_to(
        plan::fact_named(std::string("maxDescriptorSet").append(infix).append(in_total) + name),
        total_in(sets, kind));
  }
}

// For VkPipelineLayoutCreateInfo and VkShaderCreateInfoEXT.
void hold_layout(const Device& device, const auto& info, std::string_view command) {
  Objections objections(device.plan);
  objections.hold_to(DOWNSHIFT_LIMIT(maxBoundDescriptorSets), info.setLayoutCount);
  uint64_t push_bytes = 0;
  for (const auto& range : std::span(info.pPushConstantRanges, info.pushConstantRangeCount)) {
    push_bytes = std::max(push_bytes, uint64_t{range.offset} + range.size);
  }
  objections.hold_to(DOWNSHIFT_LIMIT(maxPushConstantsSize), push_bytes);

  Sets sets;
  for (VkDescriptorSetLayout layout : std::span(info.pSetLayouts, info.setLayoutCount)) {
    if (const DescriptorCounts* counts = device.descriptor_counts.find(layout)) {
      sets.push_back(counts);
    }
  }
  const plan::DeviceDescription& presented = device.plan.presented;
  if (std::ranges::any_of(sets, &DescriptorCounts::is_update_after_bind)) {
    hold_descriptors(sets, "UpdateAfterBind", presented, objections);
    std::erase_if(sets, [](const DescriptorCounts* set) { return set->is_update_after_bind; });
  }
  hold_descriptors(sets, "", presented, objections);
  objections.refuse(command, "layout");
}

VkResult create_set_layout(Device& device, PFN_vkCreateDescriptorSetLayout next, VkDevice handle,
                           const VkDescriptorSetLayoutCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkDescriptorSetLayout* layout) {
  auto counts = std::make_unique<DescriptorCounts>();
  counts->is_update_after_bind =
      (info->flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT) != 0;
  for (const auto& binding : std::span(info->pBindings, info->bindingCount)) {
    // The count of an inline uniform block is its size.
    const bool is_block = binding.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    counts->bindings.push_back(
        {binding.descriptorType, binding.stageFlags,
         is_block ? std::min(binding.descriptorCount, 1u) : binding.descriptorCount});
  }
  const VkResult result = next(handle, info, allocator, layout);
  if (result == VK_SUCCESS) {
    device.descriptor_counts.insert(*layout, std::move(counts));
  }
  return result;
}

void destroy_set_layout(Device& device, PFN_vkDestroyDescriptorSetLayout next, VkDevice handle,
                        VkDescriptorSetLayout layout, const VkAllocationCallbacks* allocator) {
  device.descriptor_counts.take(layout);
  next(handle, layout, allocator);
}

VkResult create_pipeline_layout(Device& device, PFN_vkCreatePipelineLayout next, VkDevice handle,
                                const VkPipelineLayoutCreateInfo* info,
                                const VkAllocationCallbacks* allocator, VkPipelineLayout* layout) {
  *layout = VK_NULL_HANDLE;
  hold_layout(device, *info, "vkCreatePipelineLayout");
  return next(handle, info, allocator, layout);
}

VkResult create_shaders(Device& device, PFN_vkCreateShadersEXT next, VkDevice handle,
                        uint32_t count, const VkShaderCreateInfoEXT* infos,
                        const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
  std::fill_n(shaders, count, VkShaderEXT{});
  for (const VkShaderCreateInfoEXT& info : std::span(infos, count)) {
    hold_layout(device, info, "vkCreateShadersEXT");
  }
  return next(handle, count, infos, allocator, shaders);
}

}  // namespace

std::span<const Hook> layout_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateDescriptorSetLayout, create_set_layout, is_whole_device),
      DOWNSHIFT_HOOK(vkDestroyDescriptorSetLayout, destroy_set_layout, is_whole_device),
      DOWNSHIFT_HOOK(vkCreatePipelineLayout, create_pipeline_layout, is_whole_device),
      DOWNSHIFT_HOOK(vkCreateShadersEXT, create_shaders, is_whole_device),
  };
  return hooks;
}

}  // namespace downshift::layer::imitation
