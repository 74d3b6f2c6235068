// The operations of IEEE 754, bit for bit against the host's. A double holds enough digits that
// rounding its result to a half gives the correctly rounded half.

#include <gtest/gtest.h>

#include <cmath>

#include "tests/passes/floats/properties.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

// What GLSL has no syntax for.
constexpr const char* intrinsics = R"(
spirv_instruction(id = 181) bool unordered_equal(${T} a, ${T} b);
spirv_instruction(id = 182) bool ordered_not_equal(${T} a, ${T} b);
spirv_instruction(id = 185) bool unordered_less(${T} a, ${T} b);
spirv_instruction(id = 187) bool unordered_greater(${T} a, ${T} b);
spirv_instruction(id = 189) bool unordered_less_or_equal(${T} a, ${T} b);
spirv_instruction(id = 191) bool unordered_greater_or_equal(${T} a, ${T} b);
spirv_instruction(set = "GLSL.std.450", id = 79) ${T} nmin(${T} a, ${T} b);
spirv_instruction(set = "GLSL.std.450", id = 80) ${T} nmax(${T} a, ${T} b);
spirv_instruction(set = "GLSL.std.450", id = 81) ${T} nclamp(${T} a, ${T} b, ${T} c);
)";

// A second operand that is often near the first, and a third that often cancels their product.
std::vector<uint64_t> related_operands(const NumberType& type, Random& random) {
  const uint64_t sign = uint64_t{1} << (type.width - 1);
  const auto disturb = [&](uint64_t bits) {
    bits ^= random.one_in(2) ? sign : 0;
    const uint64_t changed = (sign - 1) >> (3 + random.below(type.width - 3));
    return bits ^ (random.bits() & changed);
  };
  const uint64_t a = type.random(random);
  const uint64_t b = random.one_in(3) ? disturb(a) : type.random(random);
  const uint64_t product = *type.encode(type.decode(a) * type.decode(b));
  const uint64_t c = random.one_in(2) ? disturb(product) : type.random(random);
  const uint64_t reach = type.width == 16 ? 45 : 2200;
  return {a, b, c, random.one_in(8) ? i32.random(random) : random.below(2 * reach) - reach};
}

class Exact : public testing::TestWithParam<const NumberType*> {
 protected:
  struct Operands {
    double a, b, c;
    int n;
  };
  using Model = std::optional<double> (*)(Operands);

  void check_all() const { check(Gpu({.force_lower = {*type_.feature}}), properties_); }

  void add(const std::string& expression, const NumberType& result, Model model) {
    properties_.list.push_back({expression, &result, [model](const Reals& v) {
                                  const auto value =
                                      model({static_cast<double>(v[0]), static_cast<double>(v[1]),
                                             static_cast<double>(v[2]), static_cast<int>(v[3])});
                                  return value ? Reals{*value} : Reals{};
                                }});
  }

  const NumberType& type_ = *GetParam();
  Properties properties_{
      .inputs = {&type_, &type_, &type_, &i32},
      .generate = [this](Random& random) { return related_operands(type_, random); },
      .samples = 16384,
      .functions = substitute(intrinsics, {{"T", type_.name}}),
      .variables =
          std::string(type_.name) + " a = v0, b = v1, c = v2, whole; int n = v3, exponent;"};
};

// In the host's words, `a`, `b`, `c` and `n` are the shader's variables.
#define EXACTLY(expression)                        \
  [](Operands operands) -> std::optional<double> { \
    [[maybe_unused]] auto [a, b, c, n] = operands; \
    return expression;                             \
  }

std::optional<double> exact_if(bool is_defined, double value) {
  return is_defined ? std::optional(value) : std::nullopt;
}

// Of two zeros, minimum and maximum may give either.
bool differ_or_are_nonzero(double a, double b) {
  return a != 0 || b != 0;
}

bool can_clamp(double a, double b, double c) {
  return b <= c && differ_or_are_nonzero(a, b) && differ_or_are_nonzero(std::fmax(a, b), c);
}

TEST_P(Exact, Arithmetic) {
  add("a + b", type_, EXACTLY(a + b));
  add("a - b", type_, EXACTLY(a - b));
  add("a * b", type_, EXACTLY(a * b));
  add("a / b", type_, EXACTLY(a / b));
  add("fma(a, b, c)", type_, EXACTLY(std::fma(a, b, c)));
  add("sqrt(a)", type_, EXACTLY(std::sqrt(a)));
  add("-a", type_, EXACTLY(-a));
  add("abs(a)", type_, EXACTLY(std::abs(a)));
  add("ldexp(a, n)", type_, EXACTLY(std::ldexp(a, n)));
  add("frexp(a, exponent)", type_, EXACTLY(exact_if(std::isfinite(a), std::frexp(a, &n))));
  add("exponent", i32, EXACTLY(exact_if(std::isfinite(a), a == 0 ? 0 : std::logb(a) + 1)));

  // Each step is rounded by itself.
  properties_.list.push_back({"a * b + c", &type_, [this](const Reals& v) {
                                const auto product =
                                    static_cast<double>(v[0]) * static_cast<double>(v[1]);
                                const auto rounded =
                                    static_cast<double>(type_.decode(*type_.encode(product)));
                                return Reals{rounded + static_cast<double>(v[2])};
                              }});
  check_all();
  if (const Gpu gpu; type_.width == 16 && gpu.native_features().contains(Feature::storage16)) {
    properties_.trusts_conversion = true;
    check(gpu, properties_);
  }
}

