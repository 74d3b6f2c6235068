#include <gmock/gmock.h>

#include <functional>
#include <utility>

#include "samples/runtime/graphics.h"
#include "tests/support/features.h"
#include "tests/support/gpu.h"
#include "tests/support/optimize.h"
#include "tests/support/subgroup_glsl.h"

namespace downshift::test {
namespace {

using runtime::compile_glsl;
using testing::Each;
using testing::ElementsAre;

constexpr uint32_t poison = 0xDEADBEEF;

GpuOptions poisoned(GpuOptions options = {}) {
  options.settings["checks"] = "poison";
  return options;
}

Words kernel(const std::string& source, const std::string& directives = "") {
  return compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, subgroup_glsl_header + directives + R"(
      layout(binding = 0) readonly buffer In { uint given[]; };
      layout(binding = 1) buffer Out { uint result[]; };)" +
                                                       source);
}

struct Move {
  const char* glsl;
  // The lane that `lane` reads, which may not exist.
  std::function<int64_t(int64_t lane, int64_t size)> source;
};

std::vector<Move> moves() {
  return {
      {"subgroupShuffle(x, lane * 2)", [](int64_t lane, int64_t) { return lane * 2; }},
      {"subgroupShuffle(x, lane + 256)", [](int64_t lane, int64_t) { return lane + 256; }},
      {"subgroupShuffleXor(x, 1)", [](int64_t lane, int64_t) { return lane ^ 1; }},
      {"subgroupShuffleXor(x, 16)", [](int64_t lane, int64_t) { return lane ^ 16; }},
      {"subgroupShuffleUp(x, 3)", [](int64_t lane, int64_t) { return lane - 3; }},
      {"subgroupShuffleUp(x, given[0])", [](int64_t lane, int64_t) { return lane - 0xFFFFFFFF; }},
      {"subgroupShuffleDown(x, 3)", [](int64_t lane, int64_t) { return lane + 3; }},
      {"subgroupShuffleDown(x, given[0])", [](int64_t lane, int64_t) { return lane + 0xFFFFFFFF; }},
      {"subgroupBroadcast(x, 1)", [](int64_t, int64_t) { return 1; }},
      {"subgroupBroadcast(x, 2)", [](int64_t, int64_t) { return 2; }},
      {"subgroupBroadcast(x, 20)", [](int64_t, int64_t) { return 20; }},
      {"subgroupBroadcastFirst(x)", [](int64_t, int64_t) { return 0; }},
      {"subgroupRotate(x, 3)", [](int64_t lane, int64_t size) { return (lane + 3) % size; }},
      {"subgroupClusteredRotate(x, 1, 2)", [](int64_t lane, int64_t) { return lane ^ 1; }},
      {"subgroupQuadSwapVertical(x)", [](int64_t lane, int64_t) { return lane ^ 2; }},
      {"subgroupQuadBroadcast(x, 1)", [](int64_t lane, int64_t) { return lane / 4 * 4 + 1; }},
      {"floatBitsToUint(subgroupShuffleDown(vec2(1, uintBitsToFloat(x)), 1).y)",
       [](int64_t lane, int64_t) { return lane + 1; }},
  };
}

