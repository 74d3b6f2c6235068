#pragma once

#include <array>
#include <exception>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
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

// A command's name as a template argument, so that one function can hook several aliases.
template <size_t Size>
struct CommandName {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): it is made from a string literal.
  constexpr CommandName(const char (&name)[Size]) : text(std::to_array(name)) {}

  std::array<char, Size> text;
};

template <CommandName command, auto hook>
inline constinit size_t hook_index = 0;

inline Instance& owner_of(VkInstance handle) {
  return instance_of(handle);
}
inline Instance& owner_of(VkPhysicalDevice handle) {
  return instance_of(handle);
}
inline Device& owner_of(const void* handle) {
  return device_of(handle);
}

inline const rewriter::Log& log_of(const Instance& instance) {
  return instance.log;
}
inline const rewriter::Log& log_of(const Device& device) {
  return device.instance.log;
}

// Stands between the caller and `hook`, so that no exception reaches the host.
template <CommandName command, auto hook, typename Command>
struct Guarded;

template <CommandName command, auto hook, typename Result, typename Handle, typename... Arguments>
struct Guarded<command, hook, Result(VKAPI_PTR*)(Handle, Arguments...)> {
  static VKAPI_ATTR Result VKAPI_CALL call(Handle handle, Arguments... arguments) noexcept {
    if (!handle) {
      return Result();  // Destroying a null instance or device is allowed, and does nothing.
    }
    auto& owner = owner_of(handle);
    const HookChain::Link link = owner.hooks[hook_index<command, hook>];
    const auto next = reinterpret_cast<Result(VKAPI_PTR*)(Handle, Arguments...)>(link.next);
    // vkGetInstanceProcAddr gives out hooks without knowing which device they will be called for.
    if (!link.is_active) {
      return next(handle, arguments...);
    }
    try {
      return hook(owner, next, handle, arguments...);
    } catch (...) {
      return static_cast<Result>(report_exception(log_of(owner)));
    }
  }
};

#define DOWNSHIFT_HOOK_AS(role, command, hook, ...)                                               \
  Hook {                                                                                          \
    #command, reinterpret_cast<PFN_vkVoidFunction>(Guarded<#command, hook, PFN_##command>::call), \
        &hook_index<#command, hook>, role, __VA_ARGS__                                            \
  }

// A hook takes its Instance or Device, the function that carries the command on, and the command's
// own arguments. It may throw. The optional third argument is Hook::is_needed.
//
//   VkResult create_buffer(Device& device, PFN_vkCreateBuffer next, VkDevice handle, ...);
//   DOWNSHIFT_HOOK(vkCreateBuffer, create_buffer, is_padding)
#define DOWNSHIFT_HOOK(...) DOWNSHIFT_HOOK_AS(Hook::Role::wraps, __VA_ARGS__, )

// The same for a command that the driver lacks. Its `next` is null.
#define DOWNSHIFT_SUPPLY(...) DOWNSHIFT_HOOK_AS(Hook::Role::supplies, __VA_ARGS__, )

inline bool rewrites_shaders(const Device& device) {
  return device.fingerprint.has_value();
}

// Any device lacks some capability, and a shader that declares one gets a warning.
inline bool reads_shaders(const Device& device) {
  const plan::Settings& settings = device.instance.settings;
  return rewrites_shaders(device) || settings.log_level >= plan::LogLevel::warning ||
         settings.validate || !settings.dump_dir.empty() || !settings.report_file.empty();
}

// Each file lists its own hooks, and hook_lists.cpp lists the files.
std::span<const Hook> instance_hooks();
std::span<const Hook> messenger_hooks();
std::span<const Hook> query_hooks();
std::span<const Hook> device_creation_hooks();
std::span<const Hook> device_hooks();
std::span<const Hook> name_hooks();
std::span<const Hook> alternate_hooks();
std::span<const Hook> submission_hooks();
std::span<const Hook> wait_hooks();
std::span<const Hook> shader_module_hooks();
std::span<const Hook> pipeline_hooks();
std::span<const Hook> shader_object_hooks();
std::span<const Hook> empty_export_hooks();
std::span<const Hook> plane_view_hooks();
namespace formatless {
std::span<const Hook> format_query_hooks();
std::span<const Hook> view_hooks();
std::span<const Hook> layout_hooks();
std::span<const Hook> set_hooks();
std::span<const Hook> push_hooks();
}  // namespace formatless
namespace ranges {
std::span<const Hook> buffer_hooks();
std::span<const Hook> descriptor_hooks();
std::span<const Hook> template_hooks();
}  // namespace ranges
namespace draw {
std::span<const Hook> argument_buffer_hooks();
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
