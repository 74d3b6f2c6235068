#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "passes/ir/binary/tools.h"
#include "tests/support/effort.h"
#include "tests/support/gpu.h"
#include "tests/support/inexact.h"
#include "tests/support/optimize.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr int64_t limit = 1 << 24;
constexpr const char* integer_arithmetic =
    "Op(I(Add|Sub|Mul|Equal|NotEqual)|[SU](Div|Mod|Rem|Negate|Less|Greater))|"
    " [SU](Abs|Sign|Min|Max|Clamp) |OpSelect %(v.)?u?int";

Words compile(const std::string& body,
              runtime::SpirvVersion version = runtime::SpirvVersion::v1_5) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, "#version 460\n" + body, version);
}

class IntToFloat : public testing::Test {
 protected:
  // Returns the lowered assembly.
  std::string expect_all_in_floats(const Words& code) const {
    std::string assembly = gpu.lowered_assembly(code);
    EXPECT_THAT(assembly, Not(ContainsRegex(integer_arithmetic)));
    return assembly;
  }

  const TemporaryFolder folder;
  const std::filesystem::path log_file = folder.path() / "log";
  const Gpu gpu{{.passes = {OptIn::int_to_float},
                 .settings = {{"log_level", "info"}, {"log_file", log_file}}}};
};

struct Operation {
  std::string_view glsl;  // Of a and b, both of type I. U is its unsigned form, and F its float.
  int64_t (*model)(int64_t a, int64_t b);
};

// Negative numbers stand for large unsigned ones.
constexpr int64_t u(int64_t number) {
  return static_cast<uint32_t>(number);
}

#define MODEL(formula) \
  []([[maybe_unused]] int64_t a, [[maybe_unused]] int64_t b) -> int64_t { return formula; }

constexpr auto operations = std::to_array<Operation>({
    {"a + b", MODEL(a + b)},
    {"a - b", MODEL(a - b)},
    {"U(a) - U(b)", MODEL(a - b)},
    {"a * b", MODEL(a* b)},
    {"a / b", MODEL(a / b)},
    {"a % b", MODEL((a % b + b) % b)},
    {"U(abs(a)) / U(abs(b))", MODEL(std::abs(a) / std::abs(b))},
    {"U(abs(a)) % U(abs(b))", MODEL(std::abs(a) % std::abs(b))},
    {"-a", MODEL(-a)},
    {"sign(a)", MODEL(a < 0 ? -1 : std::min<int64_t>(a, 1))},
    {"min(a, b)", MODEL(std::min(a, b))},
    {"max(a, b)", MODEL(std::max(a, b))},
    {"min(U(a), U(b))", MODEL(u(a) < u(b) ? a : b)},
    {"max(U(a), U(b))", MODEL(u(a) < u(b) ? b : a)},
    {"clamp(a, -1000, 77)", MODEL(std::clamp<int64_t>(a, -1000, 77))},
    {"clamp(U(a), 5u, 1000u)", MODEL(std::clamp<int64_t>(u(a), 5, 1000))},
    {"equal(a, b)", MODEL(a == b)},
    {"notEqual(U(a), U(~0u))", MODEL(a != -1)},
    {"lessThan(a, b)", MODEL(a < b)},
    {"lessThanEqual(a, b)", MODEL(a <= b)},
    {"greaterThan(a, b)", MODEL(a > b)},
    {"greaterThanEqual(a, b)", MODEL(a >= b)},
    {"lessThan(U(a), U(b))", MODEL(u(a) < u(b))},
    {"lessThanEqual(U(a), U(b))", MODEL(u(a) <= u(b))},
    {"greaterThan(U(a), U(b))", MODEL(u(a) > u(b))},
    {"greaterThanEqual(U(a), U(b))", MODEL(u(a) >= u(b))},
    {"mix(a, b, lessThan(a, I(0)))", MODEL(a < 0 ? b : a)},
    {"I(F(a) * 0.25)", MODEL(a / 4)},
    {"U(F(U(abs(a))) * 0.5)", MODEL(std::abs(a) / 2)},
    {"floatBitsToInt(F(a * 0))", MODEL(0)},
});

