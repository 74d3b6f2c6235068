#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "layer/core/dispatch.h"

namespace downshift::layer {

struct Device;

// A buffer of the layer's own, in host-coherent memory, that all the device's queues may use.
class MappedBuffer {
 public:
  struct Request {
    VkDeviceSize size;
    VkBufferUsageFlags usage;
    VkMemoryPropertyFlags preferred = 0;
    std::string_view purpose;  // For the message if it cannot be had.
  };

  // Throws Refusal, with one of the two results that every command may give for want of memory.
  MappedBuffer(const Device& device, const Request& request);
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;
  ~MappedBuffer();

  VkBuffer handle() const { return buffer_; }
  std::span<std::byte> bytes() const { return bytes_; }
  VkDeviceAddress address() const;  // If it has the usage for one.

 private:
  explicit MappedBuffer(const DeviceDispatch& next) : next_(next) {}

  VkResult create(const Device& device, const Request& request);
  VkResult allocate(const Device& device, const Request& request);

  const DeviceDispatch& next_;
  VkBuffer buffer_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  std::span<std::byte> bytes_;
};

}  // namespace downshift::layer
