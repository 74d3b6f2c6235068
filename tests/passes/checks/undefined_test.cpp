#include <gmock/gmock.h>

#include "tests/passes/checks/checked_gpu.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// Each twin is at the very edge of the domain, one outside and one inside.
TEST(UndefinedValues, BeginWhereEachIntegerDomainEnds) {
  const std::string source = R"(void main() {
      uint step = inp[FAULTY];
      o[0] = inp[1] << 31 + step;  // finds undefined: shifts a 32-bit value by 32
      o[1] = -8 >> -int(step);  // finds undefined: by -1
      o[2] = uint(uint64_t(1) << 63 + step >> 60);  // finds undefined: shifts a 64-bit value by 64
      o[3] = uint(uint16_t(1) << uint16_t(15 + step));  // finds undefined: shifts a 16-bit value by 16
      o[4] = 9 % (1 - step);  // finds undefined: divides 9 by zero
      o[5] = (-2147483647 - int(step)) / -int(inp[1]);  // finds undefined: most negative integer by -1
      o[6] = 7 % (2 - 4 * int(step));  // finds undefined: negative operand -2
      o[7] = bitfieldExtract(~0u, 24, 8 + int(step));  // finds undefined: bit field at offset 24
      o[8] = clamp(inp[9], 5 + step, 5u);  // finds undefined: minimum of 6
      o[9] = uint(-0.99 - float(step));  // finds undefined: converts -1.9
      o[10] = int(2147483520.0 + 128 * float(step));  // finds undefined: 32-bit signed
      o[11] = (uvec2(1) << uvec2(3, 31 + step)).y;  // finds undefined: by 32
    })";
  CheckedGpu gpu;
  gpu.run(source);
  EXPECT_THAT(
      first_words(gpu.run(source, {CheckedGpu::Twin::corrected}), 12),
      ElementsAre(1U << 31, -8U, 8, 1U << 15, 0, 2147483647, 1, 255, 5, 0, 2147483520, 1U << 31));
}

TEST(UndefinedValues, BeginWhereEachFloatDomainEnds) {
  const std::string source = R"(void main() {
      float step = float(inp[FAULTY]);
      f[0] = sqrt(-step);  // finds undefined: sqrt of -1
      f[1] = inversesqrt(1 - step);  // finds undefined: inversesqrt of 0
      f[2] = log(1 - step);  // finds undefined: log of 0
      f[3] = log2(1 - step);  // finds undefined: log2 of 0
      f[4] = asin(1 + step);  // finds undefined: asin of 2
      f[5] = acos(-1 - step);  // finds undefined: acos of -2
      f[6] = acosh(1 - step);  // finds undefined: acosh of 0
      f[7] = atanh(step);  // finds undefined: atanh of 1
      f[8] = pow(float(inp[0]), 1 - step);  // finds undefined: pow of 0
      f[9] = atan(float(inp[0]), 1 - step);  // finds undefined: atan of 0 over 0
      f[10] = smoothstep(step, 1, 0.5);  // finds undefined: smoothstep from the edge 1
      f[11] = clamp(0.5, 1 + step, 1.0);  // finds undefined: minimum of 2
      f[12] = mod(3.0, 1 - step);  // finds undefined: remainder of 3 by zero
      f[13] = ldexp(0.25, 128 + int(step));  // finds undefined: exponent 129
    })";
  CheckedGpu gpu;
  gpu.run(source);
  gpu.run(source, {CheckedGpu::Twin::corrected});
}

