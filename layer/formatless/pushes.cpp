// Pushed descriptors are part of the commands, so each push is followed by that of a table which
// never changes. A push may leave descriptors as they were, so the last table is remembered.

#include <algorithm>

#include "layer/formatless/tables.h"

namespace downshift::layer::formatless {
namespace {

struct PushedSet {
  VkCommandBuffer commands;
  VkPipelineBindPoint bind_point;
  VkPipelineLayout layout;
  uint32_t set;
};

template <typename Note>
void push_table(Tables& tables, const PushedSet& where, const Note& note) {
  const std::vector<SharedShape>* shapes = tables.pipeline_layouts.find(where.layout);
  const TableShape* shape = shapes ? shapes->at(where.set).get() : nullptr;
  if (!shape || shape->obstacle) {
    return;
  }
  PushedTables* so_far = tables.pushed.find(where.commands);
  if (!so_far) {
    so_far = &tables.pushed.insert(where.commands, std::make_unique<PushedTables>());
  }
  // What another layout has left here stands for undefined descriptors.
  std::vector<uint32_t>& table = (*so_far)[{where.bind_point, where.set}];
  table.resize(shape->words);
  std::ranges::copy(shape->starts, table.begin());
  note(*shape, table);

  const VkDescriptorBufferInfo buffer = tables.memory.intern(table);
  const VkWriteDescriptorSet write = table_write(VK_NULL_HANDLE, buffer);
  tables.push_set(where.commands, where.bind_point, where.layout, where.set, 1, &write);
}

void follow_writes(Tables& tables, const PushedSet& where,
                   std::span<const VkWriteDescriptorSet> writes) {
  push_table(tables, where, [&](const TableShape& shape, Table table) {
    for (const VkWriteDescriptorSet& write : writes) {
      note_write(tables, write, shape, table);
    }
  });
}

void follow_template(Tables& tables, VkCommandBuffer commands,
                     const VkPushDescriptorSetWithTemplateInfo& info) {
  const VkPipelineBindPoint bind_point =
      tables.templates.find(info.descriptorUpdateTemplate)->bind_point;
  push_table(tables, {commands, bind_point, info.layout, info.set},
             [&](const TableShape& shape, Table table) {
               note_template(tables, info.descriptorUpdateTemplate, info.pData, shape, table);
             });
}

void watch_push(Device& device, PFN_vkCmdPushDescriptorSet next, VkCommandBuffer commands,
                VkPipelineBindPoint bind_point, VkPipelineLayout layout, uint32_t set,
                uint32_t count, const VkWriteDescriptorSet* writes) {
  next(commands, bind_point, layout, set, count, writes);
  follow_writes(*device.format_tables, {commands, bind_point, layout, set}, {writes, count});
}

void watch_push2(Device& device, PFN_vkCmdPushDescriptorSet2 next, VkCommandBuffer commands,
                 const VkPushDescriptorSetInfo* info) {
  constexpr auto stages_by_bind_point =
      std::to_array<std::pair<VkPipelineBindPoint, VkShaderStageFlags>>({
          {VK_PIPELINE_BIND_POINT_COMPUTE, VK_SHADER_STAGE_COMPUTE_BIT},
          {VK_PIPELINE_BIND_POINT_GRAPHICS, VK_SHADER_STAGE_ALL_GRAPHICS |
                                                VK_SHADER_STAGE_TASK_BIT_EXT |
                                                VK_SHADER_STAGE_MESH_BIT_EXT},
          {VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
           VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
               VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
               VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR},
      });
  next(commands, info);
  for (const auto& [bind_point, stages] : stages_by_bind_point) {
    if ((info->stageFlags & stages) != 0) {
      follow_writes(*device.format_tables, {commands, bind_point, info->layout, info->set},
                    {info->pDescriptorWrites, info->descriptorWriteCount});
    }
  }
}

void watch_template_push(Device& device, PFN_vkCmdPushDescriptorSetWithTemplate next,
                         VkCommandBuffer commands, VkDescriptorUpdateTemplate which,
                         VkPipelineLayout layout, uint32_t set, const void* data) {
  next(commands, which, layout, set, data);
  follow_template(*device.format_tables, commands,
                  {.descriptorUpdateTemplate = which, .layout = layout, .set = set, .pData = data});
}

void watch_template_push2(Device& device, PFN_vkCmdPushDescriptorSetWithTemplate2 next,
                          VkCommandBuffer commands,
                          const VkPushDescriptorSetWithTemplateInfo* info) {
  next(commands, info);
  follow_template(*device.format_tables, commands, *info);
}

VkResult forget_pushes(Device& device, PFN_vkEndCommandBuffer next, VkCommandBuffer commands) {
  device.format_tables->pushed.take(commands);
  return next(commands);
}

bool pushes_tables(const Device& device) {
  return keeps_tables(device) && device.format_tables->push_set != nullptr;
}

}  // namespace

std::span<const Hook> push_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSet, watch_push, pushes_tables),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetKHR, watch_push, pushes_tables),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSet2, watch_push2, pushes_tables),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSet2KHR, watch_push2, pushes_tables),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetWithTemplate, watch_template_push, pushes_tables),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetWithTemplateKHR, watch_template_push, pushes_tables),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetWithTemplate2, watch_template_push2, pushes_tables),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetWithTemplate2KHR, watch_template_push2, pushes_tables),
      DOWNSHIFT_HOOK(vkEndCommandBuffer, forget_pushes, pushes_tables),
  };
  return hooks;
}

}  // namespace downshift::layer::formatless
