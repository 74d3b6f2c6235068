#pragma once

#include <functional>
#include <string>
#include <vector>

namespace downshift::cli {

using Suspects = std::vector<std::string>;

// A subset of `suspects` that is enough, and from which none can be spared. All of them together
// must be enough, and none must not be. For k of n it asks O(k log n) times.
Suspects minimize(const Suspects& suspects, const std::function<bool(const Suspects&)>& is_enough);

}  // namespace downshift::cli
