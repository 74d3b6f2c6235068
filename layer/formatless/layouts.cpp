// Adds the table's binding to set layouts. One that cannot have it is left as it is, since most
// shaders need no table, and the refusal comes with the first one that does.

#include "layer/formatless/layouts.h"

#include <algorithm>

#include "layer/core/scratch.h"
#include "layer/formatless/tables.h"

namespace downshift::layer::formatless {
namespace {

using passes::formatless::table_binding;
using Binding = VkDescriptorSetLayoutBinding;
using BindingFlags = VkDescriptorSetLayoutBindingFlagsCreateInfo;

constexpr uint32_t least_push_descriptors = 32;
constexpr uint32_t most_table_words = 1U << 25;  // The least maxStorageBufferRange.

std::span<const Binding> bindings_of(const VkDescriptorSetLayoutCreateInfo& info) {
  return {info.pBindings, info.bindingCount};
}

const char* obstacle_in(const VkDescriptorSetLayoutCreateInfo& info) {
  if ((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT) != 0) {
    return "is in a descriptor buffer";
  }
  if ((info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PER_STAGE_BIT_NV) != 0) {
    return "has per-stage bindings";
  }
  const auto* flags = plan::find_in_chain<BindingFlags>(info.pNext);
  uint64_t descriptors = 0;
  for (uint32_t i = 0; i < info.bindingCount; ++i) {
    const Binding& binding = info.pBindings[i];
    if (binding.binding == table_binding) {
      return "uses binding 383, which the layer needs";
    }
    // Such a binding must be the last.
    if (flags && i < flags->bindingCount && binding.binding < table_binding &&
        (flags->pBindingFlags[i] & VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT) != 0) {
      return "has a variable descriptor count";
    }
    descriptors += binding.descriptorCount;
  }
  const bool is_pushed = (info.flags & VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT) != 0;
  return is_pushed && descriptors >= least_push_descriptors ? "has 32 or more push descriptors"
                                                            : nullptr;
}

TableShape shape_of(std::vector<Binding> views) {
  std::ranges::sort(views, {}, &Binding::binding);
  uint64_t words = uint64_t{views.back().binding} + 1;
  for (const Binding& binding : views) {
    words += binding.descriptorCount;
  }
  if (words > most_table_words) {
    return {.obstacle = "has too many descriptors"};
  }
  TableShape shape{std::vector<uint32_t>(views.back().binding + 1), views.back().binding + 1};
  for (const Binding& binding : views) {
    shape.starts[binding.binding] =
        std::exchange(shape.words, shape.words + binding.descriptorCount);
  }
  return shape;
}

// Null if the layout has no storage views.
SharedShape add_table_binding(VkDescriptorSetLayoutCreateInfo& info, Scratch& scratch) {
  std::vector<Binding> views;
  VkShaderStageFlags stages = 0;
  for (const Binding& binding : bindings_of(info)) {
    if (may_be_storage_view(binding.descriptorType) && binding.descriptorCount != 0) {
      views.push_back(binding);
      stages |= binding.stageFlags;
    }
  }
  if (views.empty()) {
    return nullptr;
  }
  const char* obstacle = obstacle_in(info);
  auto shape = std::make_shared<const TableShape>(obstacle ? TableShape{.obstacle = obstacle}
                                                           : shape_of(std::move(views)));
  if (shape->obstacle) {
    return shape;
  }

  auto& bindings = scratch.keep(std::vector(info.pBindings, info.pBindings + info.bindingCount));
  bindings.push_back({table_binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, stages});
  info.pBindings = bindings.data();
  ++info.bindingCount;
  if (const auto* given = plan::find_in_chain<BindingFlags>(info.pNext);
      given && given->bindingCount != 0) {
    auto& each =
        scratch.keep(std::vector(given->pBindingFlags, given->pBindingFlags + given->bindingCount));
    each.push_back(0);
    auto& flags = scratch.edit<BindingFlags>(info.pNext);
    flags.pBindingFlags = each.data();
    ++flags.bindingCount;
  }
  return shape;
}

VkResult create_set_layout(Device& device, PFN_vkCreateDescriptorSetLayout next, VkDevice handle,
                           const VkDescriptorSetLayoutCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkDescriptorSetLayout* made) {
  Scratch scratch;
  VkDescriptorSetLayoutCreateInfo edited = *info;
  SharedShape shape = add_table_binding(edited, scratch);
  const VkResult result = next(handle, &edited, allocator, made);
  if (result == VK_SUCCESS && shape) {
    remember(device, device.format_tables->set_layouts, *made, std::move(shape),
             "vkDestroyDescriptorSetLayout", allocator);
  }
  return result;
}

void get_layout_support(Device& /*device*/, PFN_vkGetDescriptorSetLayoutSupport next,
                        VkDevice handle, const VkDescriptorSetLayoutCreateInfo* info,
                        VkDescriptorSetLayoutSupport* support) {
  Scratch scratch;
  VkDescriptorSetLayoutCreateInfo edited = *info;
  add_table_binding(edited, scratch);
  next(handle, &edited, support);
}

std::vector<SharedShape> shapes_of(const Tables& tables,
                                   std::span<const VkDescriptorSetLayout> layouts) {
  std::vector<SharedShape> shapes;
  for (VkDescriptorSetLayout layout : layouts) {
    const SharedShape* shape = tables.set_layouts.find(layout);
    shapes.push_back(shape ? *shape : nullptr);
  }
  return shapes;
}

VkResult create_pipeline_layout(Device& device, PFN_vkCreatePipelineLayout next, VkDevice handle,
                                const VkPipelineLayoutCreateInfo* info,
                                const VkAllocationCallbacks* allocator, VkPipelineLayout* made) {
  Tables& tables = *device.format_tables;
  std::vector<SharedShape> shapes = shapes_of(tables, {info->pSetLayouts, info->setLayoutCount});
  const VkResult result = next(handle, info, allocator, made);
  if (result == VK_SUCCESS) {
    remember(device, tables.pipeline_layouts, *made, std::move(shapes), "vkDestroyPipelineLayout",
             allocator);
  }
  return result;
}

[[noreturn]] void refuse_read(const passes::FormatTables& needed, const std::string& cause) {
  throw Refusal(VK_ERROR_UNKNOWN,
                needed.shader + ": it reads a storage image without a format, " + cause);
}

const Tables& tables_for(const Device& device, const passes::FormatTables& needed) {
  if (!keeps_tables(device)) {
    refuse_read(needed, "but the device was created without shaderStorageImageReadWithoutFormat");
  }
  return *device.format_tables;
}

void require_shapes(const passes::FormatTables& needed, std::span<const SharedShape> shapes) {
  for (const uint32_t set : needed.sets) {
    const char* obstacle = set < shapes.size() && shapes[set]
                               ? shapes[set]->obstacle
                               : "is in a descriptor heap, or has no storage images in its layout";
    if (obstacle) {
      refuse_read(needed, "and formatless_reads cannot learn the formats in set " +
                              std::to_string(set) + ", which " + obstacle +
                              ". Declare the format in the shader, or bind the image through "
                              "another descriptor set");
    }
  }
}

}  // namespace

void require_tables(const Device& device, const passes::LayerNeeds& needs,
                    VkPipelineLayout layout) {
  if (const passes::FormatTables& needed = needs.format_tables; !needed.sets.empty()) {
    const auto* shapes = tables_for(device, needed).pipeline_layouts.find(layout);
    require_shapes(needed, shapes ? std::span(*shapes) : std::span<const SharedShape>());
  }
}

void require_tables(const Device& device, const passes::LayerNeeds& needs,
                    std::span<const VkDescriptorSetLayout> layouts) {
  if (const passes::FormatTables& needed = needs.format_tables; !needed.sets.empty()) {
    require_shapes(needed, shapes_of(tables_for(device, needed), layouts));
  }
}

std::span<const Hook> layout_hooks() {
  constexpr auto forget_set_layout = forget<&Tables::set_layouts, VkDescriptorSetLayout>;
  constexpr auto forget_pipeline_layout = forget<&Tables::pipeline_layouts, VkPipelineLayout>;
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateDescriptorSetLayout, create_set_layout, keeps_tables),
      DOWNSHIFT_HOOK(vkDestroyDescriptorSetLayout, forget_set_layout, keeps_tables),
      DOWNSHIFT_HOOK(vkGetDescriptorSetLayoutSupport, get_layout_support, keeps_tables),
      DOWNSHIFT_HOOK(vkGetDescriptorSetLayoutSupportKHR, get_layout_support, keeps_tables),
      DOWNSHIFT_HOOK(vkCreatePipelineLayout, create_pipeline_layout, keeps_tables),
      DOWNSHIFT_HOOK(vkDestroyPipelineLayout, forget_pipeline_layout, keeps_tables),
  };
  return hooks;
}

}  // namespace downshift::layer::formatless
