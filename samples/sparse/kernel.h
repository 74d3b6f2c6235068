#pragma once

#include <spirv/unified1/spirv.hpp11>

#include "samples/sparse/format.h"

namespace downshift::sparse {

// A sparse matrix times a dense one. With one column, that is a matrix-vector product.
struct Product {
  Format format;
  Shape matrix;
  uint32_t columns;  // Of the dense operand.
  Shape result;      // Takes the product's elements row by row, and has as many.
};

// The operand and the result are stored column by column. The result must start as zeros.
enum Binding : uint32_t { result_binding, operand_binding, values_binding, first_level_binding };
constexpr uint32_t positions_binding(uint32_t depth) {
  return first_level_binding + 2 * depth;
}
constexpr uint32_t coordinates_binding(uint32_t depth) {
  return positions_binding(depth) + 1;
}

struct Kernel {
  std::vector<uint32_t> code;
  std::vector<spv::Capability> capabilities;
  uint32_t workgroups;  // At least this many, in a grid of any shape.
};

Kernel generate_kernel(const Product& product);

}  // namespace downshift::sparse
