// Vulkan lets a VkExportMemoryAllocateInfo name no handle types, which exports nothing. FFmpeg
// chains such a one for frames that cannot be exported, and SwiftShader fails the allocation with
// VK_ERROR_INVALID_EXTERNAL_HANDLE. Leaving the struct out means the same.

#include "layer/core/hook.h"
#include "layer/core/scratch.h"

namespace downshift::layer {
namespace {

VkResult drop_empty_export(Device& /*device*/, PFN_vkAllocateMemory next, VkDevice handle,
                           const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* allocator,
                           VkDeviceMemory* memory) {
  Scratch scratch;
  VkMemoryAllocateInfo edited = *info;
  const auto* exported = plan::find_in_chain<VkExportMemoryAllocateInfo>(info->pNext);
  if (exported && exported->handleTypes == 0) {
    scratch.unlink(edited.pNext, exported->sType);
  }
  return next(handle, &edited, allocator, memory);
}

bool refuses_empty_exports(const Device& device) {
  return is_swiftshader(device.plan.driver);
}

}  // namespace

std::span<const Hook> empty_export_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkAllocateMemory, drop_empty_export, refuses_empty_exports)};
  return hooks;
}

}  // namespace downshift::layer
