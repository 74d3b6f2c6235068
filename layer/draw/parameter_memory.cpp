#include "layer/draw/parameter_memory.h"

#include <string>
#include <utility>

#include "layer/core/hook.h"

namespace downshift::layer::draw {
namespace {

constexpr size_t pairs_per_page = 512;
constexpr size_t pages_per_block = 256;
constexpr size_t page_size = pairs_per_page * sizeof(WordPair);

void check(VkResult result) {
  if (result != VK_SUCCESS) {
    // The application hears of it from vkEndCommandBuffer, which has only these two to give.
    throw Refusal(result == VK_ERROR_OUT_OF_HOST_MEMORY ? result : VK_ERROR_OUT_OF_DEVICE_MEMORY,
                  "the driver has no memory for emulated draw parameters (VkResult " +
                      std::to_string(result) + ")");
  }
}

}  // namespace

ParameterMemory::ParameterMemory(const DeviceDispatch& next,
                                 const VkPhysicalDeviceMemoryProperties& properties,
                                 std::vector<uint32_t> queue_families)
    : next_(next), properties_(properties), queue_families_(std::move(queue_families)) {}

ParameterMemory::~ParameterMemory() {
  for (const Block& block : blocks_) {
    destroy(block);
  }
}

Page ParameterMemory::take() {
  const std::scoped_lock lock(mutex_);
  if (free_pages_.empty()) {
    add_block();
  }
  const Page page = free_pages_.back();
  free_pages_.pop_back();
  return page;
}

void ParameterMemory::give_back(std::span<const Page> pages) noexcept {
  const std::scoped_lock lock(mutex_);
  free_pages_.insert(free_pages_.end(), pages.begin(), pages.end());
}

void ParameterMemory::add_block() {
  Block block;
  UndoOnThrow undo([&] { destroy(block); });

  const VkBufferCreateInfo buffer_info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = pages_per_block * page_size,
      .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
      .sharingMode =
          queue_families_.size() > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
      .queueFamilyIndexCount = static_cast<uint32_t>(queue_families_.size()),
      .pQueueFamilyIndices = queue_families_.data()};
  VkBuffer buffer = VK_NULL_HANDLE;
  check(next_.vkCreateBuffer(next_.handle, &buffer_info, nullptr, &buffer));
  block.buffer = buffer;

  VkMemoryRequirements requirements{};
  next_.vkGetBufferMemoryRequirements(next_.handle, buffer, &requirements);
  const VkMemoryAllocateInfo memory_info{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .allocationSize = requirements.size,
      .memoryTypeIndex = coherent_type_among(requirements.memoryTypeBits)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  check(next_.vkAllocateMemory(next_.handle, &memory_info, nullptr, &memory));
  block.memory = memory;

  void* mapped = nullptr;
  check(next_.vkBindBufferMemory(next_.handle, buffer, memory, 0));
  check(next_.vkMapMemory(next_.handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped));

  free_pages_.reserve((blocks_.size() + 1) * pages_per_block);
  blocks_.push_back(block);
  for (size_t page = 0; page < pages_per_block; ++page) {
    free_pages_.push_back(
        {{buffer, page * page_size},
         {static_cast<WordPair*>(mapped) + page * pairs_per_page, pairs_per_page}});
  }
}

// Vulkan promises one for every buffer that is not sparse.
uint32_t ParameterMemory::coherent_type_among(uint32_t type_bits) const {
  constexpr VkMemoryPropertyFlags wanted =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  for (uint32_t type = 0; type < properties_.memoryTypeCount; ++type) {
    if ((type_bits >> type & 1) != 0 &&
        (properties_.memoryTypes[type].propertyFlags & wanted) == wanted) {
      return type;
    }
  }
  throw Refusal(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                "the driver has no host-coherent memory for emulated draw parameters");
}

void ParameterMemory::destroy(const Block& block) const {
  next_.vkDestroyBuffer(next_.handle, block.buffer, nullptr);
  next_.vkFreeMemory(next_.handle, block.memory, nullptr);
}

void ParameterWriter::clear() noexcept {
  if (!pages_.empty()) {
    memory_.give_back(pages_);
  }
  pages_.clear();
  rest_ = {};
}

void ParameterWriter::turn_page() {
  const Page page = memory_.take();
  UndoOnThrow undo([&] { memory_.give_back({&page, 1}); });
  rest_ = pages_.emplace_back(page);
}

}  // namespace downshift::layer::draw
