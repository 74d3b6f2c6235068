#include "bench/kernels.h"

#include "samples/runtime/glsl.h"
#include "tests/support/dumps.h"
#include "tests/support/environment.h"

namespace downshift::bench {
namespace {

runtime::Resources array_of(const runtime::Buffer& buffer, uint32_t descriptors) {
  runtime::Resources resources;
  for (uint32_t i = 0; i < descriptors; ++i) {
    resources.buffers.emplace_back(buffer).extends_array = i > 0;
  }
  return resources;
}

struct Contender {
  Contender(std::vector<runtime::Layer> layers, const runtime::Shader& shader,
            const KernelComparison& comparison)
      : instance({.layers = std::move(layers)}),
        device(instance),
        output(device, comparison.output_words * sizeof(uint32_t)),
        kernel(device, shader, array_of(output, comparison.descriptors)) {}

  runtime::Instance instance;
  runtime::Device device;
  runtime::Buffer output;
  runtime::Kernel kernel;
};

}  // namespace

void compare_dispatches(benchmark::State& state, const runtime::Kernel& baseline,
                        const runtime::Kernel& subject, runtime::Workgroups workgroups,
                        std::optional<double> target) {
  const auto seconds_of = [&](const runtime::Kernel& kernel) {
    return test::is_on_system_driver() ? kernel.time_dispatch(workgroups)
                                       : cpu_seconds_of([&] { kernel.dispatch(workgroups); });
  };
  // Drivers compile at the first dispatch.
  baseline.dispatch(workgroups);
  subject.dispatch(workgroups);
  compare_measured(state, {.baseline = [&] { return seconds_of(baseline); },
                           .subject = [&] { return seconds_of(subject); },
                           .target = target});
}

void compare_kernels(benchmark::State& state, const KernelComparison& comparison) {
  test::select_driver(comparison.driver);
  const test::TemporaryFolder dump_dir;
  runtime::Layer layer{test::downshift_layer, comparison.settings};
  layer.settings["dump_dir"] = dump_dir.path();

  const runtime::Shader shader{runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, comparison.glsl)};
  const Contender native({}, shader, comparison);
  const Contender lowered({layer}, shader, comparison);
  if (test::read_dumps(dump_dir.path()).at(0).lowered.empty()) {
    if (test::is_on_system_driver()) {
      state.SkipWithMessage("this GPU needs no rewriting for it");
      return;
    }
    throw std::runtime_error(state.name() + ": the layer did not rewrite the shader");
  }

  compare_dispatches(state, native.kernel, lowered.kernel, comparison.workgroups,
                     comparison.target);
  if (lowered.output.read() != native.output.read()) {
    throw std::runtime_error(state.name() + ": the lowered shader gave other results");
  }
}

void compare_compilation(benchmark::State& state, const KernelComparison& comparison) {
  test::select_driver(comparison.driver);
  const runtime::Shader shader{runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, comparison.glsl)};
  const Contender native({}, shader, comparison);
  const Contender lowered({{test::downshift_layer, comparison.settings}}, shader, comparison);
  const auto compile_for = [&](const Contender& contender) {
    runtime::Kernel(contender.device, shader, {.buffers = {contender.output}}).dispatch();
  };
  compare(state, {.baseline = [&] { compile_for(native); },
                  .subject = [&] { compile_for(lowered); },
                  .target = comparison.target});
}

}  // namespace downshift::bench
