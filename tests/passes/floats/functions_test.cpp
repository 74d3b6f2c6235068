// Functions, vectors and matrices, against their definitions in higher precision.

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "tests/passes/floats/properties.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

constexpr size_t input_count = 16;

Reals slice(const Reals& v, ptrdiff_t first, ptrdiff_t count) {
  return {v.begin() + first, v.begin() + first + count};
}

// s * x + t * y
Reals combine(Real s, Reals x, Real t, const Reals& y) {
  for (size_t i = 0; i < x.size(); ++i) {
    x[i] = s * x[i] + t * y[i];
  }
  return x;
}

Reals scaled(Real s, const Reals& x) {
  return combine(s, x, 0, x);
}

Real dot(const Reals& x, const Reals& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0L);
}

Real length(const Reals& x) {
  return std::sqrt(dot(x, x));
}

// Matrices are stored by columns. `inner` is the length of a row of `m` and of a column of `n`.
Reals product(const Reals& m, const Reals& n, size_t inner) {
  const size_t rows = m.size() / inner;
  Reals result(rows * n.size() / inner);
  for (size_t i = 0; i < result.size(); ++i) {
    for (size_t k = 0; k < inner; ++k) {
      result[i] += m[k * rows + i % rows] * n[i / rows * inner + k];
    }
  }
  return result;
}

struct Elimination {
  Real determinant = 1;
  Reals inverse;
};

// Gauss-Jordan, by columns.
Elimination eliminate(const Reals& matrix, size_t size) {
  std::vector<Reals> columns(size, Reals(2 * size));
  for (size_t i = 0; i < size * size; ++i) {
    columns[i / size][i % size] = matrix[i];
    columns[i / size][size + i / size] = 1;
  }
  Elimination result;
  for (size_t i = 0; i < size; ++i) {
    const auto here = columns.begin() + static_cast<ptrdiff_t>(i);
    const auto pivot = std::ranges::max_element(here, columns.end(), {},
                                                [&](const Reals& c) { return std::abs(c[i]); });
    std::iter_swap(here, pivot);
    result.determinant *= pivot == here ? columns[i][i] : -columns[i][i];
    columns[i] = scaled(1 / columns[i][i], columns[i]);
    for (size_t j = 0; j < size; ++j) {
      columns[j] = j == i ? columns[j] : combine(1, columns[j], -columns[j][i], columns[i]);
    }
  }
  for (const Reals& column : columns) {
    result.inverse.insert(result.inverse.end(), column.begin() + static_cast<ptrdiff_t>(size),
                          column.end());
  }
  return result;
}

constexpr const char* variables = R"(
  ${T} a = v0, b = v1, c = v2;
  ${P}vec3 x = {v0, v1, v2}, y = {v3, v4, v5}, z = {v6, v7, v8};
  ${P}vec2 whole;
  ivec2 exponents;
  ${P}mat2 m2 = {{v0, v1}, {v2, v3}};
  ${P}mat3 m3 = {x, y, z};
  ${P}mat4 m4 = {{x.x, x.y, x.z, v3}, {v4, v5, v6, v7}, {v8, v9, v10, v11}, {v12, v13, v14, v15}};
  ${P}mat2x3 tall = {y, z};
)";

// The shader's variables, for the host.
struct Variables {
  explicit Variables(const Reals& v)
      : a(v[0]),
        b(v[1]),
        c(v[2]),
        x(slice(v, 0, 3)),
        y(slice(v, 3, 3)),
        z(slice(v, 6, 3)),
        m2(slice(v, 0, 4)),
        tall(slice(v, 3, 6)) {}

  Real a, b, c;
  Reals x, y, z, m2, tall;
};

#define MODEL(...)                                                           \
  [](const Reals& v) -> Reals {                                              \
    [[maybe_unused]] const auto [a, b, c, x, y, z, m2, tall] = Variables(v); \
    return __VA_ARGS__;                                                      \
  }

