// Gives each descriptor set its table, and keeps that up to date.

#include <algorithm>

#include "layer/formatless/tables.h"

namespace downshift::layer::formatless {
namespace {

VkResult create_pool(Device& device, PFN_vkCreateDescriptorPool next, VkDevice handle,
                     const VkDescriptorPoolCreateInfo* info, const VkAllocationCallbacks* allocator,
                     VkDescriptorPool* made) {
  std::vector sizes(info->pPoolSizes, info->pPoolSizes + info->poolSizeCount);
  if (std::ranges::any_of(sizes, may_be_storage_view, &VkDescriptorPoolSize::type)) {
    sizes.push_back({VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, std::max(info->maxSets, 1U)});
  }
  VkDescriptorPoolCreateInfo edited = *info;
  edited.poolSizeCount = static_cast<uint32_t>(sizes.size());
  edited.pPoolSizes = sizes.data();
  const VkResult result = next(handle, &edited, allocator, made);
  if (result == VK_SUCCESS) {
    remember(device, device.format_tables->pools, *made, {}, "vkDestroyDescriptorPool", allocator);
  }
  return result;
}

void forget_sets_of(Tables& tables, VkDescriptorPool pool) {
  if (std::set<VkDescriptorSet>* sets = tables.pools.find(pool)) {
    for (VkDescriptorSet set : std::exchange(*sets, {})) {
      tables.sets.take(set);
    }
  }
}

VkResult reset_pool(Device& device, PFN_vkResetDescriptorPool next, VkDevice handle,
                    VkDescriptorPool pool, VkDescriptorPoolResetFlags flags) {
  forget_sets_of(*device.format_tables, pool);
  return next(handle, pool, flags);
}

void destroy_pool(Device& device, PFN_vkDestroyDescriptorPool next, VkDevice handle,
                  VkDescriptorPool pool, const VkAllocationCallbacks* allocator) {
  forget_sets_of(*device.format_tables, pool);
  forget<&Tables::pools>(device, next, handle, pool, allocator);
}

std::unique_ptr<const SetTable> table_for(Tables& tables, VkDescriptorSetLayout layout) {
  const SharedShape* shape = tables.set_layouts.find(layout);
  if (!shape || (*shape)->obstacle) {
    return nullptr;
  }
  auto table = std::make_unique<const SetTable>(*shape, tables.memory.allocate((*shape)->words));
  std::ranges::copy((*shape)->starts, table->range->words.begin());
  return table;
}

// The tables come first, since sets cannot always be given back if there is no memory for them.
VkResult allocate_sets(Device& device, PFN_vkAllocateDescriptorSets next, VkDevice handle,
                       const VkDescriptorSetAllocateInfo* info, VkDescriptorSet* sets) {
  Tables& tables = *device.format_tables;
  const UndoOnThrow undo([&] { std::fill_n(sets, info->descriptorSetCount, VkDescriptorSet{}); });
  std::vector<std::unique_ptr<const SetTable>> made;
  for (VkDescriptorSetLayout layout : std::span(info->pSetLayouts, info->descriptorSetCount)) {
    made.push_back(table_for(tables, layout));
  }
  const VkResult result = next(handle, info, sets);
  for (size_t i = 0; result == VK_SUCCESS && i < made.size(); ++i) {
    if (made[i]) {
      const VkWriteDescriptorSet write = table_write(sets[i], made[i]->range->descriptor);
      tables.update_sets(handle, 1, &write, 0, nullptr);
      tables.pools.find(info->descriptorPool)->insert(sets[i]);
      tables.sets.insert(sets[i], std::move(made[i]));
    }
  }
  return result;
}

VkResult free_sets(Device& device, PFN_vkFreeDescriptorSets next, VkDevice handle,
                   VkDescriptorPool pool, uint32_t count, const VkDescriptorSet* sets) {
  Tables& tables = *device.format_tables;
  for (VkDescriptorSet set : std::span(sets, count)) {
    if (tables.sets.take(set)) {
      tables.pools.find(pool)->erase(set);
    }
  }
  return next(handle, pool, count, sets);
}

void note_copy(const Tables& tables, const VkCopyDescriptorSet& copy) {
  const SetTable* from = tables.sets.find(copy.srcSet);
  const SetTable* to = tables.sets.find(copy.dstSet);
  if (!from || !to) {
    return;
  }
  const Table source =
      codes_from(*from->shape, from->range->words, copy.srcBinding, copy.srcArrayElement);
  const Table target =
      codes_from(*to->shape, to->range->words, copy.dstBinding, copy.dstArrayElement);
  std::copy_n(source.begin(),
              std::min<size_t>({copy.descriptorCount, source.size(), target.size()}),
              target.begin());
}

void watch_update(Device& device, PFN_vkUpdateDescriptorSets next, VkDevice handle,
                  uint32_t write_count, const VkWriteDescriptorSet* writes, uint32_t copy_count,
                  const VkCopyDescriptorSet* copies) {
  const Tables& tables = *device.format_tables;
  for (const VkWriteDescriptorSet& write : std::span(writes, write_count)) {
    if (const SetTable* table =
            is_storage_view(write.descriptorType) ? tables.sets.find(write.dstSet) : nullptr) {
      note_write(tables, write, *table->shape, table->range->words);
    }
  }
  for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count)) {
    note_copy(tables, copy);
  }
  next(handle, write_count, writes, copy_count, copies);
}

