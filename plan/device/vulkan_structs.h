#pragma once

#include <vulkan/vulkan.h>

#include <vector>

#include "plan/registry/registry.h"

// Each struct's sType, and how to walk chains of structs.
namespace downshift::plan {

template <typename Struct>
struct StructureType;

#define DOWNSHIFT_VULKAN_STRUCT(Struct, type)      \
  template <>                                      \
  struct StructureType<Struct> {                   \
    static constexpr VkStructureType value = type; \
  };
#include "vulkan_structs.inc"
#undef DOWNSHIFT_VULKAN_STRUCT

template <typename Struct>
inline constexpr VkStructureType structure_type = StructureType<Struct>::value;

// The structs of a pNext chain, from `first` on.
std::vector<const VkBaseInStructure*> chain_from(const void* first);
std::vector<VkBaseOutStructure*> output_chain_from(void* first);

template <typename Struct>
const Struct* find_in_chain(const void* first) {
  const auto* node = static_cast<const VkBaseInStructure*>(first);
  while (node && node->sType != structure_type<Struct>) {
    node = node->pNext;
  }
  return reinterpret_cast<const Struct*>(node);
}

template <typename Struct>
Struct* find_in_output_chain(void* first) {
  return const_cast<Struct*>(find_in_chain<Struct>(first));
}

}  // namespace downshift::plan
