// Both CPU drivers give a shuffle the real value of an inactive lane, which hides a lowering that
// reads one. So these tests lower a shader first, and then run the result under the poison check.

#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "tests/passes/subgroup/batch.h"
#include "tests/passes/subgroup/routes.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using enum Feature;
using passes::SizeRange;
using testing::HasSubstr;
using testing::Not;

constexpr FeatureSet moves_only = {subgroup_ballot, subgroup_shuffle};

passes::Target target_with(FeatureSet kept, SizeRange sizes) {
  return {.features = (all_features - subgroup_features) | kept,
          .subgroup_size = sizes.max,
          .subgroup_sizes = sizes,
          .lanes_run_in_lockstep = true};
}

passes::Lowered lower_for(const passes::Target& target, const Words& code,
                          const passes::Stage& stage = {}) {
  const passes::Outcome outcome = passes::lower(code, {.target = target, .validate = true}, stage);
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw std::runtime_error(failure->message);
  }
  return std::get<passes::Lowered>(outcome);
}

Gpu poisoned_gpu(uint32_t lanes) {
  return Gpu({.subgroup_size = lanes, .settings = {{"checks", "poison"}}});
}

// Those that lanes may hand values through: moves, and the folds that are made of them.
Cases crossing_cases(uint32_t turn, uint32_t lanes, FeatureSet kept) {
  const Type type = turn % 2 == 0 ? uint_type : float_type;
  return emulated(typed_cases(type, turn, lanes), kept);
}

class UnderPoison : public testing::TestWithParam<Route> {};

TEST_P(UnderPoison, NoRouteReadsAnInactiveLane) {
  const uint32_t lanes = current_driver().lanes;
  const uint32_t turn = sampling_seed(GetParam());
  const passes::Target target = target_with(GetParam().kept, {lanes, lanes});
  check_in_compute(
      poisoned_gpu(lanes),
      sample(crossing_cases(turn, lanes, GetParam().kept), effort() == 1 ? 6 : 1, turn),
      {.prepare = [&](const Words& code) { return lower_for(target, code).words; }});
}

// Lavapipe is slow to compile these, and poison shows the same on any driver.
std::vector<Route> routes_to_poison() {
  return current_driver().family == DriverFamily::lavapipe && effort() == 1
             ? std::vector{all_routes().at(current_driver().lanes / 4)}
             : all_routes();
}

INSTANTIATE_TEST_SUITE_P(, UnderPoison, testing::ValuesIn(routes_to_poison()),
                         testing::PrintToStringParamName());

TEST(OtherLoweringsUnderPoison, OperationsOnEmulatedTypes) {
  const uint32_t lanes = current_driver().lanes;
  passes::Target target =
      target_with(moves_only | FeatureSet{subgroup_vote, subgroup_arithmetic}, {lanes, lanes});
  target.features = target.features - type_features;
  const Type wide{Kind::unsigned_integer, 64};
  check_in_compute(poisoned_gpu(lanes),
                   sample(arithmetic_cases(wide, 2), effort() == 1 ? 8 : 1, lanes),
                   {.prepare = [&](const Words& code) { return lower_for(target, code).words; }});
}

TEST(OtherLoweringsUnderPoison, OtherSubgroupSizes) {
  const uint32_t lanes = current_driver().lanes;
  const Gpu gpu = poisoned_gpu(lanes);
  const passes::Target target =
      target_with(gpu.native_features() & subgroup_features, {lanes, lanes});
  for (uint32_t index = 0; index < 2 * effort(); ++index) {
    const uint32_t size = index % 2 == 0 ? lanes / 2 : 2 * lanes;
    const divergent::Program program = divergent::generate(index, {size, 3 * size - 1});
    const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, to_glsl(program));
    const passes::Outcome outcome =
        passes::lower(code, {.target = target, .subgroup_size = size}, {});
    Words input(program.shape.workgroup_size);
    std::ranges::generate(input, [random = Random(index)]() mutable { return random.word(); });
    EXPECT_EQ(gpu.compute({std::get<passes::Lowered>(outcome).words}, input, input.size()),
              evaluate(program, input))
        << size << " lanes, seed " << index;
  }
}

// Shows that the tests above can fail: the textbook's butterfly is wrong once a lane is missing.
TEST(UnderPoisonControl, APlainButterflyIsCaught) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
    #extension GL_KHR_shader_subgroup_shuffle : require
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer In { uint x[]; };
    layout(binding = 1) buffer Out { uint sum; };
    void main() {
      const uint own = x[gl_LocalInvocationIndex];
      if (own != 0u) { sum = own + subgroupShuffleXor(own, 1u); }
    })");
  EXPECT_NE(poisoned_gpu(current_driver().lanes).compute({code}, {7, 0}, 1), Words{7});
}

struct Widths {
  uint32_t lanes;
  SizeRange sizes;  // What the lowering is told.
};

void PrintTo(const Widths& widths, std::ostream* out) {
  *out << widths.lanes << "_of_" << widths.sizes.min << "_to_" << widths.sizes.max;
}

// The drivers share these out. Sizes that a driver lacks come from the layer.
std::vector<Widths> widths_for_this_driver() {
  switch (current_driver().lanes) {
    case 4:
      return {{2, {2, 2}}, {4, {4, 4}}, {4, {4, 16}}};
    case 8:
      return {{8, {8, 8}}, {32, {32, 64}}};
    default:
      return {{64, {64, 64}}, {64, {32, 64}}};
  }
}

class FullSubgroups : public testing::TestWithParam<Widths> {};

