#include "layer/shaders/kept_code.h"

#include <algorithm>
#include <tuple>

#include "layer/names/named_objects.h"
#include "layer/shaders/shader_code.h"

namespace downshift::layer {
namespace {

// An application may specialize one module in thousands of ways, and use each once.
constexpr size_t most_variants = 8;

// Stops compiling if Stage gains a member.
auto members_of(const passes::Stage& stage) {
  const auto& [model, entry_point, specialization, size, may_vary, is_full, has_base,
               robust_storage, robust_uniforms] = stage;
  return std::tie(model, entry_point, specialization, size, may_vary, is_full, has_base,
                  robust_storage, robust_uniforms);
}

}  // namespace

bool KeptCode::was_lowered() const {
  const std::scoped_lock lock(mutex_);
  return !variants_.empty();
}

std::shared_ptr<const DriverCode> KeptCode::lowered_for(const passes::Stage& stage,
                                                        const Device& device) const {
  const bool is_selected = device.instance.workspace.names.selects(hash_);
  // The code of an alternate is not shared with others, since nothing was told of it.
  const bool is_shared = !assumed_listing();
  if (is_shared) {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find_if(variants_, [&](const Variant& one) {
      return one.is_selected == is_selected && members_of(one.stage) == members_of(stage);
    });
    if (known != variants_.end()) {
      return known->code;
    }
  }
  // Threads that race here make equal code.
  auto made = std::make_shared<const DriverCode>(
      make_ready(device, words_, lower_code(device, words_, &stage)));
  if (!is_shared) {
    return made;
  }
  const std::scoped_lock lock(mutex_);
  variants_.push_back({stage, is_selected, made});
  if (variants_.size() > most_variants) {
    variants_.pop_front();
  }
  return made;
}

}  // namespace downshift::layer
