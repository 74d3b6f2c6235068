#include <gmock/gmock.h>

#include <numeric>

#include "passes/ir/binary/tools.h"
#include "tests/support/effort.h"
#include "tests/support/gpu.h"
#include "tests/support/optimize.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using runtime::SpirvVersion;
using testing::HasSubstr;
using testing::Not;

constexpr uint32_t invocations = 8;

// The words of `u` count up from 1, those of `texels` too, and `push` is {1000, 2000}.
constexpr const char* frame = R"(#version 460
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 8) in;
layout(binding = 0) uniform U { uint a, b, c, d; uvec4 v; uvec4 rows[3]; } u;
layout(binding = 1) buffer Out { uint results[]; };
layout(binding = 2) uniform utextureBuffer texels;
layout(push_constant) uniform Push { uint a, b; } push;
void main() {
  uint id = gl_LocalInvocationIndex, sum = 0;
  ${body}
  results[id] += sum;
})";

Words compile(const std::string& body, SpirvVersion version = SpirvVersion::v1_5) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, substitute(frame, {{"body", body}}),
                               version);
}

Words run(const Gpu& gpu, const Words& code) {
  Words numbers(20);
  std::iota(numbers.begin(), numbers.end(), 1);
  const runtime::Buffer input(gpu.device(), numbers);
  const runtime::Buffer output(gpu.device(), invocations * sizeof(uint32_t));
  const runtime::Resources resources{.buffers = {{input, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER},
                                                 output,
                                                 {input, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}},
                                     .push_constants = runtime::bytes_of(std::array{1000, 2000})};
  runtime::Kernel(gpu.device(), {code}, resources).dispatch();
  return output.read();
}

class Uniforms : public testing::Test {
 protected:
  // Returns the lowered assembly.
  std::string expect_results(const Words& code, const Words& expected) const {
    EXPECT_EQ(run(gpu, code), expected);
    return gpu.lowered_assembly(code);
  }

  void expect_untouched(const Words& code, const Words& expected) const {
    EXPECT_EQ(run(gpu, code), expected);
    EXPECT_FALSE(gpu.rewrote(code));
  }

  const Gpu gpu{{.passes = {OptIn::common_uniform_elim}}};
};

// glslang gives each load a pointer of its own, and the pass removes those that it leaves unused.
size_t count_loads(const std::string& assembly, const std::string& address) {
  return count_occurrences(assembly, " " + address + "\n");
}

TEST_F(Uniforms, ReuseALoadThatDominates) {
  const std::string assembly = expect_results(
      compile("sum = u.b * push.a; if (id > 5) sum += u.b + push.a + push.b; sum += u.b;"),
      {2002, 2002, 2002, 2002, 2002, 2002, 5004, 5004});
  EXPECT_EQ(count_loads(assembly, "%u %int_1"), 1);
  EXPECT_EQ(count_loads(assembly, "%push %int_0"), 1);
  EXPECT_GT(assembly.find("%push %int_1"), assembly.find("OpBranchConditional"));
  EXPECT_THAT(assembly, Not(HasSubstr("OpLoad %U ")));
}

TEST_F(Uniforms, MoveRepeatedLoadsNoFurtherThanOutOfControlFlow) {
  // The && leaves a phi at the start of the block that the load moves to.
  const std::string assembly = expect_results(compile(R"(
    bool is_middle = id > 1 && results[id] + id < 6;
    if (is_middle) { for (uint i = 0; i < id; ++i) sum += u.c; }
    else if (id == 7) { sum = u.c * 100; })"),
                                              {0, 0, 6, 9, 12, 15, 0, 300});
  EXPECT_EQ(count_loads(assembly, "%u %int_2"), 1);
  const size_t phi = assembly.find("OpPhi");
  EXPECT_GT(assembly.find("%u %int_2"), phi);
  EXPECT_LT(assembly.find("%u %int_2"), assembly.find("OpSelectionMerge", phi));
}

TEST_F(Uniforms, ShareExtracts) {
  const std::string assembly =
      expect_results(compile("uvec4 v = u.v; if (id < 2) sum = u.v.y; else sum = u.v.y * v.w;"),
                     {6, 6, 48, 48, 48, 48, 48, 48});
  EXPECT_EQ(count_occurrences(assembly, "%u %int_4"), 1);
  EXPECT_EQ(count_occurrences(assembly, "OpCompositeExtract"), 1);
}

TEST_F(Uniforms, LeaveARunTimeIndexBehindItsGuard) {
  expect_untouched(compile("if (id < 2) sum = u.rows[id].x; else if (id < 3) sum = u.rows[id].x;"),
                   {9, 13, 17, 0, 0, 0, 0, 0});
}

