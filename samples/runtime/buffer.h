#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "samples/runtime/device.h"

namespace downshift::runtime {

// Memory that the host can read and write, and that commands can use in any role.
class Buffer {
 public:
  // Filled with zeros. `only_usage` narrows its roles.
  Buffer(const Device& device, size_t size_in_bytes,
         std::optional<VkBufferUsageFlags> only_usage = std::nullopt);

  template <typename T>
  Buffer(const Device& device, const std::vector<T>& contents,
         std::optional<VkBufferUsageFlags> only_usage = std::nullopt)
      : Buffer(device, contents.size() * sizeof(T), only_usage) {
    std::memcpy(bytes_.data(), contents.data(), bytes_.size());
  }

  VkBuffer handle() const { return buffer_.get(); }
  std::span<std::byte> bytes() const { return bytes_; }

  template <typename T = uint32_t>
  std::vector<T> read() const {
    std::vector<T> contents(bytes_.size() / sizeof(T));
    std::memcpy(contents.data(), bytes_.data(), contents.size() * sizeof(T));
    return contents;
  }

 private:
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  std::span<std::byte> bytes_;
};

}  // namespace downshift::runtime
