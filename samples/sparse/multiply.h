#pragma once

#include <optional>

#include "samples/runtime/device.h"
#include "samples/sparse/format.h"

namespace downshift::sparse {

// A dense matrix, column by column.
struct Result {
  Shape shape;
  Array values;
};

struct Run {
  Result result;
  size_t matrix_bytes;  // In the format.
  std::vector<uint32_t> code;
};

// Stores `matrix` in `format` and `operand` densely, and multiplies them on the device. `shape`
// takes the product's elements row by row. Throws std::runtime_error if something does not fit, or
// if the device lacks a type.
Run multiply(const runtime::Device& device, const Matrix& matrix, const Format& format,
             const Matrix& operand, std::optional<Shape> shape = {});

}  // namespace downshift::sparse
