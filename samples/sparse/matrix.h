#pragma once

#include "samples/sparse/number.h"

namespace downshift::sparse {

enum class Dimension { row, column };

struct Shape {
  uint32_t rows = 0;
  uint32_t columns = 0;

  uint32_t along(Dimension dimension) const { return dimension == Dimension::row ? rows : columns; }
  uint64_t elements() const { return uint64_t{rows} * columns; }
  bool operator==(const Shape&) const = default;
};

inline std::string to_string(Shape shape) {
  return std::to_string(shape.rows) + 'x' + std::to_string(shape.columns);
}

struct Entry {
  uint32_t row;  // Both count from zero.
  uint32_t column;
  Number value;

  uint32_t along(Dimension dimension) const { return dimension == Dimension::row ? row : column; }
  bool operator==(const Entry&) const = default;
};

// As files count: "row 1, column 1" is the first.
inline std::string place_of(const Entry& entry) {
  return "row " + std::to_string(entry.row + 1) + ", column " + std::to_string(entry.column + 1);
}

struct Matrix {
  Shape shape;
  std::vector<Entry> entries;  // At most one for each place.
};

}  // namespace downshift::sparse
