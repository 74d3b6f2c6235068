#pragma once

#include <vulkan/vulkan.h>

#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace downshift::layer {

struct Device;

// One feature's part in one command. hook.h has the macros that make these.
struct Hook {
  enum class Role {
    wraps,     // Only where something beneath has the command.
    supplies,  // Only where nothing beneath has it.
  };

  const char* command;
  PFN_vkVoidFunction function;
  size_t* index;  // Where `function` learns its position in a HookChain.
  Role role;
  bool (*is_needed)(const Device&) = nullptr;  // Null if every instance or device needs it.
};

// All hooks of instance commands, and of device commands. An earlier one runs first.
std::span<const Hook> all_instance_hooks();
std::span<const Hook> all_device_hooks();

// Links the hooks that one instance or device needs, as the loader links layers: each calls the
// next hook of its command, and the last calls the layer beneath.
class HookChain {
 public:
  struct Link {
    PFN_vkVoidFunction next = nullptr;
    bool is_active = false;
  };

  HookChain() = default;
  HookChain(std::span<const Hook> hooks, const std::function<bool(const Hook&)>& is_needed,
            const std::function<PFN_vkVoidFunction(const char*)>& beneath);

  const Link& operator[](size_t index) const { return links_[index]; }

  // Null if no active hook has this command.
  PFN_vkVoidFunction first_hook(std::string_view command) const;

 private:
  std::vector<Link> links_;
  std::map<std::string_view, PFN_vkVoidFunction> first_hooks_;
};

}  // namespace downshift::layer
