#include "bench/estimates.h"

#include "samples/runtime/glsl.h"
#include "tests/support/radv.h"

namespace downshift::bench {

void compare_estimates(benchmark::State& state, const KernelComparison& comparison,
                       uint32_t lanes) {
  const runtime::Shader shader{
      .code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, comparison.glsl),
      .required_subgroup_size = lanes};
  const test::Radv native;
  const test::Radv lowered(comparison.settings);
  const auto cycles_on = [&](const test::Radv& radv) {
    return static_cast<double>(radv.compile(shader).cycles);
  };
  compare_measured(state, {.baseline = [&] { return cycles_on(native); },
                           .subject = [&] { return cycles_on(lowered); },
                           .target = comparison.target,
                           .scale = 1});
}

}  // namespace downshift::bench
