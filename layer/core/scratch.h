#pragma once

#include <vulkan/vulkan.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "plan/device/vulkan_structs.h"

namespace downshift::layer {

// Owns the edited copies of one command's arguments. The application's own are never written to:
// they may be read-only, or in use on another thread.
class Scratch {
 public:
  template <typename Value>
  Value& keep(Value value) {
    auto owner = std::make_shared<Value>(std::move(value));
    kept_.push_back(owner);
    return *owner;
  }

  template <typename Value>
  std::span<Value> copy(const Value* values, size_t count) {
    return keep(std::vector<Value>(values, values + count));
  }

  // Makes the first struct of `type` in a chain writable, by copying it and all before it. The
  // rest of the chain stays shared. The struct must be there.
  void* edit(const void*& chain, VkStructureType type);
  template <typename Struct>
  Struct& edit(const void*& chain) {
    return *static_cast<Struct*>(edit(chain, plan::structure_type<Struct>));
  }
  // The same, but leaves the struct out.
  void unlink(const void*& chain, VkStructureType type);

 private:
  void* writable(const void* node);
  // The link that points at the struct, once all before it are writable.
  const void*& link_to(const void*& chain, VkStructureType type);

  std::vector<std::shared_ptr<void>> kept_;
  std::vector<const void*> copied_nodes_;
};

}  // namespace downshift::layer
