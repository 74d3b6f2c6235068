#include "layer/core/scratch.h"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>

#include "base/platform.h"
#include "plan/device/vulkan_structs.h"

namespace downshift::layer {
namespace {

// Several times the largest struct that Vulkan chains on a create-info.
constexpr size_t unknown_struct_bound = 4096;

// How every chained input struct begins.
struct Header {
  VkStructureType type;
  const void* next;
};

std::optional<size_t> size_of(VkStructureType type) {
  if (type == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO) {
    return sizeof(VkLayerDeviceCreateInfo);
  }
  const plan::StructInfo* info = plan::find_struct_info(type);
  return info ? std::optional<size_t>(info->size) : std::nullopt;
}

Header header_of(const void* node) {
  Header header{};
  std::memcpy(&header, node, sizeof header);
  return header;
}

}  // namespace

void* Scratch::writable(const void* node) {
  if (std::ranges::count(copied_nodes_, node) != 0) {
    return const_cast<void*>(node);
  }
  const std::optional<size_t> size = size_of(header_of(node).type);
  std::vector<std::byte>& bytes = keep(std::vector<std::byte>(size.value_or(unknown_struct_bound)));
  if (size) {
    std::memcpy(bytes.data(), node, *size);
  } else {
    // Dropping a struct that we do not know would break its extension, and relinking it in place
    // would write to the application's memory. So copy more than it can hold: whoever does know
    // it reads no further than its end.
    base::copy_readable_memory(node, bytes);
  }
  copied_nodes_.push_back(bytes.data());
  return bytes.data();
}

const void*& Scratch::link_to(const void*& chain, VkStructureType type) {
  const void** link = &chain;
  while (header_of(*link).type != type) {
    auto* copy = static_cast<Header*>(writable(*link));
    *link = copy;
    link = &copy->next;
  }
  return *link;
}

void* Scratch::edit(const void*& chain, VkStructureType type) {
  const void*& link = link_to(chain, type);
  void* copy = writable(link);
  link = copy;
  return copy;
}

void Scratch::unlink(const void*& chain, VkStructureType type) {
  const void*& link = link_to(chain, type);
  link = header_of(link).next;
}

}  // namespace downshift::layer
