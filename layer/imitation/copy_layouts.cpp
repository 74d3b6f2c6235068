// The two lists of image layouts that host copies may use are the only properties of varying
// length.

#include <algorithm>

#include "layer/imitation/imitation.h"

namespace downshift::layer::imitation {
namespace {

using Layouts = std::vector<VkImageLayout>;

// One list of one struct in the application's chain, with the room that it had before the call.
struct Request {
  const Layouts* wanted;
  bool is_source;
  uint32_t* count;
  VkImageLayout* layouts;
  uint32_t room = *count;
};

void add_requests(auto* properties, const plan::CopyLayouts& wanted, std::vector<Request>& all) {
  if (properties && !wanted.source.empty()) {
    all.push_back(
        {&wanted.source, true, &properties->copySrcLayoutCount, properties->pCopySrcLayouts});
  }
  if (properties && !wanted.destination.empty()) {
    all.push_back(
        {&wanted.destination, false, &properties->copyDstLayoutCount, properties->pCopyDstLayouts});
  }
}

plan::CopyLayouts drivers_layouts(PFN_vkGetPhysicalDeviceProperties2 query,
                                  VkPhysicalDevice physical_device) {
  VkPhysicalDeviceHostImageCopyProperties lists = {
      plan::structure_type<VkPhysicalDeviceHostImageCopyProperties>};
  VkPhysicalDeviceProperties2 root = {plan::structure_type<VkPhysicalDeviceProperties2>, &lists};
  query(physical_device, &root);
  plan::CopyLayouts found = {Layouts(lists.copySrcLayoutCount), Layouts(lists.copyDstLayoutCount)};
  lists.pCopySrcLayouts = found.source.data();
  lists.pCopyDstLayouts = found.destination.data();
  query(physical_device, &root);
  return found;
}

void get_properties(Instance& instance, PFN_vkGetPhysicalDeviceProperties2 next,
                    VkPhysicalDevice physical_device, VkPhysicalDeviceProperties2* chain) {
  using plan::find_in_output_chain;
  const plan::DeviceDescription& presented = instance.plan_for(physical_device).presented;
  std::vector<Request> requests;
  if (presented.knows_struct(plan::structure_type<VkPhysicalDeviceHostImageCopyProperties>)) {
    add_requests(find_in_output_chain<VkPhysicalDeviceHostImageCopyProperties>(chain),
                 presented.copy_layouts, requests);
    add_requests(find_in_output_chain<VkPhysicalDeviceVulkan14Properties>(chain),
                 presented.copy_layouts, requests);
  }
  next(physical_device, chain);
  if (requests.empty()) {
    return;
  }
  const plan::CopyLayouts offered = drivers_layouts(next, physical_device);
  for (const Request& request : requests) {
    Layouts common = request.is_source ? offered.source : offered.destination;
    std::erase_if(common, [&](auto one) { return std::ranges::count(*request.wanted, one) == 0; });
    if (request.layouts) {
      common.resize(std::min<size_t>(common.size(), request.room));
      std::ranges::copy(common, request.layouts);
    }
    *request.count = static_cast<uint32_t>(common.size());
  }
}

}  // namespace

std::span<const Hook> copy_layout_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceProperties2, get_properties),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceProperties2KHR, get_properties),
  };
  return hooks;
}

}  // namespace downshift::layer::imitation
