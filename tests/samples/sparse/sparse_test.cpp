#include <gmock/gmock.h>

#include <cmath>

#include "samples/sparse/check.h"
#include "tests/programs/under_layer.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

namespace downshift::sparse {
namespace {

using test::Random;
using testing::AllOf;
using testing::HasSubstr;

constexpr NumberType uint8 = {Kind::unsigned_integer, 8};
constexpr NumberType float32 = {Kind::floating, 32};

auto fails_with(auto... parts) {
  return testing::ThrowsMessage<std::runtime_error>(AllOf(HasSubstr(parts)...));
}

// Integers use all their bits. Floats are small enough for every sum to be exact.
Number random_value(Random& random, NumberType type) {
  return type.kind == Kind::floating ? (random.below(13) - 6.0L) / 2 : type.decode(random.bits());
}

Matrix random_matrix(Random& random, Shape shape, uint32_t one_in, NumberType type) {
  Matrix matrix{shape};
  for (uint32_t row = 0; row < shape.rows; ++row) {
    for (uint32_t column = 0; column < shape.columns; ++column) {
      if (random.one_in(one_in)) {
        matrix.entries.push_back({row, column, random_value(random, type)});
      }
    }
  }
  return matrix;
}

// The product's elements row by row, which is also the order of a reshaped one.
std::vector<Number> multiply_by_hand(const Matrix& matrix, const Matrix& operand, NumberType type) {
  const size_t columns = operand.shape.columns;
  std::vector<Number> sums(matrix.shape.rows * columns);
  for (const Entry& a : matrix.entries) {
    for (size_t j = 0; j < columns; ++j) {
      const Number b = operand.entries.at(a.column * columns + j).value;
      Number& sum = sums[a.row * columns + j];
      sum = type.kind == Kind::floating
                ? sum + a.value * b
                : type.decode(type.encode(sum) + type.encode(a.value) * type.encode(b));
    }
  }
  return sums;
}

class Sparse : public testing::Test {
 protected:
  void check(const Matrix& matrix, const Format& format, uint32_t columns = 1,
             std::optional<Shape> shape = {}) {
    const Matrix operand = random_matrix(random, {matrix.shape.columns, columns}, 1, format.values);
    const sparse::Run run = multiply(gpu.device(), matrix, format, operand, shape);
    const Result& result = run.result;
    ASSERT_EQ(result.shape, shape.value_or(Shape{matrix.shape.rows, columns}));

    std::vector<Number> by_rows;
    for (size_t row = 0; row < result.shape.rows; ++row) {
      for (size_t column = 0; column < result.shape.columns; ++column) {
        by_rows.push_back(result.values.get(column * result.shape.rows + row));
      }
    }
    EXPECT_EQ(by_rows, multiply_by_hand(matrix, operand, format.values));
    EXPECT_NO_THROW(check_with_eigen(matrix, operand, result));
    const bool is_native = gpu.native_features().contains_all(test::features_used_by(run.code));
    EXPECT_NE(gpu.rewrote(run.code), is_native);
  }