TEST(UndefinedValues, MayBeThrownAway) {
  const std::string source = R"(layout(local_size_x = 4) in;
    struct Pair { uint set; uint unset; };
    shared uint posted[8];
    uint carried;
    uint rotate(uint x, uint n) { return mix(x << 32 - n | x >> n, x, n == 0); }
    Pair make() { Pair pair; pair.set = 3; return pair; }
    void main() {
      uint i = gl_LocalInvocationIndex;
      uint zero = inp[0];
      uint bad = 1 / zero;
      uint below = subgroupShuffleUp(i + 10, 1);
      posted[i] = i == 0 ? bad : i;
      barrier();
      uint copies[8];
      for (uint k = 0; k < inp[8]; ++k) copies[k] = posted[k];
      carried = bad;
      carried = 4;
      uint late = bad;
      for (uint k = 0; k < inp[2]; ++k) late = k;
      uint sum = subgroupInclusiveAdd(i == 3 ? bad : 1);
      if (i != 1) return;
      o[0] = rotate(6, zero);
      o[1] = below;
      o[2] = bad & zero | bad * zero;
      o[3] = uvec3(bad, 5, bad).zyx.y;
      o[4] = make().set;
      o[5] = copies[inp[2]];
      o[6] = carried + late;
      o[7] = uint(all(bvec2(bad == 1, true)) && zero == 1);
      o[8] = sum;
      o[9] = uint((mat2(1, 2, 3, 4) * mat2(1, 1, bad, bad))[0].y);
      o[10] = uvec2(bad, 9)[inp[1]];
      uint fields;
      o[11] = bitfieldInsert(bitfieldInsert(fields, 7, 0, 16), zero, 16, 16);
    })";
  CheckedGpu gpu;
  EXPECT_THAT(first_words(gpu.run(source), 12), ElementsAre(6, 10, 0, 5, 3, 2, 5, 0, 2, 6, 9, 7));
}

TEST(UndefinedValues, AreFollowedToEveryKindOfUse) {
  const std::string source = R"(layout(local_size_x = 4) in;
    shared uint posted[4];
    uint global;
    uint twice(uint x) { return 2 * x; }
    void keep(out uint to, uint x) { to = x; }
    void main() {
      uint i = gl_LocalInvocationIndex;
      uint zero = inp[0];
      uint a = 1 / zero;  // finds undefined: reaches a branch at line 10
      if (twice(a) == 77) o[0] = 1;
      uint b = 2 / zero;  // finds undefined: reaches the address of inp[...] at line 12
      o[1] = inp[b & 7];
      global = 3 / zero;  // finds undefined: reaches an atomic operation on o[2] at line 14
      atomicAdd(o[2], global);
      uint array[4] = {0, 0, 0, 0};
      keep(array[inp[2]], 4 / zero);  // finds undefined: reaches a store to o[3] at line 17
      o[3] = array[i];
      posted[i] = 5 / (i ^ 1);  // finds undefined: invocation 2 divides 5 by zero, and the value reaches a store to o[4] at line 20
      barrier();
      o[4] = posted[i ^ 3];
      uint c = 6 / (i ^ 3);  // finds undefined: invocation 0 divides 6
      o[5] = subgroupShuffleXor(c, 3);
      uint d = 0;
      for (uint k = 0; k < inp[3]; ++k) d += 7 / (k ^ 1);  // finds undefined: divides 7
      f[6] = length(vec2(d, 1));
    })";
  CheckedGpu gpu;
  gpu.run(source);
  gpu.run(source,
          {.debug_info = runtime::DebugInfo::non_semantic, .version = runtime::SpirvVersion::v1_3});
}

TEST(UndefinedValues, IncludeVariablesThatAreNotSet) {
  CheckedGpu().run(R"(layout(local_size_x = 2) in;
    struct Cell { uint count; vec2 range[2]; };
    shared Cell cells[3];
    shared uint counter;
    uint global;
    uint stale(bool sets) {
      uint kept[2];
      if (sets) kept[inp[1]] = 1;
      return kept[inp[1]];  // finds undefined: reads kept[1] before it is set
    }
    void main() {
      if (gl_LocalInvocationIndex == 1) cells[2].range[1].x = 1;
      barrier();
      f[0] = cells[inp[2]].range[1].x;
      f[1] = cells[inp[2]].range[1].y;  // finds undefined: reads cells[2].range[1].y before it is set
      o[2] = atomicAdd(counter, 1);  // finds undefined: reads counter before
      o[3] = global;  // finds undefined: reads global before
      for (uint k = 0; k < inp[2]; ++k) o[4] = stale(k == 0);
    })",
                   {.workgroups = 3});
}

