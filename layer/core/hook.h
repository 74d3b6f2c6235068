#pragma once

#include <array>
#include <exception>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "layer/core/state.h"

namespace downshift::layer {

// Thrown by a hook to fail its command. The message is logged as an error.
class Refusal : public std::runtime_error {
 public:
  Refusal(VkResult result, const std::string& message)
      : std::runtime_error(message), result_(result) {}

  VkResult result() const { return result_; }

 private:
  VkResult result_;
};

// For use in a catch block: logs the exception and gives the result that stands for it.
VkResult report_exception(const rewriter::Log& log) noexcept;

// Takes back what the driver has made, if the layer's own bookkeeping then fails.
template <typename Undo>
class UndoOnThrow {
 public:
  explicit UndoOnThrow(Undo undo) : undo_(std::move(undo)) {}
  UndoOnThrow(const UndoOnThrow&) = delete;
  UndoOnThrow& operator=(const UndoOnThrow&) = delete;
  ~UndoOnThrow() {
    if (std::uncaught_exceptions() > exceptions_before_) {
      undo_();
    }
  }

 private:
  Undo undo_;
  int exceptions_before_ = std::uncaught_exceptions();
};

// Stands between the loader and `hook`, so that no exception reaches the host.
template <auto hook>
struct Guarded;

template <typename Result, typename Handle, typename... Arguments,
          Result (*hook)(Handle, Arguments...)>
struct Guarded<hook> {
  static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Arguments... arguments) noexcept {
    try {
      return hook(handle, arguments...);
    } catch (...) {
      if constexpr (std::is_same_v<Handle, VkInstance> ||
                    std::is_same_v<Handle, VkPhysicalDevice>) {
        return static_cast<Result>(report_exception(instance_of(handle).log));
      } else {
        return static_cast<Result>(report_exception(device_of(handle).instance.log));
      }
    }
  }
};

struct Hook {
  std::string_view command;
  PFN_vkVoidFunction function;
  // For a device command: null if every device needs the hook. Other devices bypass the layer.
  bool (*is_needed)(const Device&) = nullptr;
};

// `hook` has the command's own signature, and may throw. The optional third argument is is_needed.
#define DOWNSHIFT_HOOK(command, hook, ...)                                              \
  Hook {                                                                                \
    #command, reinterpret_cast<PFN_vkVoidFunction>(PFN_##command{Guarded<hook>::call}), \
        __VA_ARGS__                                                                     \
  }

inline bool rewrites_shaders(const Device& device) {
  return device.plan.fingerprint.has_value();
}

inline bool reads_shaders(const Device& device) {
  const plan::Settings& settings = device.instance.settings;
  return rewrites_shaders(device) || settings.validate || !settings.dump_dir.empty() ||
         !settings.report_file.empty();
}

// Each file lists its own hooks, and entry.cpp lists the files.
std::span<const Hook> instance_hooks();
std::span<const Hook> messenger_hooks();
std::span<const Hook> query_hooks();
std::span<const Hook> device_creation_hooks();
std::span<const Hook> device_hooks();
std::span<const Hook> shader_module_hooks();
std::span<const Hook> pipeline_hooks();
std::span<const Hook> shader_object_hooks();
std::span<const Hook> buffer_hooks();
namespace ranges {
std::span<const Hook> descriptor_hooks();
std::span<const Hook> template_hooks();
}  // namespace ranges
namespace draw {
std::span<const Hook> program_hooks();
std::span<const Hook> command_buffer_hooks();
std::span<const Hook> bound_state_hooks();
std::span<const Hook> draw_hooks();
std::span<const Hook> synchronization_hooks();
}  // namespace draw

// The one command that has no handle to find a log by, and so guards itself.
VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) noexcept;

}  // namespace downshift::layer
