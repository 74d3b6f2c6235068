#include "samples/sparse/check.h"

#include <Eigen/SparseCore>

namespace downshift::sparse {
namespace {

template <typename Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

// The product in the result's shape, of what `read` makes of each value.
template <typename Scalar>
Dense<Scalar> product(const Matrix& matrix, const Matrix& operand, Shape shape,
                      const std::function<Scalar(Number)>& read) {
  std::vector<Eigen::Triplet<Scalar, uint32_t>> triplets;
  triplets.reserve(matrix.entries.size());
  for (const auto& [row, column, value] : matrix.entries) {
    triplets.emplace_back(row, column, read(value));
  }
  Eigen::SparseMatrix<Scalar> left(matrix.shape.rows, matrix.shape.columns);
  left.setFromTriplets(triplets.begin(), triplets.end());

  Dense<Scalar> right = Dense<Scalar>::Zero(operand.shape.rows, operand.shape.columns);
  for (const auto& [row, column, value] : operand.entries) {
    right(row, column) = read(value);
  }
  const Dense<Scalar> whole = left * right;
  return whole.template reshaped<Eigen::RowMajor>(shape.rows, shape.columns);
}

void compare(const Result& result, const Entry& expected, Number tolerance) {
  const Number got = result.values.get(expected.row + size_t{expected.column} * result.shape.rows);
  if (std::isnan(got) || std::abs(got - expected.value) > tolerance) {
    const std::string hint = std::isfinite(got) ? "" : ". A sum overflowed: choose wider --values";
    throw std::runtime_error("at " + place_of(expected) + " the device gave " + to_string(got) +
                             ", but Eigen gives " + to_string(expected.value) + hint);
  }
}

size_t longest_row(const Matrix& matrix) {
  std::vector<size_t> lengths(matrix.shape.rows);
  for (const Entry& entry : matrix.entries) {
    ++lengths[entry.row];
  }
  return std::ranges::max(lengths);
}

}  // namespace

void check_with_eigen(const Matrix& matrix, const Matrix& operand, const Result& result) {
  const NumberType type = result.values.type();
  const Shape shape = result.shape;
  const auto for_each_place = [&](const auto& visit) {
    for (uint32_t column = 0; column < shape.columns; ++column) {
      for (uint32_t row = 0; row < shape.rows; ++row) {
        visit(row, column);
      }
    }
  };

  if (type.kind != Kind::floating) {
    const auto bits =
        product<uint64_t>(matrix, operand, shape, [&](Number value) { return type.encode(value); });
    for_each_place([&](uint32_t row, uint32_t column) {
      compare(result, {row, column, type.decode(bits(row, column))}, 0);
    });
    return;
  }

  // Each term may be off by a unit in the last place of the sum of their magnitudes, and a device
  // may flush what is too small to be normal.
  const auto rounded = [&](Number value) { return type.decode(type.encode(value)); };
  const Number unit = type.decode(type.encode(1) + 1) - 1;
  const Number smallest_normal = type.decode(1) / unit;
  const auto terms = static_cast<Number>(longest_row(matrix));
  const auto sums = product<Number>(matrix, operand, shape, rounded);
  const auto magnitudes = product<Number>(matrix, operand, shape,
                                          [&](Number value) { return std::abs(rounded(value)); });
  for_each_place([&](uint32_t row, uint32_t column) {
    compare(result, {row, column, sums(row, column)},
            terms * (unit * magnitudes(row, column) + smallest_normal));
  });
}

}  // namespace downshift::sparse
