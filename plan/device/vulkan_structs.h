#pragma once

#include <vulkan/vulkan.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

// What the Vulkan registry says about structs, and how to walk chains of them.
namespace downshift::plan {

template <typename Struct>
struct StructureType;

#define DOWNSHIFT_VULKAN_STRUCT(Struct, type, ...) \
  template <>                                      \
  struct StructureType<Struct> {                   \
    static constexpr VkStructureType value = type; \
  };
#include "vulkan_structs.inc"
#undef DOWNSHIFT_VULKAN_STRUCT

template <typename Struct>
inline constexpr VkStructureType structure_type = StructureType<Struct>::value;

// Which physical-device query fills a struct in.
enum class StructRole { features, properties, other };

struct StructInfo {
  VkStructureType type;
  uint32_t size;
  StructRole role;
  uint32_t core_version;                       // Zero if only extensions have it.
  std::array<std::string_view, 3> extensions;  // Padded with empty names.
};

// Null for a struct that is newer than the headers, or private to another layer.
const StructInfo* find_struct_info(VkStructureType type);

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