TEST(UndefinedValues, IncludeLanesThatThePresentedSubgroupLacks) {
  const std::string source = R"(layout(local_size_x = 32) in;
    void main() {
      uint i = gl_LocalInvocationIndex;
      o[i] = subgroupShuffleXor(i, 16);  // finds undefined: its own xor 16
    })";
  EXPECT_EQ(CheckedGpu({.subgroup_size = 32}).run(source, {CheckedGpu::Twin::corrected})[3], 19);
  CheckedGpu narrow({.subgroup_size = 4});
  narrow.run(source);
  narrow.run(R"(layout(local_size_x = 4) in;
    void main() {
      uint i = gl_LocalInvocationIndex;
      if (i == inp[2]) return;
      o[i] = subgroupShuffle(i, 1);
      o[i] = subgroupShuffle(i, 2);  // finds undefined: reads lane 2, which is inactive
    })");
}

TEST(Finding, WithoutDebugInformationNamesTheInstruction) {
  CheckedGpu gpu;
  gpu.run_unjudged("layout(local_size_x = 5) in; void main() { o[0] = 1 << inp[40]; }",
                   {.workgroups = 3, .debug_info = runtime::DebugInfo::none});
  EXPECT_THAT(gpu.take_messages(), ElementsAre(AllOf(HasSubstr("= OpShiftLeftLogical: undefined"),
                                                     HasSubstr("at OpStore %"))));
}

TEST(Finding, SurvivesAnOptimizer) {
  CheckedGpu gpu;
  gpu.run_unjudged("void main() { uint x; for (uint k = 0; k < inp[3]; ++k) x += k; o[0] = x; }",
                   {.optimize = true});
  EXPECT_THAT(gpu.take_messages(), ElementsAre(HasSubstr("never set")));
}

TEST(Finding, ThatDoesNotFitIsCounted) {
  std::string source = "void main() {\n";
  for (int line = 0; line < 20; ++line) {
    source += "o[" + std::to_string(line) + "] = 1 / inp[0];\n";
  }
  CheckedGpu gpu({.settings = {{"checks", "undefined"}}});
  gpu.run_unjudged(source + "}", {});
  const std::vector<std::string> messages = gpu.take_messages();
  EXPECT_THAT(messages, testing::Contains(HasSubstr("divides 1 by zero")).Times(16));
  EXPECT_THAT(messages, testing::Contains(HasSubstr(": 4 findings were dropped")));
}

TEST(Precision, SparesWhatIsPromisedOrDoesNotMatter) {
  CheckedGpu().run(R"(void main() {
      float tiny = uintBitsToFloat(inp[5]);
      float nan = uintBitsToFloat(0x7FC00000 + inp[0]);
      mediump float largest = 65504.0 * float(inp[1]);
      mediump int least = -32768 * int(inp[1]);
      mediump float unused = largest * largest;
      f[0] = tiny + 1.0;
      f[1] = inp[0] == 1 ? unused : largest;
      o[2] = least;
      o[3] = uint((floatBitsToUint(nan) & 0x7FFFFFFF) > 0x7F800000);
      f[4] = sin(6.28 * float(inp[1]));
      mediump uint wide = 256 * inp[256];
      o[5] = wide;  // finds precision: mediump value 65536
      o[6] = uint(tiny > 0);  // finds precision: 32-bit subnormal
      o[7] = uint(isnan(nan));  // finds precision: tests a NaN
    })");
}

TEST(DrawingUndefinedValues, CountInAnOutputOnlyAtTheEnd) {
  CheckedGpu().draw(R"(layout(location = 0) out float spare;
    void main() {
      gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
      spare = log(float(gl_VertexIndex));  // finds undefined: vertex 0 of instance 0 takes log of 0, and the value reaches the output spare
    })",
                    R"(layout(location = 0) out uvec4 color;
    void main() {
      uvec2 at = uvec2(gl_FragCoord.xy);
      color = uvec4(1 / at.x);
      if (at.y == 7) {
        o[0] = 3 / (at.x ^ 2);  // finds undefined: pixel (2, 7) divides 3
        discard;
      }
      color = uvec4(2 / (at.x + 8 * at.y ^ 43));  // finds undefined: pixel (3, 5) divides 2 by zero, and the value reaches the output color
    })");
}

}  // namespace
}  // namespace downshift::test
