// Outside compute, nothing says which invocations share a subgroup or whether helper lanes take
// part. So each invocation records its lane and a ballot, and the model takes that as the active
// set, once the ballots have been checked against each other.

#include <gtest/gtest.h>

#include <map>

#include "samples/runtime/graphics.h"
#include "tests/passes/subgroup/batch.h"
#include "tests/passes/subgroup/routes.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using runtime::compile_glsl;

constexpr uint32_t side = 16;
constexpr uint32_t rounds = 8;  // Each is one instance of the draw, with operands of its own.
constexpr uint32_t records = rounds * side * side;

constexpr const char* recorder = R"(${header}
${functions}
struct Witness { uvec4 ballot; uint lane; };
layout(binding = 2) writeonly buffer Witnesses { Witness witnesses[]; };

void take_part(uint round, uint invocation) {
  const uint row = round * gl_SubgroupSize + gl_SubgroupInvocationID;
  const uint record = round * ${records_per_round}u + invocation;
  if (takes_part(row)) {
    witnesses[record] = Witness(subgroupBallot(true), gl_SubgroupInvocationID);
    run_cases(row, record);
  }
}
)";

struct alignas(16) Witness {
  Ballot ballot;
  uint32_t lane;
};

// Slanted edges leave many quads partly covered.
constexpr const char* triangle = R"(#version 460
layout(location = 0) flat out uint round;
void main() {
  const vec2 corners[] = {{-0.9, -0.8}, {0.95, -0.3}, {-0.2, 0.9}};
  gl_Position = vec4(corners[gl_VertexIndex], 0, 1);
  round = gl_InstanceIndex;
})";

constexpr const char* fragment_main = R"(
layout(location = 0) flat in uint round;
layout(location = 0) out uvec4 color;
void main() {
  if (${condition}) {
    take_part(round, uint(gl_FragCoord.y) * ${side}u + uint(gl_FragCoord.x));
  }
  color = uvec4(1);
})";

constexpr const char* vertex_main = R"(
void main() {
  take_part(gl_InstanceIndex, gl_VertexIndex);
  gl_Position = vec4(0, 0, 0, 1);
  gl_PointSize = 1;
})";

constexpr const char* plain_fragment = R"(#version 460
layout(location = 0) out uvec4 color;
void main() { color = uvec4(1); })";

// For each round and ballot, how many invocations recorded it from each lane.
using Census = std::map<std::pair<uint32_t, Ballot>, std::map<uint32_t, uint32_t>>;

std::string with_recorder(const Batch& batch, const std::string& main) {
  return substitute(recorder, {{"header", subgroup_glsl_header},
                               {"functions", batch.glsl()},
                               {"records_per_round", std::to_string(side * side)}}) +
         main;
}

Census draw_and_check(const Gpu& gpu, Batch& batch, const runtime::GraphicsState& state,
                      uint32_t vertices) {
  const size_t words = batch.record_words();
  const runtime::Buffer input(gpu.device(), batch.input());
  const runtime::Buffer output(gpu.device(), Words(records * words));
  const runtime::Buffer witness_buffer(gpu.device(), std::vector<Witness>(records));
  const runtime::Canvas canvas(gpu.device(), {side, side});
  const runtime::GraphicsPipeline pipeline(gpu.device(), canvas, state,
                                           {.buffers = {input, output, witness_buffer}});
  canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    for (uint32_t round = 0; round < rounds; ++round) {
      vkCmdDraw(commands, vertices, 1, 0, round);
    }
  });

  Census census;
  const Words results = output.read();
  const std::vector<Witness> witnesses = witness_buffer.read<Witness>();
  for (uint32_t record = 0; record < records; ++record) {
    const auto& [ballot, lane] = witnesses[record];
    const LaneMask active = to_mask(ballot);
    const uint32_t round = record / (side * side);
    if (active.any()) {
      EXPECT_TRUE(active[lane]);
      EXPECT_EQ(active & ~batch.taking_part(round), LaneMask());
      batch.check(round, lane, active, std::span(results).subspan(record * words, words));
      ++census[{round, ballot}][lane];
    }
  }
  batch.report();
  return census;
}

Census check_in_fragments(const Gpu& gpu, const Cases& cases, const std::string& condition) {
  Batch batch(cases, gpu.lanes(), rounds);
  const std::string main =
      substitute(fragment_main, {{"condition", condition}, {"side", std::to_string(side)}});
  const runtime::GraphicsState state{
      .vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, triangle)},
      .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, with_recorder(batch, main))}};
  Census census = draw_and_check(gpu, batch, state, 3);
  EXPECT_TRUE(gpu.rewrote(state.fragment.code));
  return census;
}

Cases some_emulated_cases(const Gpu& gpu, uint32_t turn) {
  constexpr size_t wanted = 4;
  const std::vector<Type> types = operand_types();
  const Cases cases =
      emulated(typed_cases(types[turn % types.size()], turn, gpu.lanes()) + ballot_cases(),
               gpu.native_features());
  return sample(cases, (cases.size() + wanted - 1) / wanted, turn);
}