TEST_F(Uniforms, ShareImagesOnlyWithinABlock) {
  const std::string assembly = expect_results(compile(R"(
    sum = texelFetch(texels, 1).x + texelFetch(texels, int(id)).x;
    if (id == 0) sum += texelFetch(texels, 9).x * texelFetch(texels, 4).x;)"),
                                              {53, 4, 5, 6, 7, 8, 9, 10});
  EXPECT_EQ(count_occurrences(assembly.substr(assembly.find("OpLabel")), "%texels"), 2);
}

TEST_F(Uniforms, LetALoopSeeItsOwnStoresToABufferBlock) {
  const Words code = compile(R"(
    if (id != 0) return;
    for (uint i = 0; i < 4; ++i) { results[1] += u.b; results[2] += results[1] * u.b; })",
                             SpirvVersion::v1_0);
  const std::string assembly = expect_results(code, {0, 8, 40, 0, 0, 0, 0, 0});
  EXPECT_THAT(assembly, HasSubstr("BufferBlock"));
  EXPECT_EQ(count_loads(assembly, "%u %int_1"), 1);
}

TEST_F(Uniforms, LeaveVolatileLoadsAlone) {
  const std::string plain = ir::disassemble(compile("sum = u.b * u.b;"));
  const auto edited = [&](const std::string& after, const std::string& addition) {
    std::string text = plain;
    text.insert(text.find('\n', text.find(after)), addition);
    return ir::assemble(text, 0x10500);
  };
  const Words fours(invocations, 4);
  expect_untouched(edited("OpDecorate %u ", "\nOpDecorate %u Volatile"), fours);
  expect_untouched(edited("OpDecorate %u ", "\nOpMemberDecorate %U 1 Volatile"), fours);
  const std::string first_load = plain.substr(plain.find("OpLoad", plain.find("%u %int_1")), 20);
  expect_untouched(edited(first_load, " Volatile"), fours);
}

// Statements that read the same few members from all over a nest of control flow.
std::string make_statements(Random& random, uint32_t depth, bool is_in_loop) {
  constexpr auto reads =
      std::to_array<const char*>({"u.a", "u.d", "push.b", "u.v.z", "(u.v * sum).y", "u.v.wz.y",
                                  "u.rows[2].y", "(u.rows[2] + id).x", "u.rows[id % 3].y"});
  const auto read = [&] { return std::string(random.among(reads)); };
  const auto choice = [&](int ways) {
    return "(sum + id + " + read() + ") % " + std::to_string(ways);
  };
  const auto block = [&](bool loops) {
    return "{" + make_statements(random, depth - 1, loops) + "}";
  };
  const std::string i = "i" + std::to_string(depth);

  std::string text;
  for (uint32_t count = 1 + random.below(3); count > 0; --count) {
    switch (depth == 0 ? 0 : random.below(6)) {
      case 0:
        text += "sum = sum * 31 + " + read() + ";\n";
        break;
      case 1:
        text += "if (id > 1 && " + choice(3) + " != 0)";
        text += block(is_in_loop) + " else ";
        text += block(is_in_loop);
        break;
      case 2:
        text += substitute("for (uint ${i} = 0; ${i} < (id + ${read}) % 4; ${i} += u.a)",
                           {{"i", i}, {"read", read()}});
        text += block(true);
        break;
      case 3:
        text += "switch (" + choice(3) + ") { case 0: ";
        text += block(false) + " case 1: ";
        text += block(false) + " break; }";
        break;
      case 4:
        text += "if (" + choice(7) + " == 0) ";
        text += is_in_loop ? random.among(std::array{"break;", "continue;"})
                           : "{ results[id] = sum; return; }";
        break;
      default:
        text += "if (" + choice(2) + " == 0)";
        text += block(is_in_loop);
    }
  }
  return text;
}

TEST_F(Uniforms, GiveTheDriversOwnResultsInRandomControlFlow) {
  const Gpu plain;
  for (uint32_t seed = 0; seed < 6 * effort(); ++seed) {
    Random random(seed);
    const std::string body = make_statements(random, 3, false) + "sum += u.a * u.a;";
    SCOPED_TRACE(body);
    const Words code = compile(body, seed % 2 == 0 ? SpirvVersion::v1_0 : SpirvVersion::v1_6);
    const Words expected = run(plain, code);
    EXPECT_EQ(run(gpu, optimized(code)), expected);
    const std::string assembly = expect_results(code, expected);
    for (const char* member : {"%u %int_0", "%u %int_3", "%u %int_4", "%push %int_1"}) {
      EXPECT_LE(count_loads(assembly, member), 1) << member;
    }
  }
}

}  // namespace
}  // namespace downshift::test
