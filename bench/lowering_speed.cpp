// How long lower() takes, against the least that reading its input can cost.

#include <spirv-tools/libspirv.h>

#include <memory>

#include "bench/compare.h"
#include "passes/lower.h"
#include "samples/runtime/glsl.h"
#include "tests/support/divergent/program.h"

namespace downshift::bench {
namespace {

// One shader that calls `programs` generated ones in turn.
std::vector<uint32_t> make_shader(uint64_t programs) {
  namespace divergent = test::divergent;
  divergent::Program whole{{.subgroup_size = 32, .workgroup_size = 64}};
  divergent::Block entry;
  for (uint64_t seed = 0; seed < programs; ++seed) {
    for (divergent::Block& function : divergent::generate(seed, whole.shape).functions) {
      entry.emplace_back().node.emplace<divergent::Call>().function = whole.functions.size();
      whole.functions.push_back(std::move(function));
    }
  }
  whole.functions.push_back(std::move(entry));
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, divergent::to_glsl(whole));
}

void lower(benchmark::State& state, uint64_t programs) {
  const std::vector<uint32_t> words = make_shader(programs);
  state.SetLabel(std::to_string(words.size() * sizeof(uint32_t) / 1000) + " KB");

  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(
      spvContextCreate(SPV_ENV_UNIVERSAL_1_6), spvContextDestroy);
  const auto parse = [&] {
    if (spvBinaryParse(context.get(), nullptr, words.data(), words.size(), nullptr, nullptr,
                       nullptr) != SPV_SUCCESS) {
      throw std::runtime_error("the shader does not parse");
    }
  };

  passes::Options options;
  options.target.features =
      all_features - FeatureSet{Feature::subgroup_arithmetic, Feature::subgroup_clustered,
                                Feature::subgroup_rotate};
  const auto lower_once = [&] {
    if (!std::holds_alternative<passes::Lowered>(passes::lower(words, options, passes::Stage()))) {
      throw std::runtime_error("the shader was not lowered");
    }
  };
  compare(state, {.baseline = parse, .subject = lower_once, .target = 4});
}

BENCHMARK_CAPTURE(lower, small_shader, 2);
BENCHMARK_CAPTURE(lower, large_shader, 30);

}  // namespace
}  // namespace downshift::bench
