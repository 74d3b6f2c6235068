#include "layer/core/hook_chain.h"

namespace downshift::layer {

HookChain::HookChain(std::span<const Hook> hooks, const std::function<bool(const Hook&)>& is_needed,
                     const std::function<PFN_vkVoidFunction(const char*)>& beneath)
    : links_(hooks.size()) {
  for (const Hook::Role role : {Hook::Role::supplies, Hook::Role::wraps}) {
    for (size_t index = hooks.size(); index-- > 0;) {
      const Hook& hook = hooks[index];
      if (hook.role != role) {
        continue;
      }
      const PFN_vkVoidFunction later_hook = first_hook(hook.command);
      Link& link = links_[index];
      link.next = later_hook ? later_hook : beneath(hook.command);
      link.is_active = (link.next != nullptr) == (role == Hook::Role::wraps) && is_needed(hook);
      if (link.is_active) {
        first_hooks_[hook.command] = hook.function;
      }
    }
  }
}

PFN_vkVoidFunction HookChain::first_hook(std::string_view command) const {
  const auto found = first_hooks_.find(command);
  return found == first_hooks_.end() ? nullptr : found->second;
}

}  // namespace downshift::layer
