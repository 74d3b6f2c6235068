#include "layer/shaders/kept_code.h"

#include <algorithm>
#include <tuple>

#include "layer/shaders/shader_code.h"

namespace downshift::layer {
namespace {

// An application may specialize one module in thousands of ways, and use each once.
constexpr size_t most_variants = 8;

// Stops compiling if Stage gains a member.
auto members_of(const passes::Stage& stage) {
  const auto& [model, entry_point, specialization, size, may_vary, is_full, has_base] = stage;
  return std::tie(model, entry_point, specialization, size, may_vary, is_full, has_base);
}

}  // namespace

std::shared_ptr<const DriverCode> KeptCode::lowered_for(const passes::Stage& stage,
                                                        const Device& device) const {
  {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find(variants_, members_of(stage),
                                         [](const Variant& one) { return members_of(one.stage); });
    if (known != variants_.end()) {
      return known->code;
    }
  }
  // Threads that race here make equal code.
  auto made =
      std::make_shared<const DriverCode>(make_ready(device, device.rewriter.lower(words_, stage)));
  const std::scoped_lock lock(mutex_);
  variants_.push_back({stage, made});
  if (variants_.size() > most_variants) {
    variants_.pop_front();
  }
  return made;
}

}  // namespace downshift::layer
