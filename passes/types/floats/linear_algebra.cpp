#include "passes/types/floats/linear_algebra.h"

#include <bit>
#include <map>

#include "passes/ir/error.h"

namespace downshift::passes::types {
namespace {

using ir::Type;
using ir::Value;

// Determinants of parts of a square matrix, each computed once.
class Minors {
 public:
  explicit Minors(Value matrix) : matrix_(matrix) {
    const uint32_t size = matrix.type().element_count();
    if (size < 2 || size > 4 || matrix.type().element().components() != size) {
      throw ir::Error(to_string(matrix.type().definition()) + " is not a square matrix");
    }
    all_ = (1U << size) - 1;
  }

  Value whole() { return of(all_, all_); }
  Value without(uint32_t column, uint32_t row) { return of(all_ ^ 1U << column, all_ ^ 1U << row); }

 private:
  // Both are bit masks.
  Value of(uint32_t columns, uint32_t rows) {
    auto found = known_.find({columns, rows});
    if (found == known_.end()) {
      found = known_.emplace(std::pair(columns, rows), expand(columns, rows)).first;
    }
    return found->second;
  }

  // Laplace's expansion along the first column.
  Value expand(uint32_t columns, uint32_t rows) {
    const auto first = [](uint32_t mask) { return static_cast<uint32_t>(std::countr_zero(mask)); };
    const auto others = [](uint32_t mask) { return mask & (mask - 1); };
    const Value column = matrix_[first(columns)];
    if (others(columns) == 0) {
      return column[first(rows)];
    }

    const auto term = [&](uint32_t row) {
      const Value minor = of(others(columns), rows ^ 1U << row);
      return column[row] * minor;
    };
    Value sum = term(first(rows));
    bool subtracts = true;
    for (uint32_t left = others(rows); left != 0; left = others(left), subtracts = !subtracts) {
      sum = subtracts ? sum - term(first(left)) : sum + term(first(left));
    }
    return sum;
  }

  Value matrix_;
  uint32_t all_;
  std::map<std::pair<uint32_t, uint32_t>, Value> known_;
};

}  // namespace

Value dot(Value x, Value y) {
  const Value products = x * y;
  Value sum = products[0];
  for (uint32_t i = 1; i < x.type().components(); ++i) {
    sum = sum + products[i];
  }
  return sum;
}

Value cross(Value x, Value y) {
  return x.builder().construct(x.type(), [&](uint32_t i) {
    const uint32_t j = (i + 1) % 3;
    const uint32_t k = (i + 2) % 3;
    return x[j] * y[k] - y[j] * x[k];
  });
}

Value transpose(Value matrix, Type result) {
  ir::Builder& b = matrix.builder();
  return b.construct(result, [&](uint32_t column) {
    return b.construct(result.element(), [&](uint32_t row) { return matrix[row][column]; });
  });
}

Value matrix_times_vector(Value matrix, Value vector) {
  Value sum = matrix[0] * vector[0];
  for (uint32_t i = 1; i < vector.type().components(); ++i) {
    sum = sum + matrix[i] * vector[i];
  }
  return sum;
}

Value determinant(Value matrix) {
  return Minors(matrix).whole();
}

// The transposed cofactors over the determinant.
Value inverse(Value matrix) {
  ir::Builder& b = matrix.builder();
  Minors minors(matrix);
  const Value scale = 1 / minors.whole();
  return b.construct(matrix.type(), [&](uint32_t i) {
    return scale * b.construct(matrix.type().element(), [&](uint32_t j) {
      const Value minor = minors.without(j, i);
      return (i + j) % 2 == 0 ? minor : -minor;
    });
  });
}

}  // namespace downshift::passes::types