TEST_P(Exact, DivisionAndRootsOnTheWorstDivider) {
  add("a / b", type_, EXACTLY(a / b));
  add("sqrt(a)", type_, EXACTLY(std::sqrt(a)));
  for (const int units : {-3, 3}) {
    properties_.division_error = units;
    check_all();
  }
}

TEST_P(Exact, RoundingToWholeNumbers) {
  add("floor(a)", type_, EXACTLY(std::floor(a)));
  add("ceil(a)", type_, EXACTLY(std::ceil(a)));
  add("trunc(a)", type_, EXACTLY(std::trunc(a)));
  add("roundEven(a)", type_, EXACTLY(std::nearbyint(a)));
  add("round(a)", type_, EXACTLY(exact_if(std::abs(a - std::trunc(a)) != 0.5, std::round(a))));
  add("fract(a)", type_, EXACTLY(a - std::floor(a)));
  add("modf(a, whole)", type_, EXACTLY(std::modf(a, &b)));
  add("whole", type_, EXACTLY(std::trunc(a)));
  check_all();
}

TEST_P(Exact, Comparisons) {
  add("a == b", u32, EXACTLY(a == b));
  add("a != b", u32, EXACTLY(a != b));
  add("a < b", u32, EXACTLY(a < b));
  add("a <= b", u32, EXACTLY(a <= b));
  add("a > b", u32, EXACTLY(a > b));
  add("a >= b", u32, EXACTLY(a >= b));
  add("unordered_equal(a, b)", u32, EXACTLY(!std::islessgreater(a, b)));
  add("ordered_not_equal(a, b)", u32, EXACTLY(std::islessgreater(a, b)));
  add("unordered_less(a, b)", u32, EXACTLY(!(a >= b)));
  add("unordered_greater(a, b)", u32, EXACTLY(!(a <= b)));
  add("unordered_less_or_equal(a, b)", u32, EXACTLY(!(a > b)));
  add("unordered_greater_or_equal(a, b)", u32, EXACTLY(!(a < b)));
  add("isnan(a)", u32, EXACTLY(std::isnan(a)));
  add("isinf(a)", u32, EXACTLY(std::isinf(a)));

  add("sign(a)", type_, EXACTLY(exact_if(std::islessgreater(a, 0), std::copysign(1, a))));
  add("float(sign(a)) == 0", u32, EXACTLY(exact_if(!std::isnan(a), a == 0)));
  add("step(a, b)", type_, EXACTLY(exact_if(!std::isunordered(a, b), b >= a)));
  add("min(a, b)", type_, EXACTLY(exact_if(std::islessgreater(a, b), std::fmin(a, b))));
  add("max(a, b)", type_, EXACTLY(exact_if(std::islessgreater(a, b), std::fmax(a, b))));
  add("nmin(a, b)", type_, EXACTLY(exact_if(differ_or_are_nonzero(a, b), std::fmin(a, b))));
  add("nmax(a, b)", type_, EXACTLY(exact_if(differ_or_are_nonzero(a, b), std::fmax(a, b))));
  add("clamp(a, b, c)", type_,
      EXACTLY(exact_if(can_clamp(a, b, c) && !std::isnan(a), std::fmin(std::fmax(a, b), c))));
  add("nclamp(a, b, c)", type_,
      EXACTLY(exact_if(can_clamp(a, b, c), std::fmin(std::fmax(a, b), c))));
  check_all();
}

// It starts from the same kind of estimate.
TEST(Int64, DivisionOnTheWorstDivider) {
  const auto divide = [](const Reals& v) {
    const auto [a, b] = std::pair(*u64.encode(v[0]), *u64.encode(v[1]));
    return b == 0 ? Reals{} : Reals{u64.decode(a / b), u64.decode(a % b)};
  };
  for (const int units : {-3, 3}) {
    check(Gpu({.force_lower = {Feature::int64}}),
          {.inputs = {&u64, &u64},
           .generate =
               [](Random& random) { return std::vector{u64.random(random), u64.random(random)}; },
           .samples = 16384,
           .list = {{"v0 / v1, v0 % v1", &u64, divide, 2}},
           .division_error = units});
  }
}

INSTANTIATE_TEST_SUITE_P(Floats, Exact, testing::Values(&f16, &f64),
                         [](const auto& info) { return info.param->vector_prefix; });

}  // namespace
}  // namespace downshift::test