VkResult create_template(Device& device, PFN_vkCreateDescriptorUpdateTemplate next, VkDevice handle,
                         const VkDescriptorUpdateTemplateCreateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDescriptorUpdateTemplate* made) {
  UpdateTemplate kept{.bind_point = info->pipelineBindPoint};
  std::ranges::copy_if(std::span(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount),
                       std::back_inserter(kept.entries), is_storage_view,
                       &VkDescriptorUpdateTemplateEntry::descriptorType);
  const VkResult result = next(handle, info, allocator, made);
  if (result == VK_SUCCESS) {
    remember(device, device.format_tables->templates, *made, std::move(kept),
             "vkDestroyDescriptorUpdateTemplate", allocator);
  }
  return result;
}

void watch_template(Device& device, PFN_vkUpdateDescriptorSetWithTemplate next, VkDevice handle,
                    VkDescriptorSet set, VkDescriptorUpdateTemplate which, const void* data) {
  const Tables& tables = *device.format_tables;
  if (const SetTable* table = tables.sets.find(set)) {
    note_template(tables, which, data, *table->shape, table->range->words);
  }
  next(handle, set, which, data);
}

}  // namespace

std::span<const Hook> set_hooks() {
  constexpr auto forget_template = forget<&Tables::templates, VkDescriptorUpdateTemplate>;
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateDescriptorPool, create_pool, keeps_tables),
      DOWNSHIFT_HOOK(vkResetDescriptorPool, reset_pool, keeps_tables),
      DOWNSHIFT_HOOK(vkDestroyDescriptorPool, destroy_pool, keeps_tables),
      DOWNSHIFT_HOOK(vkAllocateDescriptorSets, allocate_sets, keeps_tables),
      DOWNSHIFT_HOOK(vkFreeDescriptorSets, free_sets, keeps_tables),
      DOWNSHIFT_HOOK(vkUpdateDescriptorSets, watch_update, keeps_tables),
      DOWNSHIFT_HOOK(vkCreateDescriptorUpdateTemplate, create_template, keeps_tables),
      DOWNSHIFT_HOOK(vkCreateDescriptorUpdateTemplateKHR, create_template, keeps_tables),
      DOWNSHIFT_HOOK(vkDestroyDescriptorUpdateTemplate, forget_template, keeps_tables),
      DOWNSHIFT_HOOK(vkDestroyDescriptorUpdateTemplateKHR, forget_template, keeps_tables),
      DOWNSHIFT_HOOK(vkUpdateDescriptorSetWithTemplate, watch_template, keeps_tables),
      DOWNSHIFT_HOOK(vkUpdateDescriptorSetWithTemplateKHR, watch_template, keeps_tables),
  };
  return hooks;
}

}  // namespace downshift::layer::formatless
