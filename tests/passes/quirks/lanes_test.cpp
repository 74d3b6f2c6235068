// The quirks that change which invocations run together, and in which order.

#include <map>
#include <set>

#include "tests/passes/quirks/kernels.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/optimize.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using runtime::SpirvVersion;
using testing::Each;
using testing::ElementsAre;
using Triple = std::array<uint32_t, 3>;

struct LaneRecord {
  uint32_t visits;
  uint32_t ids_agree;
  uint32_t subgroup;
  uint32_t lane;
  uint32_t running;
  uint32_t size;
  uint32_t subgroups;
  uint32_t lanes_from_here;  // By gl_SubgroupGeMask.
};

// Each invocation writes a LaneRecord at its global index.
constexpr const char* lane_recorder = R"(
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
void main() {
  const uvec3 id = gl_LocalInvocationID, size = gl_WorkGroupSize;
  const uint at = 8 * (gl_WorkGroupID.x * size.x * size.y * size.z + gl_LocalInvocationIndex);
  atomicAdd(words[at], 1);
  words[at + 1] = uint(gl_LocalInvocationIndex == (id.z * size.y + id.y) * size.x + id.x &&
                       gl_GlobalInvocationID == gl_WorkGroupID * size + id);
  words[at + 2] = gl_SubgroupID;
  words[at + 3] = gl_SubgroupInvocationID;
  words[at + 4] = subgroupAdd(1u);
  words[at + 5] = gl_SubgroupSize;
  words[at + 6] = gl_NumSubgroups;
  words[at + 7] = subgroupBallotBitCount(gl_SubgroupGeMask);
})";

// Checks all that Vulkan promises of the ids, and returns the records of the first workgroup.
std::vector<LaneRecord> record_lanes(const Gpu& gpu, Triple size, runtime::Shader shader = {},
                                     SpirvVersion version = SpirvVersion::v1_5) {
  SCOPED_TRACE(testing::PrintToString(size));
  shader.code = quirk_kernel(lane_recorder, version);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    shader.specialization[axis] = runtime::bytes_of(size.at(axis));
  }
  const size_t count = size_t{size[0]} * size[1] * size[2];
  const Words words = gpu.compute(shader, {}, 3 * count * 8, {3});
  std::vector<LaneRecord> records(3 * count);
  std::memcpy(records.data(), words.data(), words.size() * sizeof(uint32_t));
  for (const LaneRecord& record : records) {
    EXPECT_THAT((Words{record.visits, record.ids_agree, record.size, record.lanes_from_here}),
                ElementsAre(1, 1, gpu.lanes(), gpu.lanes() - record.lane));
  }
  records.resize(count);

  std::map<uint32_t, std::set<uint32_t>> lanes_by_subgroup;
  for (const LaneRecord& record : records) {
    EXPECT_TRUE(lanes_by_subgroup[record.subgroup].insert(record.lane).second);
  }
  for (const LaneRecord& record : records) {
    EXPECT_EQ(record.running, lanes_by_subgroup[record.subgroup].size());
    EXPECT_EQ(record.subgroups, lanes_by_subgroup.size());
    EXPECT_LT(record.subgroup, record.subgroups);
  }
  return records;
}

Words column_of(const std::vector<LaneRecord>& records, uint32_t LaneRecord::* member) {
  Words column(records.size());
  std::ranges::transform(records, column.begin(), std::mem_fn(member));
  return column;
}

TEST(LaneQuirks, KeepEveryPromiseAboutIdsTogetherAndAtAnySize) {
  Random random(1);
  for (const uint32_t lanes : {2U, current_driver().lanes, 32U}) {
    const Gpu gpu(with_quirks("all", {.subgroup_size = lanes}));
    for (uint32_t round = 0; round < 3 * effort(); ++round) {
      record_lanes(gpu, {1 + random.below(12), 1 + random.below(8), 1 + random.below(2)});
    }
  }
  record_lanes(Gpu(with_quirks("all", {.force_lower = {Feature::large_workgroups}})), {32, 20, 1});
}

TEST(TiledLanes, RunDownTheColumnsOfFourRows) {
  const auto records =
      record_lanes(Gpu(with_quirks("tiled_lanes", {.subgroup_size = 8})), {4, 4, 1});
  EXPECT_EQ(column_of(records, &LaneRecord::subgroup),
            (Words{0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1}));
  EXPECT_EQ(column_of(records, &LaneRecord::lane),
            (Words{0, 4, 0, 4, 1, 5, 1, 5, 2, 6, 2, 6, 3, 7, 3, 7}));
}

TEST(TiledLanes, LeaveAWorkgroupOfOneRowOrWithoutSubgroupsUntouched) {
  const Gpu gpu(with_quirks("tiled_lanes"));
  for (const char* source :
       {"layout(local_size_x = 16, local_size_y_id = 0) in; void main() { words[0] = "
        "subgroupMin(gl_LocalInvocationID.x); }",
        "layout(local_size_x = 4, local_size_y = 4) in; void main() { "
        "words[gl_LocalInvocationIndex] = 1; }"}) {
    const Words code = quirk_kernel(source);
    gpu.compute({code}, {}, 16);
    EXPECT_FALSE(gpu.rewrote(code)) << source;
  }
}