using Pair = std::array<int32_t, 2>;

// Of every magnitude, with many dividends at or next to a multiple of the divisor. No b is zero.
std::vector<Pair> make_pairs() {
  constexpr auto edges = std::to_array<int32_t>({1, -1, 2, 3, -3, 6, 4095, limit - 1, 1 - limit});
  std::vector<Pair> pairs;
  for (const int32_t b : edges) {
    pairs.push_back({0, b});
    for (const int32_t a : edges) {
      pairs.push_back({a, b});
    }
  }
  Random random(3);
  const auto number = [&] {
    const auto magnitude = static_cast<int32_t>(1 + random.below((2U << random.below(24)) - 1));
    return random.one_in(2) ? magnitude : -magnitude;
  };
  while (pairs.size() < size_t{3072} * effort()) {
    const int32_t b = number();
    const int32_t a = number();
    pairs.push_back({random.one_in(2) ? a : a / b * b - static_cast<int32_t>(random.below(2)), b});
  }
  return pairs;
}

Words compile_operations(uint32_t components) {
  std::string results;
  for (size_t index = 0; index < operations.size(); ++index) {
    results += "results[i][" + std::to_string(index) + "] = I(" +
               std::string(operations[index].glsl) + ");\n";
  }
  const std::string scalar_names = R"(
    #define I int
    #define U uint
    #define F float
    #define equal(x, y) (x == y)
    #define notEqual(x, y) (x != y)
    #define lessThan(x, y) (x < y)
    #define lessThanEqual(x, y) (x <= y)
    #define greaterThan(x, y) (x > y)
    #define greaterThanEqual(x, y) (x >= y))";
  const std::string vector_names = "#define I ivec2\n#define U uvec2\n#define F vec2";
  return compile(substitute(R"(${names}
    layout(local_size_x = 16) in;
    layout(binding = 0) buffer In { I operands[][2]; };
    layout(binding = 1) buffer Out { I results[][${count}]; };
    void main() {
      uint i = gl_GlobalInvocationID.x;
      I a = operands[i][0], b = operands[i][1];
      ${results}
    })",
                            {{"names", components == 1 ? scalar_names : vector_names},
                             {"count", std::to_string(operations.size())},
                             {"results", results}}),
                 components == 1 ? runtime::SpirvVersion::v1_0 : runtime::SpirvVersion::v1_6);
}

void check_operations(const Gpu& gpu, const Words& code, uint32_t components) {
  const std::vector<Pair> pairs = make_pairs();
  const auto place = [&](size_t pair, size_t column, size_t columns) {
    return (pair / components * columns + column) * components + pair % components;
  };
  Words input(pairs.size() * 2);
  for (size_t pair = 0; pair < pairs.size(); ++pair) {
    input[place(pair, 0, 2)] = static_cast<uint32_t>(pairs[pair][0]);
    input[place(pair, 1, 2)] = static_cast<uint32_t>(pairs[pair][1]);
  }
  const Words results = gpu.compute({code}, input, pairs.size() * operations.size(),
                                    {runtime::count_of(pairs) / components / 16});

  for (size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      const auto [a, b] = pairs[pair];
      const int64_t expected = operation.model(a, b);
      // Two negative numbers, read as unsigned, are both far above the limit.
      const bool compares_large = a < 0 && b < 0 && operation.glsl.ends_with("(U(a), U(b))");
      if (std::abs(expected) <= limit && !compares_large) {
        ASSERT_EQ(static_cast<int32_t>(results[place(pair, index, operations.size())]), expected)
            << operation.glsl << " with a = " << a << ", b = " << b;
      }
    }
  }
}

