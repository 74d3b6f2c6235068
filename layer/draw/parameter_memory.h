#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <span>
#include <vector>

#include "layer/memory/mapped_buffer.h"

namespace downshift::layer::draw {

// The contents of one of the two vertex attributes that carry draw parameters.
struct WordPair {
  uint32_t x = 0;
  uint32_t y = 0;

  bool operator==(const WordPair&) const = default;
};

struct BufferPosition {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize offset = 0;
};

// A part of a mapped vertex buffer.
struct Page {
  BufferPosition start;
  std::span<WordPair> pairs;
};

// The device's memory for the values that are known while commands are recorded. It is lent in
// small pages, since an application may have more command buffers than a driver has allocations.
class ParameterMemory {
 public:
  explicit ParameterMemory(const Device& device) : device_(device) {}

  Page take();  // Throws Refusal.
  void give_back(std::span<const Page> pages) noexcept;

 private:
  void add_block();

  const Device& device_;
  std::mutex mutex_;
  std::list<MappedBuffer> blocks_;
  std::vector<Page> free_pages_;  // Has room for every page.
};

// The pages of one command buffer.
class ParameterWriter {
 public:
  explicit ParameterWriter(ParameterMemory& memory) : memory_(memory) {}
  ParameterWriter(const ParameterWriter&) = delete;
  ParameterWriter& operator=(const ParameterWriter&) = delete;
  ~ParameterWriter() { clear(); }

  // The memory is coherent, so submitting the command buffer makes the value visible.
  BufferPosition write(WordPair value) {
    if (rest_.pairs.empty()) {
      turn_page();
    }
    const BufferPosition position = rest_.start;
    rest_.pairs.front() = value;
    rest_ = {{position.buffer, position.offset + sizeof value}, rest_.pairs.subspan(1)};
    return position;
  }

  // Call it only when the command buffer is no longer pending.
  void clear() noexcept;

 private:
  void turn_page();

  ParameterMemory& memory_;
  std::vector<Page> pages_;
  Page rest_;  // Of the last page.
};

}  // namespace downshift::layer::draw
