#pragma once

#include "passes/ir/builder/builder.h"

// Vector and matrix operations written out in sums and products. Sums run from the first term on.
namespace downshift::passes::types {

ir::Value dot(ir::Value x, ir::Value y);  // Of vectors or scalars.
ir::Value cross(ir::Value x, ir::Value y);

ir::Value transpose(ir::Value matrix, ir::Type result);
ir::Value matrix_times_vector(ir::Value matrix, ir::Value vector);

ir::Value determinant(ir::Value matrix);
ir::Value inverse(ir::Value matrix);

}  // namespace downshift::passes::types