TEST(PartialSubgroups, YieldWhereSubgroupsArePromisedToBeFull) {
  const Gpu gpu(with_quirks("partial_subgroups", {.subgroup_size = 32}));
  const auto running = [&](uint32_t width, const runtime::Shader& shader, SpirvVersion version) {
    return record_lanes(gpu, {width, 2, 1}, shader, version).front().running;
  };
  constexpr auto full = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  EXPECT_EQ(running(32, {}, SpirvVersion::v1_5), 8);
  EXPECT_EQ(running(32, {.flags = full}, SpirvVersion::v1_5), 32);
  EXPECT_EQ(running(32, {.required_subgroup_size = 32}, SpirvVersion::v1_5), 32);
  EXPECT_EQ(running(32, {}, SpirvVersion::v1_6), 32);
  EXPECT_EQ(running(16, {}, SpirvVersion::v1_6), 8);
}

TEST(PartialSubgroups, KeepQuadsWholeAndTakeClustersWiderThanWhatRuns) {
  const Words code = quirk_kernel(R"(
      layout(local_size_x = 8) in;
      void main() {
        const uint i = gl_LocalInvocationIndex;
        words[i] = subgroupQuadSwapDiagonal(i) + 10 * subgroupClusteredAdd(1u, )" +
                                  std::to_string(current_driver().lanes) + "); }");
  EXPECT_THAT(Gpu(with_quirks("partial_subgroups")).compute({code}, {}, 8),
              ElementsAre(43, 42, 41, 40, 47, 46, 45, 44));
}

TEST(ReverseOrder, StartsWithTheLastWorkgroupUnlessTheDispatchMayHaveABase) {
  const Gpu gpu(with_quirks("reverse_order"));
  const Words code = quirk_kernel("void main() { words[gl_GlobalInvocationID.x] += 1; }");
  EXPECT_THAT(gpu.compute({code}, {}, 5, {4}), ElementsAre(1, 1, 1, 1, 0));

  const runtime::Buffer out(gpu.device(), Words(5));
  const runtime::Kernel kernel(gpu.device(), {code}, {.buffers = {out, out}},
                               VK_PIPELINE_CREATE_DISPATCH_BASE_BIT);
  gpu.device().run([&](VkCommandBuffer commands) {
    kernel.bind(commands);
    vkCmdDispatchBase(commands, 2, 0, 0, 2, 1, 1);
  });
  EXPECT_THAT(out.read(), ElementsAre(0, 0, 1, 1, 0));

  // A CPU driver gives each of its threads some workgroups, which that runs in ascending order.
  constexpr uint32_t count = 4096;
  const Words tickets = gpu.compute(
      {quirk_kernel("void main() { words[1 + gl_WorkGroupID.x] = atomicAdd(words[0], 1); }")}, {},
      1 + count, {count});
  uint32_t before_predecessor = 0;
  for (uint32_t id = 16; id < count; ++id) {
    before_predecessor += tickets[1 + id] < tickets[1 + id - 16] ? 1 : 0;
  }
  EXPECT_GT(before_predecessor, count * 3 / 4);
}

class DerivativeGroups : public testing::TestWithParam<const char*> {};

TEST_P(DerivativeGroups, KeepTheirNeighbours) {
  const Words code = quirk_kernel(substitute(R"(
      #extension GL_KHR_compute_shader_derivatives : require
      layout(local_size_x = 8, local_size_y = 4, derivative_group_${kind}KHR) in;
      void main() {
        words[gl_LocalInvocationIndex] = uint(dFdx(float(gl_LocalInvocationID.x))) * subgroupMax(1u);
      })",
                                             {{"kind", GetParam()}}));
  EXPECT_THAT(Gpu(with_quirks("all")).compute({code}, {}, 32), Each(1));
}

INSTANTIATE_TEST_SUITE_P(
    , DerivativeGroups,
    testing::ValuesIn(driver_abilities().compute_derivatives.computeDerivativeGroupQuads == VK_TRUE
                          ? std::vector<const char*>{"quads", "linear"}
                          : std::vector<const char*>()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(DerivativeGroups);

// A random program takes its subgroups to be full, so it must ask for that to be portable. One that
// does not ask computes what the model does for the lanes that run.
void check_random_program(const Gpu& gpu, uint32_t index, uint32_t running_lanes) {
  const uint64_t seed = uint64_t{gpu.lanes()} << 32 | index;
  const divergent::Shape shape{running_lanes, 3 * gpu.lanes()};
  const divergent::Program program = index % 2 == 0
                                         ? divergent::generate(seed, shape)
                                         : divergent::generate_with_barriers(seed, shape);
  const std::string source = divergent::to_glsl(program);
  runtime::Shader shader{runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source)};
  if (index / 2 % 2 == 1) {
    shader.code = optimized(shader.code);
  }
  if (running_lanes == gpu.lanes()) {
    shader.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  Words input(size_t{3} * shape.workgroup_size);
  std::ranges::generate(input, [random = Random(seed)]() mutable { return random.word(); });
  EXPECT_TRUE(gpu.compute(shader, input, input.size(), {3}) == divergent::evaluate(program, input))
      << "program " << index << " on " << running_lanes << " of " << gpu.lanes() << " lanes\n"
      << source;
  EXPECT_TRUE(gpu.rewrote(shader.code));
}

TEST(RandomPrograms, SurviveAllQuirks) {
  for (const uint32_t lanes : {8U, 32U}) {
    const Gpu gpu(with_quirks("all", {.subgroup_size = lanes}));
    for (uint32_t index = 0; index < 2 * effort(); ++index) {
      check_random_program(gpu, index + lanes / 32, lanes);
      check_random_program(gpu, index + 2, lanes == 8 ? 4 : 8);
    }
  }
}

}  // namespace
}  // namespace downshift::test
