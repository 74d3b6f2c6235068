// A pipeline cache starts with the ids of its device. Applications compare them with the presented
// ones, and the driver with its own, so they are exchanged in both directions.

#include <cstring>

#include "layer/imitation/imitation.h"

namespace downshift::layer::imitation {
namespace {

void exchange_ids(std::span<std::byte> data, const plan::DeviceDescription& from,
                  const plan::DeviceDescription& to) {
  constexpr plan::Fact device_id = DOWNSHIFT_FACT(Properties2, properties.deviceID);
  VkPipelineCacheHeaderVersionOne header{};
  if (data.size() < sizeof header) {
    return;
  }
  std::memcpy(&header, data.data(), sizeof header);
  if (header.vendorID == from.get(plan::facts::vendor_id) &&
      header.deviceID == from.get(device_id)) {
    header.vendorID = to.get(plan::facts::vendor_id);
    header.deviceID = to.get(device_id);
    std::memcpy(data.data(), &header, sizeof header);
  }
}

VkResult create_cache(Device& device, PFN_vkCreatePipelineCache next, VkDevice handle,
                      const VkPipelineCacheCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkPipelineCache* cache) {
  const std::span given(static_cast<const std::byte*>(info->pInitialData), info->initialDataSize);
  std::vector data(given.begin(), given.end());
  exchange_ids(data, device.plan.presented, device.plan.driver);
  VkPipelineCacheCreateInfo edited = *info;
  edited.pInitialData = data.data();
  return next(handle, &edited, allocator, cache);
}

VkResult get_cache_data(Device& device, PFN_vkGetPipelineCacheData next, VkDevice handle,
                        VkPipelineCache cache, size_t* size, void* data) {
  const VkResult result = next(handle, cache, size, data);
  if (data && result >= VK_SUCCESS) {
    exchange_ids({static_cast<std::byte*>(data), *size}, device.plan.driver, device.plan.presented);
  }
  return result;
}

}  // namespace

std::span<const Hook> pipeline_cache_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreatePipelineCache, create_cache, is_whole_device),
      DOWNSHIFT_HOOK(vkGetPipelineCacheData, get_cache_data, is_whole_device),
  };
  return hooks;
}

}  // namespace downshift::layer::imitation
