#include "plan/device/vulkan_structs.h"

#include <algorithm>

namespace downshift::plan {
namespace {

constexpr auto struct_infos = std::to_array<StructInfo>({
#define DOWNSHIFT_VULKAN_STRUCT(Struct, type, role, core_version, ...) \
  {type, sizeof(Struct), StructRole::role, core_version, {__VA_ARGS__}},
#include "vulkan_structs.inc"
#undef DOWNSHIFT_VULKAN_STRUCT
});

template <typename Node>
std::vector<Node*> follow(Node* first) {
  std::vector<Node*> nodes;
  for (Node* node = first; node; node = node->pNext) {
    nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

const StructInfo* find_struct_info(VkStructureType type) {
  const auto* found = std::ranges::find(struct_infos, type, &StructInfo::type);
  return found == struct_infos.end() ? nullptr : found;
}

std::vector<const VkBaseInStructure*> chain_from(const void* first) {
  return follow(static_cast<const VkBaseInStructure*>(first));
}

std::vector<VkBaseOutStructure*> output_chain_from(void* first) {
  return follow(static_cast<VkBaseOutStructure*>(first));
}

}  // namespace downshift::plan