  Random random{7};
  const test::Gpu gpu;
};

// Each case takes the next format, type and widths, whose numbers have no common factor.
TEST_F(Sparse, MultipliesInEveryFormatWithEveryTypeAndWidth) {
  constexpr std::array names = {"dense",
                                "csr",
                                "csc",
                                "dcsr",
                                "coo",
                                "column:compressed,row:compressed",
                                "column:compressed,row:singleton",
                                "row:compressed,column:dense",
                                "column:dense,row:dense"};
  const std::vector<NumberType> types = number_types();
  for (uint32_t index = 0; index < 2 * types.size() * test::effort(); ++index) {
    const char* name = names.at(index % names.size());
    const Format format{parse_levels(name), 8U << index % 4, 8U << (index + index / 4) % 4,
                        types[index % types.size()]};
    SCOPED_TRACE(testing::Message() << name << ' ' << format.position_width << ' '
                                    << format.coordinate_width << ' ' << format.values.name());
    // Positions and coordinates both pass 127, so 8-bit ones must not be sign-extended.
    const Matrix matrix = random_matrix(random, {141, 135}, 110, format.values);
    check(matrix, format, index < types.size() ? 1 : 3);
  }
}

TEST_F(Sparse, Reshapes) {
  const Matrix matrix = random_matrix(random, {10, 7}, 3, uint8);
  check(matrix, {parse_levels("csc"), 8, 8, uint8}, 6, Shape{4, 15});
  check(matrix, {parse_levels("coo"), 8, 8, uint8}, 1, Shape{5, 2});
  EXPECT_THAT([&] { check(matrix, {parse_levels("csr")}, 2, Shape{3, 7}); },
              fails_with("cannot reshape the 10x2 product to 3x7"));
}

TEST_F(Sparse, MultipliesAMatrixWithoutEntries) {
  check({{3, 2}}, {parse_levels("coo")});
}

TEST_F(Sparse, UsesAnIndexWidthToItsEndAndNoFurther) {
  const Format narrowest{parse_levels("csr"), 8, 8};
  check(random_matrix(random, {15, 17}, 1, float32), narrowest);
  EXPECT_THAT(
      [&] { check(random_matrix(random, {16, 16}, 1, float32), narrowest); },
      fails_with("too large for 8-bit positions, which would reach 256. Use --positions 16"));

  const Format short_coordinates{parse_levels("dcsr"), 8, 16};
  check({{2, 65536}, {{0, 65535, 3}, {1, 32768, 2}}}, short_coordinates);
  EXPECT_THAT([&] { check({{1, 65537}, {{0, 65536, 1}}}, short_coordinates); },
              fails_with("too large for 16-bit coordinates", "Use --coordinates 32"));
}

TEST_F(Sparse, KeepsOneEntryForEachPositionAboveASingleton) {
  const Format format{parse_levels("Row: dense, column: singleton")};
  check({{3, 3}, {{0, 2, 1}, {2, 1, 5}}}, format);
  check({{3, 3}, {{1, 0, 1}, {1, 2, 5}}}, {parse_levels("row:singleton,column:compressed")});
  EXPECT_THAT([&] { check({{3, 3}, {{1, 0, 1}, {1, 2, 5}}}, format); },
              fails_with("both row 2, column 1 and row 2, column 3"));
}

TEST_F(Sparse, RefusesWhatDoesNotFit) {
  const auto with_value = [&](Number value, const char* type) {
    return [=, this] {
      check({{2, 2}, {{1, 0, value}}},
            {.levels = parse_levels("csr"), .values = parse_number_type(type)});
    };
  };
  EXPECT_THAT(with_value(128, "int8"), fails_with("int8 cannot hold 128", "row 2, column 1"));
  EXPECT_THAT(with_value(-1, "uint64"), fails_with("uint64 cannot hold -1"));
  EXPECT_THAT(with_value(0.5, "int32"), fails_with("int32 cannot hold 0.5"));
  EXPECT_THAT(with_value(65520, "float16"), fails_with("float16 cannot hold 65520"));
  EXPECT_THAT([&] { check({{100000, 1000}}, {parse_levels("dense")}); },
              fails_with("a dense level of a 100000x1000 matrix would take 100000000 numbers"));
  EXPECT_THAT([&] { multiply(gpu.device(), {{2, 3}}, {parse_levels("csr")}, {{2, 1}}); },
              fails_with("cannot multiply a 2x3 matrix by a 2x1 one"));
}

TEST(EigenCheck, AllowsRoundingAndNothingMore) {
  const auto check = [](NumberType type, Number value, Number claimed) {
    Result result{{1, 1}, Array(type, 1)};
    result.values.set(0, claimed);
    check_with_eigen({{1, 1}, {{0, 0, value}}}, {{1, 1}, {{0, 0, 3}}}, result);
  };
  EXPECT_NO_THROW(check(float32, 0.1L, 0.1F * 3));
  EXPECT_THAT([&] { check(float32, 0.1L, 0.3000001L); }, fails_with("at row 1, column 1"));
  EXPECT_NO_THROW(check(uint8, 100, 44));
  EXPECT_THAT([&] { check(uint8, 100, 45); }, fails_with("gave 45, but Eigen gives 44"));
}

TEST(Program, MultipliesFilesThroughTheLayer) {
  const test::TemporaryFolder folder;
  const std::string operand = folder.path() / "operand.mtx";
  const std::string output = folder.path() / "the product.mtx";
  test::write_text(operand, "%%MatrixMarket matrix array real general\n6 1\n1\n2\n3\n4\n5\n0.5\n");
  const std::vector<std::string> command = {
      SPARSE_PROGRAM,  "--format=DCSR", "--positions=8", "--coordinates=16", "--values=float64",
      "--reshape=2x2", "--output",      output,          SPARSE_EXAMPLE,     operand};

  const test::Finished finished = test::run_program(command, test::under_layer({}, folder.path()));
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out, HasSubstr("The 2x2 product matches Eigen's"));
  EXPECT_EQ(test::read_text(output),
            "%%MatrixMarket matrix array real general\n2 2\n9.5\n0\n33\n24\n");

  if (!test::driver_features().contains(Feature::float64)) {
    const test::Finished alone = test::run_program(command);
    EXPECT_EQ(alone.status, 1);
    EXPECT_THAT(alone.err, AllOf(HasSubstr("the device lacks"), HasSubstr("Float64")));
  }
}

TEST(Program, ExplainsMistakes) {
  const auto expect = [](std::vector<std::string> arguments, int status, const char* message) {
    arguments.insert(arguments.begin(), SPARSE_PROGRAM);
    const test::Finished finished = test::run_program(arguments);
    EXPECT_EQ(finished.status, status);
    EXPECT_THAT(finished.err, HasSubstr(message));
  };
  expect({}, 2, "give one matrix");
  expect({"--format=row:dense,row:dense", SPARSE_EXAMPLE}, 2, "is not a format");
  expect({"--positions=12", SPARSE_EXAMPLE}, 2, "8, 16, 32 or 64 bits");
  expect({"--values=float8", SPARSE_EXAMPLE}, 2, "float16 float32 float64");
  expect({"--columns=0", SPARSE_EXAMPLE}, 2, "'0' is not a count");
  expect({"absent.mtx"}, 1, "cannot read absent.mtx: No such file");
  expect({"."}, 1, "cannot read .: Is a directory");
}

}  // namespace
}  // namespace downshift::sparse
