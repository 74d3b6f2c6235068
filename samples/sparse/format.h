#pragma once

#include <array>
#include <string_view>

#include "samples/sparse/matrix.h"

namespace downshift::sparse {

// A matrix is a tree with one level for each dimension, and the nodes of a level are numbered by
// their position. The kind of a level says where the children of position p above it are.
enum class LevelKind {
  dense,       // At p * size + c, for every coordinate c. Nothing is stored.
  compressed,  // From positions[p] up to positions[p + 1], with sorted coordinates.
  singleton,   // At p, with one coordinate. A compressed level above it repeats its coordinates.
};

struct Level {
  Dimension dimension;
  LevelKind kind;
};

using Levels = std::array<Level, 2>;  // The outer one first.

struct Format {
  Levels levels;
  uint32_t position_width = 32;  // In bits: 8, 16, 32 or 64.
  uint32_t coordinate_width = 32;
  NumberType values = {Kind::floating, 32};
};

// Takes a name such as "csr", or what it stands for: "row:dense,column:compressed". Throws
// std::invalid_argument.
Levels parse_levels(std::string_view text);

}  // namespace downshift::sparse