class DrawingFragments : public testing::TestWithParam<Route> {};

TEST_P(DrawingFragments, MatchTheModelAmongHelperLanes) {
  const Gpu gpu(GetParam().options());
  for (uint32_t turn = 0; turn < effort(); ++turn) {
    check_in_fragments(gpu, some_emulated_cases(gpu, sampling_seed(GetParam()) + turn), "true");
  }
}

TEST_P(DrawingFragments, MatchTheModelWithoutHelperLanes) {
  const Gpu gpu(GetParam().options());
  const Census census = check_in_fragments(
      gpu, some_emulated_cases(gpu, sampling_seed(GetParam()) + 3), "!gl_HelperInvocation");

  // Every lane that a ballot names can write, so each must have recorded that ballot equally often.
  for (const auto& [key, counts] : census) {
    std::map<uint32_t, uint32_t> expected;
    for (const uint32_t lane : lanes_in(to_mask(key.second))) {
      expected[lane] = counts.begin()->second;
    }
    EXPECT_EQ(counts, expected);
  }
}

INSTANTIATE_TEST_SUITE_P(, DrawingFragments, testing::ValuesIn(graphics_routes()),
                         testing::PrintToStringParamName());

std::vector<Route> vertex_routes() {
  return (driver_abilities().subgroup.supportedStages & VK_SHADER_STAGE_VERTEX_BIT) != 0
             ? graphics_routes()
             : std::vector<Route>{};
}

class DrawingVertices : public testing::TestWithParam<Route> {};
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(DrawingVertices);

void check_in_vertices(const Gpu& gpu, const Cases& cases) {
  Batch batch(cases, gpu.lanes(), rounds);
  const runtime::GraphicsState state{
      .vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, with_recorder(batch, vertex_main))},
      .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, plain_fragment)},
      .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
  draw_and_check(gpu, batch, state, 16);
  EXPECT_TRUE(gpu.rewrote(state.vertex.code));
}

TEST_P(DrawingVertices, MatchTheModel) {
  const Gpu gpu(GetParam().options());
  check_in_vertices(gpu, some_emulated_cases(gpu, sampling_seed(GetParam())));
}

INSTANTIATE_TEST_SUITE_P(, DrawingVertices, testing::ValuesIn(vertex_routes()),
                         testing::PrintToStringParamName());

class DrawingAtSize : public testing::TestWithParam<uint32_t> {};

TEST_P(DrawingAtSize, MatchesTheModel) {
  const uint32_t size = GetParam();
  const Gpu gpu({.subgroup_size = size});
  Cases cases = typed_cases(uint_type, size / 2, size) + ballot_cases();
  // The upper lanes of a wide subgroup are inactive here, so a random lane seldom gives a result.
  std::erase_if(cases, [&](const Case& one) {
    const bool reads_far_lane =
        size > current_driver().lanes && one.glsl.find("pick") != std::string::npos;
    return reads_far_lane || (size < 4 && needs_four_lanes(one));
  });
  cases = sample(cases, effort() == 1 ? 12 : 2, size);

  check_in_fragments(gpu, cases, "true");
  if ((gpu.presented().subgroup.supportedStages & VK_SHADER_STAGE_VERTEX_BIT) != 0) {
    std::erase_if(cases, needs_four_lanes);  // Quads are not offered in this stage.
    check_in_vertices(gpu, cases);
  }
}

INSTANTIATE_TEST_SUITE_P(, DrawingAtSize, testing::ValuesIn(foreign_subgroup_sizes()));

// On lavapipe, each vertex is then the one active lane of its subgroup.
TEST(DrawingUnderAProfile, MatchesTheModelInVertices) {
  const Gpu gpu({.force_lower = {Feature::subgroup_clustered, Feature::subgroup_rotate},
                 .settings = {{"profile", "swiftshader"}}});
  Cases cases = typed_cases(uint_type, 2, 4) + ballot_cases();
  std::erase_if(cases, [](const Case& one) {
    return std::ranges::any_of(
        std::array{"Shuffle", "Rotate", "Broadcast(", "Quad"},
        [&](const char* move) { return one.glsl.find(move) != std::string::npos; });
  });
  check_in_vertices(gpu, cases);
}

TEST(PresentedStages, LeaveOutFragmentsWhenQuadsAreEmulated) {
  const Gpu gpu({.force_lower = {Feature::subgroup_quad}});
  EXPECT_EQ(gpu.presented().subgroup.supportedStages & VK_SHADER_STAGE_FRAGMENT_BIT, 0);
}

TEST(PresentedStages, AreOnlyComputeWhenWorkgroupMemoryIsNeeded) {
  const Gpu gpu({.force_lower = subgroup_features});
  EXPECT_EQ(gpu.presented().subgroup.supportedStages, VK_SHADER_STAGE_COMPUTE_BIT);
}

}  // namespace
}  // namespace downshift::test
