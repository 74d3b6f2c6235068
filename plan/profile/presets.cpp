#include "plan/profile/presets.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace downshift::plan {

std::span<const Preset> presets() {
  using namespace std::string_view_literals;
  static constexpr auto all = std::to_array<Preset>({
#include "presets.inc"
  });
  return all;
}

const Preset* find_preset(std::string_view name) {
  const auto found = std::ranges::find(presets(), base::to_lower(base::trim(name)), &Preset::name);
  return found == presets().end() ? nullptr : &*found;
}

}  // namespace downshift::plan
