#include "cli/bisect/minimize.h"

namespace downshift::cli {
namespace {

Suspects operator+(Suspects a, const Suspects& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// `given` is not enough alone, but is with `suspects`.
Suspects needed_beside(const Suspects& given, const Suspects& suspects,
                       const std::function<bool(const Suspects&)>& is_enough) {
  if (suspects.size() <= 1) {
    return suspects;
  }
  const auto middle = suspects.begin() + std::ssize(suspects) / 2;
  const Suspects left(suspects.begin(), middle);
  const Suspects right(middle, suspects.end());
  for (const Suspects& half : {left, right}) {
    if (is_enough(given + half)) {
      return needed_beside(given, half, is_enough);
    }
  }
  // It takes some of each half.
  const Suspects from_left = needed_beside(given + right, left, is_enough);
  return from_left + needed_beside(given + from_left, right, is_enough);
}

}  // namespace

Suspects minimize(const Suspects& suspects, const std::function<bool(const Suspects&)>& is_enough) {
  return needed_beside({}, suspects, is_enough);
}

}  // namespace downshift::cli
