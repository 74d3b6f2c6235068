#include "plan/device/vulkan_structs.h"

namespace downshift::plan {
namespace {

template <typename Node>
std::vector<Node*> follow(Node* first) {
  std::vector<Node*> nodes;
  for (Node* node = first; node; node = node->pNext) {
    nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

std::vector<const VkBaseInStructure*> chain_from(const void* first) {
  return follow(static_cast<const VkBaseInStructure*>(first));
}

std::vector<VkBaseOutStructure*> output_chain_from(void* first) {
  return follow(static_cast<VkBaseOutStructure*>(first));
}

}  // namespace downshift::plan
