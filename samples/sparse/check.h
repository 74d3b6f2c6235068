#pragma once

#include "samples/sparse/multiply.h"

namespace downshift::sparse {

// Throws std::runtime_error, naming the element, unless `result` is the product that Eigen gives.
// Integers must be equal after wrapping around. Floats may be off by what rounding explains.
void check_with_eigen(const Matrix& matrix, const Matrix& operand, const Result& result);

}  // namespace downshift::sparse
