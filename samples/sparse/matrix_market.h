#pragma once

#include <ostream>

#include "samples/sparse/matrix.h"

// NIST's exchange format: https://math.nist.gov/MatrixMarket/formats.html
namespace downshift::sparse {

// Reads a real, integer or pattern matrix, as coordinates or as an array. A symmetric one gets its
// other half, and entries at one place are added up. The entries come row by row. Throws
// std::runtime_error with a message that starts with `file_name` and the line.
Matrix read_matrix_market(std::string_view text, const std::string& file_name);

// Writes a dense matrix whose values come column by column.
void write_matrix_market(std::ostream& out, Shape shape, const Array& values);

}  // namespace downshift::sparse
