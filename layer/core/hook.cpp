#include "layer/core/hook.h"

#include <new>

namespace downshift::layer {

VkResult report_exception(const rewriter::Log& log) noexcept {
  try {
    try {
      throw;
    } catch (const Refusal& refusal) {
      log.write(plan::LogLevel::error, refusal.what());
      return refusal.result();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      log.write(plan::LogLevel::error, error.what());
      return VK_ERROR_UNKNOWN;
    }
  } catch (...) {
    // From the hook, or from logging what the hook threw.
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
}

}  // namespace downshift::layer
