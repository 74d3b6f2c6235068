#include "layer/memory/shader_memory.h"

#include <algorithm>

#include "base/hash.h"

namespace downshift::layer {
namespace {

// Small blocks share buffers, since a driver may allow only 4,096 allocations.
constexpr VkDeviceSize shared_buffer_size = 1 << 20;

VkDeviceSize aligned_for_block(VkDeviceSize bytes) {
  constexpr VkDeviceSize alignment = ir::MemoryBlock::alignment;
  return (bytes + alignment - 1) / alignment * alignment;
}

ShaderMemory::Allocation take_front(ShaderMemory::Allocation& from, VkDeviceSize size) {
  const ShaderMemory::Allocation taken = {from.address, from.bytes.first(size)};
  from = {from.address + size, from.bytes.subspan(size)};
  return taken;
}

}  // namespace

std::vector<ShaderMemory::Allocation> ShaderMemory::bind(std::span<const ir::MemoryBlock> blocks,
                                                         std::span<const uint32_t> original,
                                                         std::span<uint32_t> words) {
  const base::Fingerprint code =
      base::Fingerprint::of(std::as_bytes(original)).extended(std::as_bytes(words));
  std::vector<Allocation> bound;
  std::vector<uint64_t> addresses;
  const std::scoped_lock lock(mutex_);
  for (const ir::MemoryBlock& block : blocks) {
    const bool is_own = block.owner == ir::MemoryBlock::Owner::shader;
    const Key key = {(is_own ? code : base::Fingerprint{}).bytes, block.name, block.bytes};
    if (!allocations_.contains(key)) {
      allocations_.emplace(key, allocate(block));
    }
    addresses.push_back(bound.emplace_back(allocations_.at(key)).address);
  }
  ir::set_addresses(words, addresses);
  return bound;
}

ShaderMemory::Allocation ShaderMemory::allocate(const ir::MemoryBlock& block) {
  const VkDeviceSize size = aligned_for_block(block.bytes);
  if (size > shared_buffer_size / 4) {
    Allocation own = add_buffer(block, size);
    return take_front(own, size);
  }
  Allocation& rest = block.is_read_by_host ? rest_for_host_ : rest_for_device_;
  if (rest.bytes.size() < size) {
    rest = add_buffer(block, shared_buffer_size);
  }
  return take_front(rest, size);
}

// The host zeroes it, which needs no queue. The next submission makes that visible to the device.
ShaderMemory::Allocation ShaderMemory::add_buffer(const ir::MemoryBlock& block, VkDeviceSize size) {
  const std::string purpose = "its " + block.name;
  const MappedBuffer& buffer = buffers_.emplace_back(
      device_,
      MappedBuffer::Request{
          .size = size + ir::MemoryBlock::alignment,
          .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
          .preferred = block.is_read_by_host ? VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                             : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
          .purpose = purpose});
  std::fill_n(reinterpret_cast<unsigned char*>(buffer.bytes().data()), buffer.bytes().size(),
              static_cast<unsigned char>(0));
  Allocation whole = {buffer.address(), buffer.bytes()};
  take_front(whole, aligned_for_block(whole.address) - whole.address);
  return whole;
}

}  // namespace downshift::layer
