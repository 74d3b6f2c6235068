// Kernels and a real program at another subgroup size, against the same at the driver's own.

#include "bench/kernels.h"
#include "bench/size_kernels.h"
#include "samples/runtime/glsl.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/radv.h"

namespace downshift::bench {
namespace {

constexpr double compile_target = 4;

struct Resizing {
  const char* driver;
  uint32_t size;
  double run_target;
  bool times_compiling;
};

template <typename... Arguments>
void add_at_size(uint32_t size, const std::string& name, const Arguments&... arguments) {
  benchmark::RegisterBenchmark("subgroup_size/" + std::to_string(size) + "/" + name, arguments...)
      ->UseRealTime();
}

KernelComparison comparison_of(const SizeKernel& kernel, const Resizing& resizing, double target) {
  return {.driver = resizing.driver,
          .settings = {{"subgroup_size", std::to_string(resizing.size)}},
          .glsl = kernel.glsl,
          .output_words = size_kernel_words,
          .workgroups = {size_kernel_workgroups},
          .target = target};
}

void add_kernel(const SizeKernel& kernel, const Resizing& resizing) {
  const std::string name = kernel.name + "/" + resizing.driver;
  add_at_size(resizing.size, name, compare_kernels,
              comparison_of(kernel, resizing, resizing.run_target));
  if (resizing.times_compiling) {
    add_at_size(resizing.size, "compile_" + name, compare_compilation,
                comparison_of(kernel, resizing, compile_target));
  }
}

// One of RADV's subgroups then does the work of two.
void estimate_128_lanes(benchmark::State& state, const SizeKernel& kernel) {
  const runtime::Shader shader{runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, kernel.glsl)};
  const test::Radv::Settings settings = {{"subgroup_size", "128"}};
  const test::Statistics native = test::Radv().compile(shader);
  const test::Statistics lowered = test::Radv(settings).compile(shader);
  if (lowered.scratch_bytes > native.scratch_bytes) {
    throw std::runtime_error(state.name() + ": the lowered shader needs scratch memory");
  }
  const auto cycles_of = [](const test::Statistics& statistics, uint32_t invocations) {
    return static_cast<double>(statistics.cycles * invocations) / statistics.lanes;
  };
  compare_measured(state, {.baseline = [&] { return cycles_of(native, 128); },
                           .subject = [&] { return cycles_of(lowered, lowered.lanes); },
                           .target = 1.15,
                           .scale = 1});
}

// Compiling is the time that Mesa's shader cache saves a second run, and encoding is what further
// frames add to that run.
struct ProResTimes {
  double compiling;
  double encoding;
};

ProResTimes time_prores(test::Variables variables) {
  test::select_driver("lavapipe8");
  const test::TemporaryFolder cache;
  variables["MESA_SHADER_CACHE_DISABLE"] = "false";
  variables["MESA_SHADER_CACHE_DIR"] = cache.path();
  const auto encode = [&](const char* frames) {
    return cpu_seconds_of_program({test::require_installed(DOWNSHIFT_FFMPEG, "DOWNSHIFT_FFMPEG"),
                                   "-v",
                                   "error",
                                   "-init_hw_device",
                                   "vulkan=vk:0",
                                   "-filter_hw_device",
                                   "vk",
                                   "-f",
                                   "lavfi",
                                   "-i",
                                   "testsrc2=s=320x240",
                                   "-frames:v",
                                   frames,
                                   "-vf",
                                   "format=yuv422p10,hwupload",
                                   "-c:v",
                                   "prores_ks_vulkan",
                                   "-f",
                                   "null",
                                   "-"},
                                  variables);
  };
  const double cold = encode("1");
  const double warm = encode("1");
  return {cold - warm, encode("7") - warm};
}

// Each size is timed once, since that takes seconds. Zero is the bare driver.
const ProResTimes& prores_at(uint32_t size) {
  static std::map<uint32_t, ProResTimes> known;
  if (!known.contains(size)) {
    const test::Variables resized = {{"VK_INSTANCE_LAYERS", test::downshift_layer},
                                     {"VK_DOWNSHIFT_SUBGROUP_SIZE", std::to_string(size)}};
    known.emplace(size, time_prores(size == 0 ? test::Variables() : resized));
  }
  return known.at(size);
}

void compare_prores(benchmark::State& state, uint32_t size, double ProResTimes::* part,
                    double target) {
  const double native = prores_at(0).*part;
  const double resized = prores_at(size).*part;
  compare_measured(
      state,
      {.baseline = [&] { return native; }, .subject = [&] { return resized; }, .target = target});
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): as in the library's own macros.
const bool are_sizes_registered = [] {
  for (const SizeKernel& kernel : size_kernels()) {
    add_kernel(kernel, {"lavapipe8", 32, 1.3, false});
    add_kernel(kernel, {"lavapipe8", 64, 1.3, true});
    add_kernel(kernel, {"lavapipe8", 128, 1.7, false});
    add_kernel(kernel, {"swiftshader", 32, 1.3, true});
    add_at_size(128, "cycles_" + kernel.name + "/radv", estimate_128_lanes, kernel);
    if (kernel.name == "prefix_sum" || kernel.name == "butterfly") {
      add_kernel(kernel, {"lavapipe8", 2, 1.5, false});
      add_kernel(kernel, {"swiftshader", 2, 1.5, false});
    }
  }
  add_at_size(32, "prores/lavapipe8", compare_prores, 32U, &ProResTimes::encoding, 1.3);
  add_at_size(32, "compile_prores/lavapipe8", compare_prores, 32U, &ProResTimes::compiling,
              compile_target);
  return true;
}();

}  // namespace
}  // namespace downshift::bench
