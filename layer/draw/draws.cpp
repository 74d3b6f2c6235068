// Gives each draw its BaseVertex, BaseInstance and DrawIndex. These can change only between
// commands, so a multi-draw is split into single draws if the bound shader reads any of them.

#include <cstddef>

#include "layer/draw/hook.h"

namespace downshift::layer::draw {
namespace {

template <typename Element>
const Element& strided(const Element* first, uint32_t index, uint32_t stride) {
  return *reinterpret_cast<const Element*>(reinterpret_cast<const std::byte*>(first) +
                                           size_t{index} * stride);
}

void draw_direct(Recording& recording, PFN_vkCmdDraw next, uint32_t vertices, uint32_t instances,
                 uint32_t first_vertex, uint32_t first_instance) {
  recording.supply(WordPair{first_vertex, first_instance}, 0);
  next(recording.handle(), vertices, instances, first_vertex, first_instance);
}

void draw_indexed(Recording& recording, PFN_vkCmdDrawIndexed next, uint32_t indices,
                  uint32_t instances, uint32_t first_index, int32_t vertex_offset,
                  uint32_t first_instance) {
  recording.supply(WordPair{static_cast<uint32_t>(vertex_offset), first_instance}, 0);
  next(recording.handle(), indices, instances, first_index, vertex_offset, first_instance);
}

void draw_byte_count(Recording& recording, PFN_vkCmdDrawIndirectByteCountEXT next,
                     uint32_t instances, uint32_t first_instance, VkBuffer counter,
                     VkDeviceSize offset, uint32_t counter_offset, uint32_t stride) {
  recording.supply(WordPair{0, first_instance}, 0);
  next(recording.handle(), instances, first_instance, counter, offset, counter_offset, stride);
}

// Both kinds of indirect command end with the two bases, so the shader reads them where they are.
template <typename Command>
void draw_indirect(Recording& recording, PFN_vkCmdDrawIndirect next, VkBuffer buffer,
                   VkDeviceSize offset, uint32_t count, uint32_t stride) {
  if (!recording.needs_values()) {
    next(recording.handle(), buffer, offset, count, stride);
    return;
  }
  for (uint32_t index = 0; index < count; ++index, offset += stride) {
    recording.supply(BufferPosition{buffer, offset + sizeof(Command) - sizeof(WordPair)}, index);
    next(recording.handle(), buffer, offset, 1, sizeof(Command));
  }
}

// The feature is hidden, but Vulkan 1.2 hands out its commands all the same.
void draw_indirect_count(Recording& recording, PFN_vkCmdDrawIndirectCount next, VkBuffer buffer,
                         VkDeviceSize offset, VkBuffer counter, VkDeviceSize counter_offset,
                         uint32_t max_count, uint32_t stride) {
  if (recording.needs_values()) {
    throw Refusal(VK_ERROR_UNKNOWN,
                  "a draw takes its count from a buffer, which emulated draw_parameters cannot "
                  "serve; the application must check drawIndirectCount");
  }
  next(recording.handle(), buffer, offset, counter, counter_offset, max_count, stride);
}

void draw_multi(Recording& recording, PFN_vkCmdDrawMultiEXT next, uint32_t count,
                const VkMultiDrawInfoEXT* draws, uint32_t instances, uint32_t first_instance,
                uint32_t stride) {
  if (!recording.needs_values()) {
    next(recording.handle(), count, draws, instances, first_instance, stride);
    return;
  }
  for (uint32_t index = 0; index < count; ++index) {
    const VkMultiDrawInfoEXT& draw = strided(draws, index, stride);
    recording.supply(WordPair{draw.firstVertex, first_instance}, index);
    next(recording.handle(), 1, &draw, instances, first_instance, sizeof draw);
  }
}

void draw_multi_indexed(Recording& recording, PFN_vkCmdDrawMultiIndexedEXT next, uint32_t count,
                        const VkMultiDrawIndexedInfoEXT* draws, uint32_t instances,
                        uint32_t first_instance, uint32_t stride, const int32_t* shared_offset) {
  if (!recording.needs_values()) {
    next(recording.handle(), count, draws, instances, first_instance, stride, shared_offset);
    return;
  }
  for (uint32_t index = 0; index < count; ++index) {
    const VkMultiDrawIndexedInfoEXT& draw = strided(draws, index, stride);
    const int32_t vertex_offset = shared_offset ? *shared_offset : draw.vertexOffset;
    recording.supply(WordPair{static_cast<uint32_t>(vertex_offset), first_instance}, index);
    next(recording.handle(), 1, &draw, instances, first_instance, sizeof draw, shared_offset);
  }
}

}  // namespace

std::span<const Hook> draw_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_COMMAND_HOOK(vkCmdDraw, draw_direct),
      DOWNSHIFT_COMMAND_HOOK(vkCmdDrawIndexed, draw_indexed),
      DOWNSHIFT_COMMAND_HOOK(vkCmdDrawIndirect, draw_indirect<VkDrawIndirectCommand>),
      DOWNSHIFT_COMMAND_HOOK(vkCmdDrawIndexedIndirect, draw_indirect<VkDrawIndexedIndirectCommand>),
      DOWNSHIFT_COMMAND_HOOK(vkCmdDrawIndirectCount, draw_indirect_count),
      DOWNSHIFT_COMMAND_HOOK(vkCmdDrawIndexedIndirectCount, draw_indirect_count),
      DOWNSHIFT_COMMAND_HOOK(vkCmdDrawIndirectByteCountEXT, draw_byte_count),
      DOWNSHIFT_COMMAND_HOOK(vkCmdDrawMultiEXT, draw_multi),
      DOWNSHIFT_COMMAND_HOOK(vkCmdDrawMultiIndexedEXT, draw_multi_indexed),
  };
  return hooks;
}

}  // namespace downshift::layer::draw