TEST_F(IntToFloat, OperationsAreExactBelowTheLimit) {
  for (const uint32_t components : {1U, 2U}) {
    const Words code = compile_operations(components);
    check_operations(gpu, code, components);
    expect_all_in_floats(code);
  }
}

TEST_F(IntToFloat, DivisionIsExactWithTheWorstDivider) {
  const Words code = compile_operations(1);
  const runtime::ShaderStage seen_by_the_layer(gpu.device(), {code}, VK_SHADER_STAGE_COMPUTE_BIT);
  const Gpu plain;
  for (const int units : {-2, 2}) {
    check_operations(plain, with_inexact_division(gpu.lowered(code).at(0), units), 1);
  }
}

TEST_F(IntToFloat, LosesBitsAboveTheLimitButOnlyInArithmetic) {
  const Words code = compile(R"(
    layout(binding = 0) buffer In { uint below, at, pattern; };
    layout(binding = 1) buffer Out { uint results[]; };
    uint pass_on(uint x) { return x; }
    void main() {
      uint kept = pattern;
      results[0] = below + 1;
      results[1] = at + 1;
      results[2] = pattern + 0 * below;
      results[3] = pass_on(kept) ^ 1;
      results[4] = at * at;
    })");
  EXPECT_EQ(gpu.compute({code}, {limit - 1, limit, 0x12345679}, 5),
            (Words{limit, limit, 0x12345680, 0x12345678, 0xFFFFFF00}));
}

TEST_F(IntToFloat, ConvertsWhereAnIntegerIsNeededAndLogsIt) {
  const Words code = compile(R"(
    layout(local_size_x = 8) in;
    layout(constant_id = 0) const int bias = 4;
    layout(binding = 0) buffer In { int seeds[]; };
    layout(binding = 1) buffer Out { int total; int results[]; };
    struct Pair { int first; float second; };
    shared int neighbours[8];
    int calls = 0;
    int collatz(inout int n, out ivec2 split) {
      ++calls;
      split = ivec2(n / 10, n % 10);
      n = n % 2 == 0 ? n / 2 : 3 * n + 1;
      return n - bias;
    }
    void main() {
      uint id = gl_LocalInvocationIndex;
      int n = seeds[id], sum = 0;
      int digits[10], table[3] = int[](5, 6, 7);
      for (int i = 0; i < 10; ++i) digits[i] = -i;
      while (n != 1) {
        ivec2 split;
        sum += collatz(n, split);
        digits[split.y] += split[n & 1];
        switch (n % 3) { case 0: sum -= table[n % 2]; break; case 2: sum ^= 5 << (n % 4); }
      }
      Pair pair = Pair(sum + calls, 0.5);
      neighbours[id] = pair.first * 2;
      barrier();
      atomicAdd(total, digits[id + 1] - 1);
      results[id] = neighbours[7 - id] + findMSB(abs(sum)) + digits[id];
    })");
  const runtime::Shader shader{code, {{0, runtime::bytes_of(9)}}};
  const Words seeds = {1, 2, 7, 27, 97, 256, 871, 1000};
  const Words expected = Gpu().compute(shader, seeds, 9);
  EXPECT_EQ(gpu.compute(shader, seeds, 9), expected);
  EXPECT_EQ(gpu.compute({optimized(code), shader.specialization}, seeds, 9), expected);
  EXPECT_THAT(expect_all_in_floats(code),
              AllOf(HasSubstr("%sum = OpVariable %_ptr_Function_float"),
                    HasSubstr("%digits = OpVariable %_ptr_Function__arr_float")));
  EXPECT_THAT(read_text(log_file),
              AllOf(HasSubstr("int_to_float: these stayed integer: atomics (1 OpAtomicIAdd)"),
                    HasSubstr("bit operations (1 FindSMsb, 1 OpBitwiseAnd, 1 OpBitwiseXor"),
                    ContainsRegex("indices \\([0-9]+ OpAccessChain, 1 OpSwitch\\)"),
                    HasSubstr("memory and interfaces (")));
}

