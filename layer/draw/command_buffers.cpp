// Keeps a Recording for as long as each command buffer lives.

#include <algorithm>
#include <atomic>

#include "layer/draw/hook.h"

namespace downshift::layer::draw {
namespace {

// A thread mostly records one command buffer at a time, so remembering it spares each command two
// locks that all threads would share. Drivers reuse handles, hence the generation.
struct Found {
  VkCommandBuffer handle = VK_NULL_HANDLE;
  uint64_t generation = 0;
  Recording* recording = nullptr;
};

constinit thread_local Found last_found;
constinit std::atomic<uint64_t> generation;

using Pool = std::unordered_set<VkCommandBuffer>;

Pool* find_pool(const Device& device, VkCommandPool pool) {
  return device.draws->pools.find(pool);
}

template <typename Handles>
void end_recordings(Emulation& emulation, const Handles& handles) {
  for (VkCommandBuffer handle : handles) {
    emulation.recordings.take(handle);
  }
  forget_found_recordings();
}

VkResult create_pool(Device& device, PFN_vkCreateCommandPool next, VkDevice handle,
                     const VkCommandPoolCreateInfo* info, const VkAllocationCallbacks* allocator,
                     VkCommandPool* pool) {
  const VkResult result = next(handle, info, allocator, pool);
  if (result == VK_SUCCESS &&
      std::ranges::count(device.draws->graphics_families, info->queueFamilyIndex) != 0) {
    UndoOnThrow undo([&] { device.next.vkDestroyCommandPool(handle, *pool, allocator); });
    device.draws->pools.insert(*pool, std::make_unique<Pool>());
  }
  return result;
}

void destroy_pool(Device& device, PFN_vkDestroyCommandPool next, VkDevice handle,
                  VkCommandPool pool, const VkAllocationCallbacks* allocator) {
  if (find_pool(device, pool)) {
    end_recordings(*device.draws, *device.draws->pools.take(pool));
  }
  next(handle, pool, allocator);
}

void free_buffers(Device& device, PFN_vkFreeCommandBuffers next, VkDevice handle,
                  VkCommandPool pool, uint32_t count, const VkCommandBuffer* buffers) {
  if (Pool* members = find_pool(device, pool)) {
    end_recordings(*device.draws, std::span(buffers, count));
    for (VkCommandBuffer buffer : std::span(buffers, count)) {
      members->erase(buffer);
    }
  }
  next(handle, pool, count, buffers);
}

VkResult allocate_buffers(Device& device, PFN_vkAllocateCommandBuffers next, VkDevice handle,
                          const VkCommandBufferAllocateInfo* info, VkCommandBuffer* buffers) {
  const VkResult result = next(handle, info, buffers);
  Pool* members = find_pool(device, info->commandPool);
  if (result != VK_SUCCESS || !members) {
    return result;
  }
  const uint32_t count = info->commandBufferCount;
  UndoOnThrow undo([&] {
    free_buffers(device, device.next.vkFreeCommandBuffers, handle, info->commandPool, count,
                 buffers);
    std::fill_n(buffers, count, VkCommandBuffer{});
  });
  for (VkCommandBuffer buffer : std::span(buffers, count)) {
    members->insert(buffer);
    device.draws->recordings.insert(buffer, std::make_unique<Recording>(*device.draws, buffer));
  }
  return result;
}

// Resetting needs no hook: nothing can be recorded or submitted until this has been called again.
VkResult begin_buffer(Device& /*device*/, PFN_vkBeginCommandBuffer next, VkCommandBuffer handle,
                      const VkCommandBufferBeginInfo* info) {
  if (Recording* recording = find_recording(handle)) {
    recording->begin();
  }
  return next(handle, info);
}

VkResult end_buffer(Device& /*device*/, PFN_vkEndCommandBuffer next, VkCommandBuffer handle) {
  const VkResult result = next(handle);
  const Recording* recording = find_recording(handle);
  return result == VK_SUCCESS && recording ? recording->failure : result;
}

}  // namespace

Recording* find_recording(VkCommandBuffer handle) {
  // Relaxed is enough: the application synchronizes when it moves a command buffer between threads.
  const uint64_t now = generation.load(std::memory_order_relaxed);
  Found& found = last_found;
  if (found.handle == handle && found.generation == now) {
    return found.recording;
  }
  const Device& device = device_of(handle);
  Recording* recording = device.draws ? device.draws->recordings.find(handle) : nullptr;
  if (recording) {
    found = {handle, now, recording};
  }
  return recording;
}

void forget_found_recordings() {
  generation.fetch_add(1, std::memory_order_relaxed);
}

std::span<const Hook> command_buffer_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateCommandPool, create_pool, is_emulating),
      DOWNSHIFT_HOOK(vkDestroyCommandPool, destroy_pool, is_emulating),
      DOWNSHIFT_HOOK(vkAllocateCommandBuffers, allocate_buffers, is_emulating),
      DOWNSHIFT_HOOK(vkFreeCommandBuffers, free_buffers, is_emulating),
      DOWNSHIFT_HOOK(vkBeginCommandBuffer, begin_buffer, is_emulating),
      DOWNSHIFT_HOOK(vkEndCommandBuffer, end_buffer, is_emulating),
  };
  return hooks;
}

}  // namespace downshift::layer::draw
