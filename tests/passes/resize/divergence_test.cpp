// A program depends only on its size and its index. So where lavapipe has that size, it runs the
// same programs natively that the other drivers run through the passes.

#include <gtest/gtest.h>

#include <algorithm>

#include "passes/ir/binary/binary.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/gpu.h"
#include "tests/support/optimize.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

constexpr uint32_t workgroups = 3;

enum class Form { as_compiled, optimized, ssa };

// Unrollers drop the last pass through a loop's header.
void expect_bare_loop_headers(const Words& code) {
  const auto module = ir::read(code);
  for_each_instruction(*module, [](const ir::Instruction& instruction) {
    EXPECT_FALSE(instruction.is(spv::Op::OpStore) && instruction.block()->is_loop_header());
  });
}

// `index` chooses barriers, and the form. Returns the shader.
Words check_program(const Gpu& gpu, uint32_t index, uint32_t workgroup_size) {
  const uint64_t seed = uint64_t{gpu.lanes()} << 32 | index;
  const divergent::Shape shape{gpu.lanes(), workgroup_size};
  const divergent::Program program = index % 2 == 0
                                         ? divergent::generate(seed, shape)
                                         : divergent::generate_with_barriers(seed, shape);
  const auto form = static_cast<Form>(index / 2 % 3);
  const bool may_break = form != Form::optimized && gpu.lanes() > current_driver().lanes;
  const std::string source = divergent::to_glsl(
      program, may_break ? divergent::WaterfallExit::by_break : divergent::WaterfallExit::by_flag);
  Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source);
  if (form != Form::as_compiled) {
    code = form == Form::optimized ? optimized(code) : in_ssa_form(code);
  }

  Words input(size_t{workgroups} * workgroup_size);
  std::ranges::generate(input, [random = Random(seed)]() mutable { return random.word(); });
  EXPECT_TRUE(gpu.compute({code}, input, input.size(), {workgroups}) ==
              divergent::evaluate(program, input))
      << "program " << index << "\n"
      << source;
  if (gpu.lanes() > current_driver().lanes) {
    std::ranges::for_each(gpu.lowered(code), expect_bare_loop_headers);
  }
  return code;
}

class DivergentPrograms : public testing::TestWithParam<uint32_t> {
 protected:
  // The usual few start at another index for each size, so that together they cover every form.
  static uint32_t first_index() { return static_cast<uint32_t>(std::countr_zero(GetParam())); }
};

TEST_P(DivergentPrograms, MatchTheModel) {
  const uint32_t size = GetParam();
  const Gpu gpu({.subgroup_size = size});
  for (uint32_t index = first_index(); index < first_index() + 2 * effort(); ++index) {
    // Two in three have a partial last subgroup.
    const Words code = check_program(gpu, index, 3 * size - index % 3 * (size / 3));
    if (size != current_driver().lanes) {
      EXPECT_TRUE(gpu.rewrote(code));
    }
  }
}

TEST_P(DivergentPrograms, MatchTheModelInLargeWorkgroups) {
  const Gpu gpu({.force_lower = {Feature::large_workgroups}, .subgroup_size = GetParam()});
  for (uint32_t index = first_index(); index <= first_index() + effort() / 2; ++index) {
    EXPECT_TRUE(gpu.rewrote(check_program(gpu, index, index % 3 == 0 ? 1024 : 130 + index % 500)));
  }
}

INSTANTIATE_TEST_SUITE_P(, DivergentPrograms, testing::Values(1, 2, 4, 8, 16, 32, 64, 128));

class OnBasicDevice : public testing::TestWithParam<uint32_t> {};

TEST_P(OnBasicDevice, DivergentProgramsMatchTheModel) {
  const Gpu gpu({.force_lower = subgroup_features, .subgroup_size = GetParam()});
  for (uint32_t index = 1; index <= effort(); ++index) {
    EXPECT_TRUE(gpu.rewrote(check_program(gpu, index, 2 * GetParam() + 1)));
  }
}

INSTANTIATE_TEST_SUITE_P(, OnBasicDevice, testing::Values(1, 2, 32));

}  // namespace
}  // namespace downshift::test