// Every third lane sits out, and the last subgroup is partial.
void expect_poison_in_absent_lanes(const Gpu& gpu) {
  const uint32_t size = gpu.lanes();
  const uint32_t invocations = 2 * size - 1;
  const std::vector<Move> all = moves();
  std::string source = "layout(local_size_x = " + std::to_string(invocations) + R"() in;
      void main() {
        const uint lane = gl_SubgroupInvocationID;
        const uint id = gl_SubgroupID * gl_SubgroupSize + lane;
        const uint x = 0x40000000 + id;
        if (lane % 3 != 1) {)";
  Words expected(all.size() * invocations);
  for (size_t row = 0; row < all.size(); ++row) {
    source += "result[" + std::to_string(row * invocations) + " + id] = " + all[row].glsl + ";\n";
    for (uint32_t id = 0; id < invocations; ++id) {
      const uint32_t lane = id % size;
      const int64_t from = all[row].source(lane, size);
      const int64_t other = id - lane + from;
      const bool is_there = from >= 0 && std::cmp_less(from, size) &&
                            std::cmp_less(other, invocations) && from % 3 != 1;
      if (lane % 3 != 1) {
        expected[row * invocations + id] =
            is_there ? 0x40000000 + static_cast<uint32_t>(other) : poison;
      }
    }
  }
  const Words results = gpu.compute({kernel(source + "}}")}, {0xFFFFFFFF}, expected.size());
  for (size_t row = 0; row < all.size(); ++row) {
    const auto row_of = [&](const Words& words) {
      const auto part = std::span(words).subspan(row * invocations, invocations);
      return Words(part.begin(), part.end());
    };
    EXPECT_EQ(row_of(results), row_of(expected)) << all[row].glsl;
  }
}

TEST(PoisonedLanes, AreExactlyTheAbsentOnes) {
  expect_poison_in_absent_lanes(Gpu(poisoned()));
}

TEST(PoisonedLanes, FollowThePresentedSize) {
  expect_poison_in_absent_lanes(Gpu(poisoned({.subgroup_size = 32})));
  if (current_driver().lanes > 4) {
    expect_poison_in_absent_lanes(Gpu(poisoned({.subgroup_size = 4})));
  }
}

TEST(PoisonedLanes, NeedNoBallotFromTheDriver) {
  expect_poison_in_absent_lanes(Gpu(poisoned({.force_lower = {Feature::subgroup_ballot}})));
}

TEST(PoisonedLanes, HaveThePatternInEveryType) {
  const Gpu gpu(poisoned());
  const Words code = kernel(R"(void main() {
      const uint x = given[0];
      result[0] = subgroupShuffleUp(uint8_t(x), 1);
      result[1] = subgroupShuffleUp(uint16_t(x), 1);
      result[2] = float16BitsToUint16(subgroupShuffleUp(float16_t(x), 1));
      result[3] = unpackUint2x32(subgroupShuffleUp(uint64_t(x), 1)).y;
      result[4] = unpackDouble2x32(subgroupShuffleUp(double(x), 1)).x;
      result[5] = uint(subgroupShuffle(x == 7, 0));
    })");
  EXPECT_THAT(gpu.compute({code}, {7}, 6), ElementsAre(0xDE, 0xDEAD, 0xDEAD, poison, poison, 1));
}

TEST(PoisonedLanes, IncludeThoseOfTheOlderExtension) {
  const Gpu gpu(poisoned());
  const Words code = compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
      #extension GL_ARB_shader_ballot : require
      layout(local_size_x = 2) in;
      layout(binding = 0) buffer In { uint given[]; };
      layout(binding = 1) buffer Out { uint result[]; };
      void main() {
        const uint id = gl_LocalInvocationIndex;
        result[id] = readInvocationARB(id + 5, given[0]);
        result[id + 2] = readInvocationARB(id + 5, 2);
      })",
                                  runtime::SpirvVersion::v1_0);
  EXPECT_THAT(gpu.compute({code}, {1}, 4), ElementsAre(6, 6, poison, poison));
}

TEST(DrawingPoisoned, LeavesQuadsWithHelperLanesAlone) {
  const Gpu gpu(poisoned());
  const runtime::GraphicsState state = {
      .vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, R"(#version 460
          void main() { gl_Position = vec4(-0.5, -0.5, 0, 1); gl_PointSize = 1; })")},
      .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, subgroup_glsl_header + std::string(R"(
          layout(location = 0) out uvec4 color;
          void main() {
            const uvec2 place = uvec2(gl_FragCoord.xy) + 10;
            color = uvec4(subgroupQuadSwapDiagonal(place), subgroupShuffle(place, 200));
          })"))},
      .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
  const runtime::Canvas canvas(gpu.device(), {2, 2});
  const runtime::GraphicsPipeline pipeline(gpu.device(), canvas, state);
  const auto pixels = canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 1, 1, 0, 0);
  });
  EXPECT_THAT(pixels.front(), ElementsAre(11, 11, poison, poison));
}

