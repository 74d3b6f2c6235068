#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace downshift::cli {

using Lines = std::span<const std::string_view>;

// A stretch of each text. The two are the same lines, or else one took the other's place.
struct Hunk {
  Lines before;
  Lines after;
  bool is_same;
};

// Hunks that cover both texts in order, and alternate between same and changed. The texts are lined
// up on the lines that occur once in each, as in a patience diff; in a listing, most define an id.
std::vector<Hunk> diff(Lines before, Lines after);

}  // namespace downshift::cli
