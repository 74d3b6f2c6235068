#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

// Just enough Vulkan to run a shader and read its results, for the samples, tests and benchmarks.
namespace downshift::runtime {

class VulkanError : public std::runtime_error {
 public:
  VulkanError(const std::string& action, VkResult result)
      : std::runtime_error("cannot " + action + ": VkResult " + std::to_string(result)),
        result_(result) {}

  VkResult result() const { return result_; }

 private:
  VkResult result_;
};

inline void check(VkResult result, const char* action) {
  if (result != VK_SUCCESS) {
    throw VulkanError(action, result);
  }
}

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, std::function<void(Handle)>>;

// Takes over a handle that `destroy(parent, handle, allocator)` ends.
template <typename Parent, typename Handle, typename Destroy>
Owned<Handle> own(Parent parent, Handle handle, Destroy destroy) {
  return Owned<Handle>(handle, [=](Handle owned) { destroy(parent, owned, nullptr); });
}

// Calls a vkCreate* function and pairs the result with its vkDestroy*.
template <typename Parent, typename Info, typename Handle, typename Destroy>
Owned<Handle> create(Parent parent, const Info& info,
                     VkResult (*make)(Parent, const Info*, const VkAllocationCallbacks*, Handle*),
                     Destroy destroy, const char* action) {
  Handle handle = VK_NULL_HANDLE;
  check(make(parent, &info, nullptr, &handle), action);
  return own(parent, handle, destroy);
}

// Asks `query(arguments..., &count, items)` for the count and then for the items.
template <typename Item, typename Query, typename... Arguments>
std::vector<Item> enumerate(Query query, Arguments... arguments) {
  uint32_t count = 0;
  check(query(arguments..., &count, nullptr), "count the items of a list");
  std::vector<Item> items(count);
  check(query(arguments..., &count, items.data()), "read a list");
  items.resize(count);
  return items;
}

template <typename Container>
uint32_t count_of(const Container& items) {
  return static_cast<uint32_t>(std::size(items));
}

}  // namespace downshift::runtime