Reals only_if(bool is_defined, const Reals& values) {
  return is_defined ? values : Reals{};
}

// Where a quotient is nearly whole, its rounding may move a remainder by the whole divisor.
bool has_clear_quotient(Real a, Real b) {
  return std::abs(b) > 0.1 && std::abs(a / b - std::round(a / b)) > 0.01;
}

Real smooth_step(Real low, Real high, Real x) {
  const Real t = std::clamp((x - low) / (high - low), 0.0L, 1.0L);
  return 3 * t * t - 2 * t * t * t;
}

Reals refract(const Reals& incident, const Reals& normal, Real eta) {
  const Real cosine = dot(normal, incident);
  const Real k = 1 - eta * eta * (1 - cosine * cosine);
  return k < 0 ? only_if(k < -0.1, Reals(3))
               : only_if(k > 0.1, combine(eta, incident, -eta * cosine - std::sqrt(k), normal));
}

class Functions : public testing::TestWithParam<const NumberType*> {
 protected:
  void check_all() const { check(Gpu({.force_lower = {*type_.feature}}), properties_); }

  void add(const std::string& expression, const decltype(Property::model)& model, uint32_t rows = 1,
           uint32_t columns = 1) {
    // Two units in the last place of a half. Errors of doubles add up over each operation.
    const Real tolerance = type_.width == 16 ? 0x1p-9L : 0x1p-45L;
    properties_.list.push_back({expression, &type_, model, rows, columns, tolerance});
  }

  const NumberType& type_ = *GetParam();
  Properties properties_{
      .inputs = std::vector(input_count, &type_),
      .generate =
          [this](Random& random) {
            std::vector<uint64_t> bits(input_count);
            for (uint64_t& input : bits) {
              input = *type_.encode(2 * i64.decode(random.bits()) * 0x1p-63L);
            }
            return bits;
          },
      .samples = 256,
      .functions =
          substitute("spirv_instruction(id = 140) ${T} rem(${T} a, ${T} b);", {{"T", type_.name}}),
      .variables = substitute(variables, {{"T", type_.name}, {"P", type_.vector_prefix}})};
};

TEST_P(Functions, OfScalarsAndVectors) {
  add("mod(a, b)", MODEL(only_if(has_clear_quotient(a, b), {a - b * std::floor(a / b)})));
  add("rem(a, b)", MODEL(only_if(has_clear_quotient(a, b), {std::fmod(a, b)})));
  add("inversesqrt(a)", MODEL(only_if(a > 0, {1 / std::sqrt(a)})));
  add("mix(a, b, c)", MODEL({std::lerp(a, b, c)}));
  add("smoothstep(a, b, c)", MODEL(only_if(a < b, {smooth_step(a, b, c)})));
  add("length(a)", MODEL({std::abs(a)}));

  add("x.xy - y.xy * a", MODEL(slice(combine(1, x, -a, y), 0, 2)), 2);
  add("mix(x.xy, y.xy, lessThan(y.xy, x.xy))", MODEL({std::min(a, y[0]), std::min(b, y[1])}), 2);
  add("step(x.xy, y.xy)", MODEL({y[0] < a ? 0.0L : 1.0L, y[1] < b ? 0.0L : 1.0L}), 2);
  add("modf(x.xy, whole)", MODEL({a - std::trunc(a), b - std::trunc(b)}), 2);
  add("whole", MODEL({std::trunc(a), std::trunc(b)}), 2);
  add("ldexp(frexp(x.xy, exponents), exponents + ivec2(1, 2))", MODEL({2 * a, 4 * b}), 2);
  check_all();
}

