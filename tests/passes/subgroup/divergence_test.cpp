#include <gtest/gtest.h>

#include <algorithm>

#include "tests/passes/subgroup/routes.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

constexpr uint32_t workgroups = 6;

class DivergentPrograms : public testing::TestWithParam<Route> {};

TEST_P(DivergentPrograms, MatchTheModel) {
  const Gpu gpu(GetParam().options());
  const uint32_t lanes = current_driver().lanes;
  for (uint32_t index = 0; index < 2 * effort(); ++index) {
    const uint64_t seed = uint64_t{sampling_seed(GetParam())} << 32 | index;
    // Every other program has a partial last subgroup.
    const divergent::Shape shape{lanes, 3 * lanes - index % 2 * (lanes / 2 - 1)};
    const divergent::Program program = divergent::generate(seed, shape);
    const std::string source = divergent::to_glsl(program);
    const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source);

    Words input(size_t{workgroups} * shape.workgroup_size);
    std::ranges::generate(input, [random = Random(seed)]() mutable { return random.word(); });

    ASSERT_EQ(gpu.compute({code}, input, input.size(), {workgroups}),
              divergent::evaluate(program, input))
        << "seed " << seed << "\n"
        << source;
    EXPECT_EQ(gpu.rewrote(code), !gpu.native_features().contains_all(features_used_by(code)));
  }
}

INSTANTIATE_TEST_SUITE_P(, DivergentPrograms, testing::ValuesIn(all_routes()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace downshift::test
