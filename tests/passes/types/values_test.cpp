// What is done with values of emulated types besides arithmetic.

#include <gmock/gmock.h>

#include "tests/passes/types/mixes.h"
#include "tests/support/assembly.h"
#include "tests/support/optimize.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using runtime::bytes_of;
using runtime::SpirvVersion;

constexpr const char* buffers = R"(
layout(binding = 0) readonly buffer In { uint x[]; };
layout(binding = 1) writeonly buffer Out { uint y[]; };
)";

Words compile(const std::string& rest, SpirvVersion version = SpirvVersion::v1_5) {
  return compile_with_types(buffers + rest, version);
}

class Values : public testing::TestWithParam<Mix> {
 protected:
  Gpu gpu{GetParam().options()};
};

TEST_P(Values, KeepTheirBitsThroughCasts) {
  const Words code = compile(R"(void main() {
    const uint64_t wide = pack64(uvec2(x[0], x[1]));
    const u16vec4 shorts = unpack16(wide);
    const f16vec4 halves = uint16BitsToFloat16(shorts.wzyx);
    const i8vec4 bytes = unpack8(int(packFloat2x16(halves.xy)));
    const double real = int64BitsToDouble(pack64(float16BitsToInt16(halves)));
    y[0] = pack32(bytes.yxwz);
    y[1] = unpackDouble2x32(real).y;
    y[2] = uint(pack16(bytes.xw));
    y[3] = uint(doubleBitsToUint64(packDouble2x32(uvec2(x[1], x[0]))) >> 16);
    y[4] = unpack8(shorts.y).y;
    y[5] = float16BitsToUint16(unpackFloat2x16(x[1]).x);
  })");
  EXPECT_EQ(gpu.compute({code}, {0x84030201, 0x08878605}, 6),
            (Words{0x05868708, 0x02018403, 0xFFFF8687, 0x02010887, 0x84, 0x8605}));
}

TEST_P(Values, AreRearranged) {
  const std::string source = R"(
  struct Held { i64vec3 v; uint8_t b; };
  Held turn(Held h, inout int16_t turns) { ++turns; return Held(h.v.yzx, h.b + uint8_t(200)); }
  uint twice(uint v) { return 2 * v; }
  uint16_t twice(uint16_t v) { return v + v; }
  void main() {
    const i64vec2 pair = i64vec2(x[0], x[1]) << 32;
    Held h = Held(i64vec3(pair, -1), uint8_t(0));
    int16_t turns = int16_t(0);
    for (uint i = 0; i < x[2]; ++i) { h = turn(h, turns); }
    h.v[uint8_t(x[3])] += 5l << 32;
    const i64vec3 chosen = mix(h.v, i64vec3(9l << 32), equal(h.v, pair.xxx));
    const int table[3] = {10, 20, 30};
    y[0] = uint((h.v.zyx + 0)[uint16_t(x[3])] >> 32);
    y[1] = uint(chosen.x >> 32) + 16 * uint(chosen.y >> 32) + 256 * uint(chosen.z >> 32);
    y[2] = h.b + table[turns] + twice(x[0]) + twice(uint16_t(0x8000 + x[0]));
    y[3] = uint((x[0] > 1 ? pair : pair.yx).x >> 32);
  })";
  const Words old = compile(source, SpirvVersion::v1_0);
  for (const Words& code : {old, optimized(old), optimized(compile(source))}) {
    EXPECT_EQ(gpu.compute({code}, {3, 4, 2, 2}, 4), (Words{~0U, 0x990 - 1, 144 + 30 + 6 + 6, 3}));
  }
}

TEST_P(Values, AreSpecialized) {
  const Words code = compile(R"(
  layout(constant_id = 0) const int8_t small = int8_t(1);
  layout(constant_id = 1) const uint16_t count = uint16_t(1);
  layout(constant_id = 2) const int64_t large = 1;
  layout(constant_id = 3) const float16_t part = 1.0hf;
  layout(constant_id = 4) const double real = 1;
  layout(constant_id = 5) const uint64_t unset = 0x700000000ul;
  const int64_t product = large * int64_t(small);
  const uint16_t wrapped = count * uint16_t(0x8001);
  const i64vec2 both = i64vec2(large, product);
  void main() {
    uint local[uint(count)];
    y[0] = small;
    y[1] = wrapped + local.length();
    y[2] = uint(both[x[0]] >> 32);
    y[3] = float16BitsToUint16(part);
    y[4] = unpackDouble2x32(real).y;
    y[5] = uint(unset >> 32);
  })");
  const runtime::Shader shader{code,
                               {{0, bytes_of(int8_t{-3})},
                                {1, bytes_of(uint16_t{6})},
                                {2, bytes_of(int64_t{5} << 32)},
                                {3, bytes_of(uint16_t{0x8001})},
                                {4, bytes_of(-2.0)}}};
  EXPECT_EQ(gpu.compute(shader, {1}, 6), (Words{~2U, 12, ~14U, 0x8001, 0xC0000000, 7}));
}

