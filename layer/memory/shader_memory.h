#pragma once

#include <array>
#include <list>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "layer/memory/mapped_buffer.h"
#include "passes/ir/memory_block.h"

namespace downshift::layer {

// Allocates the blocks that lowered shaders reach by address. None is freed before the device,
// since a shader's code outlives its module in pipelines, libraries, caches and binaries.
class ShaderMemory {
 public:
  struct Allocation {
    VkDeviceAddress address = 0;
    std::span<std::byte> bytes;
  };

  explicit ShaderMemory(const Device& device) : device_(device) {}

  // Writes the blocks' addresses into `words`, and returns the blocks in the same order. The same
  // code, lowered from the same original, gets the same ones each time. Throws Refusal.
  std::vector<Allocation> bind(std::span<const ir::MemoryBlock> blocks,
                               std::span<const uint32_t> original, std::span<uint32_t> words);

 private:
  // The hash of the code that owns it, or none; its name; its size.
  using Key = std::tuple<std::array<uint8_t, 16>, std::string, uint64_t>;

  Allocation allocate(const ir::MemoryBlock& block);
  Allocation add_buffer(const ir::MemoryBlock& block, VkDeviceSize size);

  const Device& device_;
  std::mutex mutex_;
  std::list<MappedBuffer> buffers_;
  // The unused end of the newest shared buffer, in each kind of memory.
  Allocation rest_for_host_;
  Allocation rest_for_device_;
  std::map<Key, Allocation> allocations_;
};

}  // namespace downshift::layer