TEST_F(IntToFloat, StaysInFloatsThroughPhis) {
  const Words code = ir::assemble(R"(
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %Out Block
    OpMemberDecorate %Out 0 Offset 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 1
    OpDecorate %next RelaxedPrecision
    %void = OpTypeVoid
    %action = OpTypeFunction %void
    %bool = OpTypeBool
    %int = OpTypeInt 32 1
    %zero = OpConstant %int 0
    %one = OpConstant %int 1
    %bound = OpConstant %int 30000
    %divisor = OpConstant %int -1000
    %unset = OpUndef %int
    %Out = OpTypeStruct %int
    %out_block = OpTypePointer StorageBuffer %Out
    %out_int = OpTypePointer StorageBuffer %int
    %out = OpVariable %out_block StorageBuffer
    %main = OpFunction %void None %action
    %start = OpLabel
    OpBranch %loop
    %loop = OpLabel
    %older = OpPhi %int %zero %start %newer %loop
    %newer = OpPhi %int %one %start %next %loop
    %spare = OpPhi %int %unset %start %older %loop
    %next = OpIAdd %int %older %newer
    %goes_on = OpSLessThan %bool %next %bound
    OpLoopMerge %end %loop None
    OpBranchConditional %goes_on %loop %end
    %end = OpLabel
    %rest = OpSRem %int %next %divisor
    %slot = OpAccessChain %out_int %out %zero
    OpStore %slot %rest
    OpReturn
    OpFunctionEnd)",
                                  0x10300);
  EXPECT_EQ(gpu.compute({code}, {}, 1), Words{368});  // The Fibonacci number is 46368.
  const std::string assembly = expect_all_in_floats(code);
  EXPECT_EQ(count_occurrences(assembly, "OpPhi %float"), 3);
  EXPECT_EQ(count_occurrences(assembly, "OpConvertFToS"), 1);
  EXPECT_THAT(assembly, Not(HasSubstr("RelaxedPrecision")));
}

TEST_F(IntToFloat, TruncatesOnlyWhatMayHaveAFraction) {
  const Words code = compile(R"(
    layout(binding = 0) buffer In { float given; };
    layout(binding = 1) buffer Out { int results[]; };
    void main() {
      float x = given, y = x;
      results[0] = int(floor(x)) * 2;
      results[1] = int(ceil(x)) * 2;
      results[2] = int(round(x)) * 2;
      results[3] = int(roundEven(x)) * 2;
      results[4] = int(x - fract(x)) * 2;
      results[5] = int(trunc(x)) * 2;
      results[6] = int(x) * 2;
      float fraction = fract(y);
      y -= 0.5;
      results[7] = int(y - fraction) * 2;
    })");
  const Words results = gpu.compute({code}, {std::bit_cast<uint32_t>(-2.75F)}, 8);
  EXPECT_THAT(std::vector<int32_t>(results.begin(), results.end()),
              testing::ElementsAre(-6, -4, -6, -6, -6, -4, -4, -6));
  // The shader's own, and one each for the last two.
  EXPECT_EQ(count_occurrences(expect_all_in_floats(code), " Trunc "), 3);
}

TEST_F(IntToFloat, LeavesAShaderWithoutArithmeticAlone) {
  const Words code = compile(R"(
    layout(binding = 0) buffer In { uint bits; };
    layout(binding = 1) buffer Out { uint result; };
    void main() { result = ~bits; })");
  EXPECT_EQ(gpu.compute({code}, {0x12345679}, 1), Words{0xEDCBA986});
  EXPECT_FALSE(gpu.rewrote(code));
  EXPECT_THAT(read_text(log_file), HasSubstr("stayed integer: bit operations (1 OpNot)"));
}

}  // namespace
}  // namespace downshift::test