TEST_P(FullSubgroups, FoldWithoutABallot) {
  const Widths widths = GetParam();
  const uint32_t turn = widths.sizes.min / 2 + widths.lanes / 4;
  // Three subgroups of the real size must be a whole number of the widest.
  const bool is_known_full = widths.lanes == widths.sizes.max;
  const auto prepare = [&](const Words& code) {
    const passes::Lowered lowered = lower_for(target_with(moves_only, widths.sizes), code,
                                              {.allows_varying_subgroup_size = true});
    EXPECT_EQ(ir::disassemble(lowered.words).find("OpGroupNonUniformBallot ") == std::string::npos,
              is_known_full);
    EXPECT_EQ(lowered.needs.subgroups.value_or(passes::SubgroupRequest{}).requires_full,
              is_known_full && !widths.sizes.is_fixed());
    return lowered.words;
  };
  const Cases cases =
      arithmetic_cases(uint_type, widths.lanes / 2) + arithmetic_cases(float_type, widths.lanes);
  check_in_compute(poisoned_gpu(widths.lanes), sample(cases, effort() == 1 ? 3 : 1, turn),
                   {.flow = Flow::uniform, .fills_last_subgroup = true, .prepare = prepare});
}

TEST_P(FullSubgroups, AreNotTakenForGrantedInDivergentFlow) {
  const Widths widths = GetParam();
  const passes::Target target = target_with(moves_only, widths.sizes);
  const auto prepare = [&](const Words& code) {
    return lower_for(target, code, {.allows_varying_subgroup_size = true}).words;
  };
  check_in_compute(poisoned_gpu(widths.lanes), matching(arithmetic_cases(uint_type, 2), "Add"),
                   {.prepare = prepare});
}

INSTANTIATE_TEST_SUITE_P(, FullSubgroups, testing::ValuesIn(widths_for_this_driver()),
                         testing::PrintToStringParamName());

TEST(UniformFlow, ThroughTheLayerInFullAndPartialSubgroups) {
  const Gpu gpu({.force_lower = subgroup_features - moves_only});
  const Cases cases = matching(arithmetic_cases(float_type, 2), "Add") +
                      matching(arithmetic_cases(float_type, 4), "Max");
  for (const bool is_full : {true, false}) {
    const Words code =
        check_in_compute(gpu, cases, {.flow = Flow::uniform, .fills_last_subgroup = is_full});
    EXPECT_EQ(gpu.lowered_assembly(code).find("OpGroupNonUniformBallot ") == std::string::npos,
              is_full);
  }
}

TEST(UniformFlow, IsNotEnoughOnADriverThatCannotPromiseFullSubgroups) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 64) in;
    layout(binding = 1) buffer Out { uint sum; };
    void main() { sum = subgroupAdd(gl_LocalInvocationIndex); })");
  passes::Target target = target_with(moves_only, {32, 32});
  target.lanes_run_in_lockstep = false;
  EXPECT_TRUE(
      lower_for(target, code).needs.subgroups.value_or(passes::SubgroupRequest{}).requires_full);
  EXPECT_THAT(ir::disassemble(lower_for(target, code).words),
              Not(HasSubstr("OpGroupNonUniformBallot ")));
  target.can_require_full_subgroups = false;
  EXPECT_THAT(ir::disassemble(lower_for(target, code).words),
              HasSubstr("OpGroupNonUniformBallot "));
}

TEST(Scratch, NeverMakesLanesInLockstepWait) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 64) in;
    layout(binding = 1) buffer Out { uint sum; };
    void main() { if (gl_SubgroupID == 0) { sum = subgroupAdd(gl_LocalInvocationIndex); } })");
  passes::Target target = target_with({}, {16, 16});
  EXPECT_THAT(ir::disassemble(lower_for(target, code).words), Not(HasSubstr("OpControlBarrier")));
  target.lanes_run_in_lockstep = false;
  EXPECT_THAT(ir::disassemble(lower_for(target, code).words), HasSubstr("OpControlBarrier"));
}

TEST(Scratch, LeavesAShaderAllOfItsWorkgroupMemory) {
  const Gpu gpu({.force_lower = subgroup_features});
  const uint32_t bytes = gpu.presented().properties.limits.maxComputeSharedMemorySize;
  ASSERT_EQ(bytes, Gpu().presented().properties.limits.maxComputeSharedMemorySize);
  if (current_driver().family == DriverFamily::lavapipe && current_driver().lanes == 16) {
    return;  // It overruns its own stack while compiling the accesses by address.
  }
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT,
                                           substitute(R"(#version 450
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 64) in;
    layout(binding = 1) buffer Out { uint sum; };
    shared uint words[${words}];
    void main() {
      words[words.length() - 1 - gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
      barrier();
      const uint part = subgroupAdd(words[words.length() - 64 + gl_LocalInvocationIndex]);
      if (subgroupElect()) { atomicAdd(sum, part); }
    })",
                                                      {{"words", std::to_string(bytes / 4)}}));
  EXPECT_EQ(gpu.compute({code}, {}, 1), Words{63 * 64 / 2});
}

// Intel's drivers may report 32 lanes and launch four times as many subgroups of 8.
TEST(Scratch, HoldsSubgroupsThatAreNarrowerThanReported) {
  const uint32_t lanes = current_driver().lanes;
  const passes::Target target = target_with({}, {lanes, 4 * lanes});
  const Cases all = arithmetic_cases(uint_type, 2) + move_cases(uint_type, 2);
  check_in_compute(Gpu(), matching(all, "Add") + matching(all, "subgroupShuffle("),
                   {.prepare = [&](const Words& code) { return lower_for(target, code).words; }});
}

}  // namespace
}  // namespace downshift::test
