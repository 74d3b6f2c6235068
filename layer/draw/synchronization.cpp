// Indirect arguments are now also read as vertex attributes, which the application did not
// synchronize. So every dependency that covers the one read is widened to cover the other.
//
// Waits for a semaphore need nothing: they hold up all later stages, and make all memory visible.

#include <algorithm>

#include "layer/core/scratch.h"
#include "layer/draw/hook.h"

namespace downshift::layer::draw {
namespace {

// These bits mean the same in the 32-bit flags and the 64-bit ones.
template <typename Stages>
Stages widen_stages(Stages stages) {
  const bool reads_arguments = (stages & VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT) != 0;
  return reads_arguments ? stages | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT : stages;
}

template <typename Flags>
Flags widen_access(Flags access, Flags widened_stages) {
  constexpr Flags with_vertex_input = VK_PIPELINE_STAGE_VERTEX_INPUT_BIT |
                                      VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT |
                                      VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const bool reads_arguments = (access & VK_ACCESS_INDIRECT_COMMAND_READ_BIT) != 0 &&
                               (widened_stages & with_vertex_input) != 0;
  return reads_arguments ? access | VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT : access;
}

// For any struct that has stages of its own.
template <typename Dependency>
void widen(Dependency& dependency) {
  dependency.srcStageMask = widen_stages(dependency.srcStageMask);
  dependency.dstStageMask = widen_stages(dependency.dstStageMask);
  dependency.dstAccessMask = widen_access(dependency.dstAccessMask, dependency.dstStageMask);
}

template <typename Item, typename Edit>
const Item* edited(const Item* items, uint32_t count, Scratch& scratch, const Edit& edit) {
  if (count == 0) {
    return items;
  }
  const std::span<Item> copies = scratch.copy(items, count);
  std::ranges::for_each(copies, edit);
  return copies.data();
}

template <typename Dependency>
const Dependency* widened(const Dependency* dependencies, uint32_t count, Scratch& scratch) {
  const auto is_affected = [](const Dependency& dependency) {
    return ((dependency.srcStageMask | dependency.dstStageMask) &
            VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT) != 0 ||
           (dependency.dstAccessMask & VK_ACCESS_INDIRECT_COMMAND_READ_BIT) != 0;
  };
  return std::any_of(dependencies, dependencies + count, is_affected)
             ? edited(dependencies, count, scratch, widen<Dependency>)
             : dependencies;
}

// For the older barriers, whose stages are arguments of the command.
template <typename Barrier>
const Barrier* widened(const Barrier* barriers, uint32_t count, VkPipelineStageFlags stages,
                       Scratch& scratch) {
  const auto access_of = [&](const Barrier& barrier) {
    return widen_access(barrier.dstAccessMask, widen_stages(stages));
  };
  const auto is_affected = [&](const Barrier& barrier) {
    return access_of(barrier) != barrier.dstAccessMask;
  };
  return std::any_of(barriers, barriers + count, is_affected)
             ? edited(barriers, count, scratch,
                      [&](Barrier& barrier) { barrier.dstAccessMask = access_of(barrier); })
             : barriers;
}

VkDependencyInfo widened(VkDependencyInfo info, Scratch& scratch) {
  info.pMemoryBarriers = widened(info.pMemoryBarriers, info.memoryBarrierCount, scratch);
  info.pBufferMemoryBarriers =
      widened(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount, scratch);
  // A barrier for an image still orders everything in its stages.
  info.pImageMemoryBarriers =
      widened(info.pImageMemoryBarriers, info.imageMemoryBarrierCount, scratch);
  return info;
}

void pipeline_barrier(Recording& recording, PFN_vkCmdPipelineBarrier next,
                      VkPipelineStageFlags source, VkPipelineStageFlags destination,
                      VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier* memory,
                      uint32_t buffer_count, const VkBufferMemoryBarrier* buffers,
                      uint32_t image_count, const VkImageMemoryBarrier* images) {
  Scratch scratch;
  next(recording.handle(), widen_stages(source), widen_stages(destination), flags, memory_count,
       widened(memory, memory_count, destination, scratch), buffer_count,
       widened(buffers, buffer_count, destination, scratch), image_count, images);
}

void pipeline_barrier2(Recording& recording, PFN_vkCmdPipelineBarrier2 next,
                       const VkDependencyInfo* info) {
  Scratch scratch;
  const VkDependencyInfo wider = widened(*info, scratch);
  next(recording.handle(), &wider);
}

void set_event(Recording& recording, PFN_vkCmdSetEvent next, VkEvent event,
               VkPipelineStageFlags stages) {
  next(recording.handle(), event, widen_stages(stages));
}

void set_event2(Recording& recording, PFN_vkCmdSetEvent2 next, VkEvent event,
                const VkDependencyInfo* info) {
  Scratch scratch;
  const VkDependencyInfo wider = widened(*info, scratch);
  next(recording.handle(), event, &wider);
}

void wait_events(Recording& recording, PFN_vkCmdWaitEvents next, uint32_t count,
                 const VkEvent* events, VkPipelineStageFlags source,
                 VkPipelineStageFlags destination, uint32_t memory_count,
                 const VkMemoryBarrier* memory, uint32_t buffer_count,
                 const VkBufferMemoryBarrier* buffers, uint32_t image_count,
                 const VkImageMemoryBarrier* images) {
  Scratch scratch;
  next(recording.handle(), count, events, widen_stages(source), widen_stages(destination),
       memory_count, widened(memory, memory_count, destination, scratch), buffer_count,
       widened(buffers, buffer_count, destination, scratch), image_count, images);
}

void wait_events2(Recording& recording, PFN_vkCmdWaitEvents2 next, uint32_t count,
                  const VkEvent* events, const VkDependencyInfo* infos) {
  Scratch scratch;
  next(recording.handle(), count, events,
       edited(infos, count, scratch,
              [&](VkDependencyInfo& info) { info = widened(info, scratch); }));
}

VkResult create_render_pass(Device& /*device*/, PFN_vkCreateRenderPass next, VkDevice handle,
                            const VkRenderPassCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkRenderPass* render_pass) {
  Scratch scratch;
  VkRenderPassCreateInfo wider = *info;
  wider.pDependencies = widened(info->pDependencies, info->dependencyCount, scratch);
  return next(handle, &wider, allocator, render_pass);
}

VkResult create_render_pass2(Device& /*device*/, PFN_vkCreateRenderPass2 next, VkDevice handle,
                             const VkRenderPassCreateInfo2* info,
                             const VkAllocationCallbacks* allocator, VkRenderPass* render_pass) {
  Scratch scratch;
  VkRenderPassCreateInfo2 wider = *info;
  wider.pDependencies = edited(info->pDependencies, info->dependencyCount, scratch,
                               [&](VkSubpassDependency2& dependency) {
                                 widen(dependency);
                                 if (plan::find_in_chain<VkMemoryBarrier2>(dependency.pNext)) {
                                   widen(scratch.edit<VkMemoryBarrier2>(dependency.pNext));
                                 }
                               });
  return next(handle, &wider, allocator, render_pass);
}

// The queue may have no vertex input stage to name, but every queue has ALL_COMMANDS.
VkResult submit2(Device& /*device*/, PFN_vkQueueSubmit2 next, VkQueue queue, uint32_t count,
                 const VkSubmitInfo2* submits, VkFence fence) {
  Scratch scratch;
  const auto widen_signal = [](VkSemaphoreSubmitInfo& signal) {
    if ((signal.stageMask & VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT) != 0) {
      signal.stageMask |= VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    }
  };
  const VkSubmitInfo2* wider = edited(submits, count, scratch, [&](VkSubmitInfo2& submit) {
    submit.pSignalSemaphoreInfos = edited(submit.pSignalSemaphoreInfos,
                                          submit.signalSemaphoreInfoCount, scratch, widen_signal);
  });
  return next(queue, count, wider, fence);
}

}  // namespace

std::span<const Hook> synchronization_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_COMMAND_HOOK(vkCmdPipelineBarrier, pipeline_barrier),
      DOWNSHIFT_COMMAND_HOOK(vkCmdPipelineBarrier2, pipeline_barrier2),
      DOWNSHIFT_COMMAND_HOOK(vkCmdPipelineBarrier2KHR, pipeline_barrier2),
      DOWNSHIFT_COMMAND_HOOK(vkCmdSetEvent, set_event),
      DOWNSHIFT_COMMAND_HOOK(vkCmdSetEvent2, set_event2),
      DOWNSHIFT_COMMAND_HOOK(vkCmdSetEvent2KHR, set_event2),
      DOWNSHIFT_COMMAND_HOOK(vkCmdWaitEvents, wait_events),
      DOWNSHIFT_COMMAND_HOOK(vkCmdWaitEvents2, wait_events2),
      DOWNSHIFT_COMMAND_HOOK(vkCmdWaitEvents2KHR, wait_events2),
      DOWNSHIFT_HOOK(vkCreateRenderPass, create_render_pass, is_emulating),
      DOWNSHIFT_HOOK(vkCreateRenderPass2, create_render_pass2, is_emulating),
      DOWNSHIFT_HOOK(vkCreateRenderPass2KHR, create_render_pass2, is_emulating),
      DOWNSHIFT_HOOK(vkQueueSubmit2, submit2, is_emulating),
      DOWNSHIFT_HOOK(vkQueueSubmit2KHR, submit2, is_emulating),
  };
  return hooks;
}

}  // namespace downshift::layer::draw