constexpr const char* partly_written = R"(
    layout(local_size_x = 3, local_size_y = 2) in;
    layout(constant_id = 0) const uint length = 8;
    struct Part { ivec2 v; float a[3]; };
    shared uint words[length];
    shared Part parts[7];
    shared struct { mat2 m; bool b; uint last[9]; } lone;
    void main() {
      const uint id = gl_LocalInvocationIndex;
      words[id] = id;
      barrier();
      if (id == 5) {
        const uint at = gl_WorkGroupID.x * 8;
        result[at] = words[4];
        result[at + 1] = words[6];
        result[at + 2] = words[length - 1];
        result[at + 3] = parts[6].v.y;
        result[at + 4] = floatBitsToUint(parts[1].a[2]);
        result[at + 5] = floatBitsToUint(lone.m[1][1]);
        result[at + 6] = uint(lone.b);
        result[at + 7] = lone.last[8];
        // The next workgroup may get this one's memory.
        words[6] = parts[6].v.y = 0;
      }
    })";

void expect_poison_in_unwritten_memory(const Gpu& gpu, const std::string& directives = "") {
  constexpr uint32_t workgroups = 40;
  const runtime::Shader shader = {kernel(partly_written, directives),
                                  {{0, runtime::bytes_of(100u)}}};
  Words expected;
  for (uint32_t workgroup = 0; workgroup < workgroups; ++workgroup) {
    expected.insert(expected.end(), {4, poison, poison, poison, poison, poison, 1, poison});
  }
  EXPECT_EQ(gpu.compute(shader, {}, expected.size(), {workgroups}), expected);
}

TEST(PoisonedMemory, IsAllThatTheShaderHasNotWritten) {
  const Gpu gpu(poisoned());
  expect_poison_in_unwritten_memory(gpu);
  expect_poison_in_unwritten_memory(gpu, R"(#extension GL_KHR_memory_scope_semantics : require
                                            #pragma use_vulkan_memory_model
                                           )");
}

TEST(PoisonedMemory, FillsLargeWorkgroups) {
  const Gpu gpu(poisoned({.force_lower = {Feature::large_workgroups}}));
  const Words code = kernel(R"(layout(local_size_x = 512) in;
      shared uint a[1024];
      void main() { result[gl_LocalInvocationIndex] = a[1023 - gl_LocalInvocationIndex]; })");
  EXPECT_THAT(gpu.compute({code}, {}, 512), Each(poison));
}

TEST(PoisonedMemory, SparesWhatIsInitialized) {
  const Gpu gpu(poisoned());
  const Words code = kernel(R"(shared uint zeroed[4] = {}; shared uint other;
                               void main() { result[0] = zeroed[3]; result[1] = other; })",
                            "#extension GL_EXT_null_initializer : require\n");
  EXPECT_THAT(gpu.compute({code}, {}, 2), ElementsAre(0, poison));
}

TEST(PoisonedMemory, IncludesBlocksOfTypesThatAreOnlyStored) {
  const Gpu gpu(poisoned());
  // Only a driver can offer blocks.
  const VkBool32 has_blocks =
      driver_abilities().explicit_layout.workgroupMemoryExplicitLayout16BitAccess;
  ASSERT_EQ(gpu.presented().explicit_layout.workgroupMemoryExplicitLayout16BitAccess, has_blocks);
  if (has_blocks == VK_FALSE) {
    return;
  }
  const Words code = kernel(R"(shared Block { uint16_t u[2]; f16vec2 f; int8_t i; };
      void main() { result[0] = uint(u[1]); result[1] = int(4 * float(f.y)); result[2] = int(i); })",
                            "#extension GL_EXT_shared_memory_block : require\n");
  EXPECT_THAT(gpu.compute({code}, {}, 3), ElementsAre(0xDEAD, -1709u, 0xFFFFFFDE));
}