TEST_P(Functions, OfGeometry) {
  add("dot(x, y)", MODEL({dot(x, y)}));
  add("length(x)", MODEL({length(x)}));
  add("distance(x.xy, y.xy)", MODEL({std::hypot(a - y[0], b - y[1])}));
  add("normalize(x)", MODEL(scaled(1 / length(x), x)), 3);
  add("cross(x, y)", MODEL({b * y[2] - c * y[1], c * y[0] - a * y[2], a * y[1] - b * y[0]}), 3);
  add("faceforward(z, x, y)", MODEL(scaled(dot(x, y) < 0 ? 1 : -1, z)), 3);
  add("reflect(x, y)", MODEL(combine(1, x, -2 * dot(x, y), y)), 3);
  add("refract(x, y, z.x)", MODEL(refract(x, y, z[0])), 3);
  check_all();
}

TEST_P(Functions, OfMatrices) {
  add("transpose(tall)", MODEL({y[0], z[0], y[1], z[1], y[2], z[2]}), 2, 3);
  add("m2 * c", MODEL(scaled(c, m2)), 2, 2);
  add("outerProduct(x, y.xy)", MODEL(product(x, {y[0], y[1]}, 1)), 3, 2);
  add("tall * x.xy", MODEL(product(tall, {a, b}, 2)), 3);
  add("x * tall", MODEL(product(x, tall, 3)), 2);
  add("tall * m2", MODEL(product(tall, m2, 2)), 3, 2);
  check_all();
}

TEST_P(Functions, OfSquareMatrices) {
  for (uint32_t size = 2; size <= 4; ++size) {
    const std::string matrix = "(m" + std::to_string(size) + ")";
    add("determinant" + matrix,
        [=](const Reals& v) { return Reals{eliminate(v, size).determinant}; });
    add(
        "inverse" + matrix,
        [=](const Reals& v) {
          const auto [determinant, inverse] = eliminate(v, size);
          return only_if(std::abs(determinant) > 1, inverse);
        },
        size, size);
  }
  check_all();
}

INSTANTIATE_TEST_SUITE_P(Floats, Functions, testing::Values(&f16, &f64),
                         [](const auto& info) { return info.param->vector_prefix; });

// Doubles have none of these.
class Transcendental : public Functions {};

TEST_P(Transcendental, Functions) {
  add("radians(a)", MODEL({a * std::numbers::pi_v<Real> / 180}));
  add("degrees(a)", MODEL({a * 180 / std::numbers::pi_v<Real>}));
  add("sin(a)", MODEL({std::sin(a)}));
  add("cos(a)", MODEL({std::cos(a)}));
  add("tan(a)", MODEL(only_if(std::abs(a) < 1.2, {std::tan(a)})));
  add("asin(a)", MODEL(only_if(std::abs(a) <= 1, {std::asin(a)})));
  add("acos(a)", MODEL(only_if(std::abs(a) <= 1, {std::acos(a)})));
  add("atan(a)", MODEL({std::atan(a)}));
  add("atan(a, b)", MODEL({std::atan2(a, b)}));
  add("sinh(a)", MODEL({std::sinh(a)}));
  add("cosh(a)", MODEL({std::cosh(a)}));
  add("tanh(a)", MODEL({std::tanh(a)}));
  add("asinh(a)", MODEL({std::asinh(a)}));
  add("acosh(a)", MODEL(only_if(a >= 1, {std::acosh(a)})));
  add("atanh(a)", MODEL(only_if(std::abs(a) < 1, {std::atanh(a)})));
  add("pow(a, b)", MODEL(only_if(a > 0, {std::pow(a, b)})));
  add("exp(a * 8.0hf)", MODEL({std::exp(8 * a)}));  // From zero to infinity.
  add("exp2(a)", MODEL({std::exp2(a)}));
  add("log(a)", MODEL(only_if(a > 0, {std::log(a)})));
  add("log2(a)", MODEL(only_if(a > 0, {std::log2(a)})));
  check_all();
}

INSTANTIATE_TEST_SUITE_P(Floats, Transcendental, testing::Values(&f16),
                         [](const auto& info) { return info.param->vector_prefix; });

}  // namespace
}  // namespace downshift::test
