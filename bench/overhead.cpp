// What the layer adds to the calls that it intercepts, and the command to a build.

#include <chrono>
#include <thread>

#include "bench/compare.h"
#include "samples/runtime/compute.h"
#include "samples/runtime/glsl.h"
#include "tests/support/dumps.h"
#include "tests/support/environment.h"
#include "tests/support/subgroup_glsl.h"

namespace downshift::bench {
namespace {

test::Words repeating(const std::string& statement, int count) {
  std::string source = std::string(test::subgroup_glsl_header) + R"(
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer Data { uint words[]; };
      void main() { uint x = words[gl_LocalInvocationIndex];)";
  for (int i = 0; i < count; ++i) {
    source += statement;
  }
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source + "words[x] = x; }");
}

test::Words reductions(int count) {
  return repeating("x = x * 3 + subgroupAdd(x);", count);
}

std::vector<runtime::Layer> lowering_layer() {
  return {{test::downshift_layer, {{"force_lower", "subgroup_arithmetic"}}}};
}

struct Application {
  explicit Application(std::vector<runtime::Layer> layers)
      : instance({.layers = std::move(layers)}), device(instance), data(device, 256) {}

  void make_pipeline(const runtime::Shader& shader) const {
    const runtime::Kernel kernel(device, shader, {.buffers = {data}});
  }

  runtime::Instance instance;
  runtime::Device device;
  runtime::Buffer data;
};

// The layer is ready to rewrite, but the shader needs nothing.
void untouched_pipeline(benchmark::State& state, const char* driver) {
  test::select_driver(driver);
  const Application bare({});
  const Application layered(lowering_layer());
  const runtime::Shader shader{repeating("x = x * 3 + words[x & 63];", 20)};
  compare(state, {.baseline = [&] { bare.make_pipeline(shader); },
                  .subject = [&] { layered.make_pipeline(shader); },
                  .target = 1.01});
}

// Against the 2 ms that the layer may add. A process's first instance also has to load it.
void added_to_instance_and_device(benchmark::State& state, const char* driver) {
  test::select_driver(driver);
  const auto start = [](const std::vector<runtime::Layer>& layers) {
    return cpu_seconds_of([&] { const Application application(layers); });
  };
  start(lowering_layer());
  compare_measured(state, {.baseline = [] { return 2e-3; },
                           .subject = [&] { return start(lowering_layer()) - start({}); },
                           .target = 1});
}

// Against the 10 ms that it may add. This preset is the largest.
void added_by_a_whole_device(benchmark::State& state, const char* driver) {
  test::select_driver(driver);
  const auto start = [](const std::vector<runtime::Layer>& layers) {
    return cpu_seconds_of([&] { const Application application(layers); });
  };
  const std::vector<runtime::Layer> imitating = {
      {test::downshift_layer,
       {{"profile", "nvidia-rtx-4070"}, {"imitate", "all"}, {"log_level", "error"}}}};
  start(imitating);
  compare_measured(state, {.baseline = [] { return 10e-3; },
                           .subject = [&] { return start(imitating) - start({}); },
                           .target = 1});
}

void added_by_loading_the_layer(benchmark::State& state) {
  const auto load = [](const char* library) {
    return cpu_seconds_of_program({"true"}, {{"LD_PRELOAD", library}});
  };
  // Every driver brings the C++ library anyway.
  compare_measured(
      state,
      {.baseline = [] { return 2e-3; },
       .subject =
           [&] { return load("libstdc++.so.6 " DOWNSHIFT_LAYER_LIBRARY) - load("libstdc++.so.6"); },
       .target = 1});
}

void lower_against_spirv_opt(benchmark::State& state, int reduction_count) {
  test::write_words("in.spv", reductions(reduction_count));
  compare_measured(
      state, {.baseline =
                  [] {
                    return cpu_seconds_of_program({DOWNSHIFT_SPIRV_OPT, "--skip-validation",
                                                   "--amd-ext-to-khr", "in.spv", "-o", "out.spv"});
                  },
              .subject =
                  [] {
                    return cpu_seconds_of_program({DOWNSHIFT_COMMAND, "lower", "--validate=false",
                                                   "--force-lower=subgroup_arithmetic", "in.spv",
                                                   "-o", "out.spv"});
                  },
              .target = 0.5});
}

// The same work on two threads and on one, by the clock. It needs two idle cores.
void compare_threads(benchmark::State& state, int rounds, const std::function<void()>& work) {
  const auto on_threads = [&](int count) {
    const auto start = std::chrono::steady_clock::now();
    {
      std::vector<std::jthread> threads(static_cast<size_t>(count));
      for (std::jthread& thread : threads) {
        thread = std::jthread([&] {
          for (int round = 0; round < rounds / count; ++round) {
            work();
          }
        });
      }
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  work();
  compare_measured(state, {.baseline = [&] { return on_threads(1); },
                           .subject = [&] { return on_threads(2); },
                           .target = 1 / 1.8});
}

void two_threads_wall_time(benchmark::State& state, const char* driver,
                           const std::vector<runtime::Layer>& layers) {
  test::select_driver(driver);
  const Application application(layers);
  const runtime::Shader shader{reductions(4)};
  compare_threads(state, 64, [&] { application.make_pipeline(shader); });
}

// Making a module is nearly all the layer's work, so a lock of its own would show here.
void two_threads_wall_time_of_modules(benchmark::State& state) {
  test::select_driver("swiftshader");
  const Application layered(lowering_layer());
  const runtime::Shader shader{reductions(200)};
  compare_threads(state, 400, [&] {
    const runtime::ShaderStage stage(layered.device, shader, VK_SHADER_STAGE_COMPUTE_BIT);
  });
}

BENCHMARK_CAPTURE(untouched_pipeline, swiftshader, "swiftshader");
BENCHMARK_CAPTURE(untouched_pipeline, lavapipe, "lavapipe8");
// A fixed count, because SwiftShader leaks a thread-local key at each load, and aborts without one.
BENCHMARK_CAPTURE(added_to_instance_and_device, swiftshader, "swiftshader")->Iterations(50);
BENCHMARK_CAPTURE(added_to_instance_and_device, lavapipe, "lavapipe8")->Iterations(50);
BENCHMARK_CAPTURE(added_by_a_whole_device, lavapipe, "lavapipe8")->Iterations(50);
BENCHMARK(added_by_loading_the_layer)->UseRealTime();
BENCHMARK_CAPTURE(lower_against_spirv_opt, 1000_reductions, 1000)->UseRealTime();
BENCHMARK_CAPTURE(lower_against_spirv_opt, 10000_reductions, 10000)->UseRealTime();
BENCHMARK_CAPTURE(two_threads_wall_time, swiftshader, "swiftshader", lowering_layer())
    ->UseRealTime();
BENCHMARK_CAPTURE(two_threads_wall_time, bare_swiftshader, "swiftshader", {})->UseRealTime();
BENCHMARK_CAPTURE(two_threads_wall_time, lavapipe, "lavapipe8", lowering_layer())->UseRealTime();
BENCHMARK_CAPTURE(two_threads_wall_time, bare_lavapipe, "lavapipe8", {})->UseRealTime();
BENCHMARK(two_threads_wall_time_of_modules)->UseRealTime();

}  // namespace
}  // namespace downshift::bench