TEST(PoisonedOperations, AreThoseOutsideTheirDomain) {
  const Words code = kernel(R"(void main() {
      const uint zero = given[0];
      const uvec2 shifted = uvec2(1) << uvec2(zero + 31, zero + 32);
      result[0] = shifted.x;
      result[1] = shifted.y;
      result[2] = 7 / zero;
      result[3] = (int(zero) - 1) % 3;
      result[4] = uint(float(zero) - 3);
      result[5] = floatBitsToUint(pow(float(zero) - 1, 2.0));
      result[6] = uint16_t(1) << uint16_t(zero + 16);
      result[7] = mix(5u << 32 - zero, 5u, zero == 0);
    })");
  EXPECT_THAT(Gpu(poisoned()).compute({code}, {0}, 8),
              ElementsAre(1U << 31, poison, poison, poison, poison, poison, 0xDEAD, 5));
}

TEST(PoisonedVariables, AreThoseNotSetSinceTheirFunctionBegan) {
  const Words code = kernel(R"(uint global;
      uint stale(bool sets) { uint kept[3]; if (sets) kept[2] = 1; return kept[2]; }
      void main() {
        uvec2 local;
        local.x = 2;
        for (uint i = 0; i < given[0]; ++i) result[i] = stale(i == 0);
        result[2] = local.x;
        result[3] = local.y;
        result[4] = global;
      })");
  EXPECT_THAT(Gpu(poisoned()).compute({code}, {2}, 5), ElementsAre(1, poison, 2, poison, poison));
}

TEST(PoisonedVariables, IncludeThoseThatAnOptimizerRemoved) {
  const Words code = optimized(
      kernel("void main() { uint x; for (uint i = 0; i < given[0]; ++i) x += i; result[0] = x; }"));
  EXPECT_THAT(Gpu(poisoned()).compute({code}, {3}, 1), ElementsAre(poison + 3));
}

TEST(DrawingPoisoned, ShowsOutputsThatAreNotWritten) {
  const Gpu gpu(poisoned());
  const runtime::GraphicsState state = {
      .vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, R"(#version 460
          layout(location = 0) out uvec2 passed;
          void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1; passed.x = 1; })")},
      .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, R"(#version 460
          layout(location = 0) flat in uvec2 passed;
          layout(location = 0) out uvec4 color;
          void main() { color.xyz = uvec3(passed, 2); })")},
      .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
  const runtime::Canvas canvas(gpu.device(), {1, 1});
  const runtime::GraphicsPipeline pipeline(gpu.device(), canvas, state);
  const auto pixels = canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 1, 1, 0, 0);
  });
  EXPECT_THAT(pixels.front(), ElementsAre(1, poison, 2, poison));
}

TEST(Poison, LeavesCorrectShadersTheirResults) {
  // A sum over the workgroup that reads past the subgroup's end, and then ignores what it read.
  const Words sum = kernel(R"(layout(local_size_x = 37) in;
      shared uint totals[37];
      void main() {
        uint x = given[gl_LocalInvocationIndex];
        const uint lanes = subgroupBallotBitCount(subgroupBallot(true));
        for (uint step = gl_SubgroupSize / 2; step > 0; step /= 2) {
          const uint above = subgroupShuffleDown(x, step);
          x += gl_SubgroupInvocationID + step < lanes ? above : 0;
        }
        if (subgroupElect()) totals[gl_SubgroupID] = x;
        barrier();
        if (gl_LocalInvocationIndex == 0) {
          for (uint i = 0; i < gl_NumSubgroups; ++i) result[0] += totals[i];
        }
      })");
  const Words plain = kernel("void main() { result[0] = subgroupAdd(given[0]); }");
  const Gpu gpu(poisoned());
  EXPECT_THAT(gpu.compute({sum}, Words(37, 3), 1), ElementsAre(111));
  EXPECT_TRUE(gpu.rewrote(sum));
  EXPECT_THAT(gpu.compute({plain}, {3}, 1), ElementsAre(3));
  EXPECT_FALSE(gpu.rewrote(plain));
}

}  // namespace
}  // namespace downshift::test
