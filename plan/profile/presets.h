#pragma once

#include <span>
#include <string_view>

namespace downshift::plan {

// A file of manifest/presets/, built in so that the layer needs no path to find it.
struct Preset {
  std::string_view name;
  std::string_view json;
};

std::span<const Preset> presets();

// In any letter case. Null if there is none.
const Preset* find_preset(std::string_view name);

}  // namespace downshift::plan