// For what GLSL cannot express.
constexpr const char* integer_declarations = R"(
%char = OpTypeInt 8 1
%uchar = OpTypeInt 8 0
%short = OpTypeInt 16 1
%ushort = OpTypeInt 16 0
%int = OpTypeInt 32 1
%long = OpTypeInt 64 1
%chars = OpTypeVector %char 4
%uchars = OpTypeVector %uchar 4
%shorts = OpTypeVector %short 4
%one = OpConstant %long 1
%two = OpConstant %long 2
%three = OpSpecConstantOp %long IAdd %one %two
%nearly_least = OpConstant %short -32000
%nearly_most = OpConstant %ushort 65000)";

std::vector<int64_t> map_longs(const Gpu& gpu, const std::string& body,
                               const std::vector<int64_t>& input) {
  const Words code =
      AssemblyKernel{
          .version = SpirvVersion::v1_6,
          .capabilities = {"Int8", "Int16", "Int64", "DotProduct", "DotProductInputAll",
                           "DotProductInput4x8Bit", "DotProductInput4x8BitPacked"},
          .declarations = integer_declarations,
          .input = {"%long", 8},
          .output = {"%long", 8},
          .body = "OpCopyMemory %to %from\n%x = OpLoad %long %to\n%low = OpSConvert %int %x\n" +
                  body + "\nOpStore %to %y"}
          .assemble();
  const runtime::Buffer in(gpu.device(), input);
  const runtime::Buffer out(gpu.device(), input);
  runtime::Kernel(gpu.device(), {code}, {.buffers = {in, out}})
      .dispatch({runtime::count_of(input)});
  return out.read<int64_t>();
}

TEST_P(Values, SelectCases) {
  const std::string cases = R"(
    OpSelectionMerge %end None
    OpSwitch %selector %other -2 %first ${label} %second 5 %first
    %first = OpLabel
    OpBranch %end
    %second = OpLabel
    OpBranch %end
    %other = OpLabel
    OpBranch %end
    %end = OpLabel
    %y = OpPhi %long %one %first %two %second %three %other)";
  const std::vector<int64_t> input = {-2, 5, 0x100000005, 254, 100};
  EXPECT_EQ(
      map_longs(gpu,
                "%selector = OpCopyObject %long %x" + substitute(cases, {{"label", "0x100000005"}}),
                input),
      (std::vector<int64_t>{1, 1, 2, 3, 3}));
  EXPECT_EQ(
      map_longs(gpu, "%selector = OpSConvert %char %x" + substitute(cases, {{"label", "100"}}),
                input),
      (std::vector<int64_t>{1, 1, 1, 1, 2}));
}

TEST_P(Values, HaveDotProducts) {
  const auto dot = [&](const std::string& instruction, int64_t operand) {
    const std::string body =
        "%s = OpBitcast %chars %low\n%u = OpBitcast %uchars %low\n"
        "%w = OpBitcast %shorts %x\n%d = " +
        instruction + "\n%y = " +
        (instruction.find("%long") == std::string::npos ? "OpSConvert" : "OpCopyObject") +
        " %long %d";
    return map_longs(gpu, body, {operand}).front();
  };
  constexpr int64_t bytes = 0x0102F003;  // 3, -16 or 240, 2, 1
  EXPECT_EQ(dot("OpSDot %int %s %s", bytes), 14 + 256);
  EXPECT_EQ(dot("OpUDot %uchar %u %u", bytes), 14 + 240 * 240 % 256);
  EXPECT_EQ(dot("OpSUDot %long %low %low PackedVectorFormat4x8Bit", bytes), 14 - 16 * 240);
  EXPECT_EQ(dot("OpSDotAccSat %long %w %w %x", 0x7FFF7FFF7FFF7FFF), 0x7FFF80007FFB8003);
  EXPECT_EQ(dot("OpSDotAccSat %long %w %w %x", 0x7FFFFFFFFFFF7FFF), INT64_MAX);
  EXPECT_EQ(dot("OpSUDotAccSat %short %s %u %nearly_least", bytes), -32768);
  EXPECT_EQ(dot("OpUDotAccSat %ushort %u %u %nearly_most", bytes), -1);
}

INSTANTIATE_TEST_SUITE_P(, Values,
                         testing::ValuesIn(mixes({{Feature::int8, Feature::int16, Feature::float64},
                                                  {Feature::int64, Feature::float16}})),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace downshift::test
