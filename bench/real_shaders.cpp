// What rewriting the shaders of real programs costs, against the driver's time to compile them.

#include "bench/compare.h"
#include "bench/rewriting.h"
#include "samples/runtime/compute.h"
#include "tests/programs/vkfft.h"
#include "tests/support/environment.h"

namespace downshift::bench {
namespace {

using Command = std::vector<std::string>;

constexpr double share_of_compile_time = 0.05;
constexpr double share_if_untouched = 0.01;

void compare_with_compiling(benchmark::State& state, const std::vector<test::Dump>& shaders,
                            const Settings& settings, const std::function<double()>& compile) {
  const passes::Options options = options_for(settings);
  size_t bytes = 0;
  bool rewrites = false;
  for (const test::Dump& shader : shaders) {
    bytes += std::span(shader.original).size_bytes();
    rewrites |= rewrite(shader.original, options) > 0;
  }
  if (bytes == 0 || rewrites == state.name().ends_with("untouched")) {
    throw std::runtime_error(state.name() + ": the shaders are not as expected");
  }
  state.SetLabel(std::to_string(shaders.size()) + " shaders, " + std::to_string(bytes / 1000) +
                 " KB");
  const auto rewrite_all = [&] {
    for (const test::Dump& shader : shaders) {
      rewrite(shader.original, options);
    }
  };
  compare_measured(state, {.baseline = compile,
                           .subject = [&] { return cpu_seconds_of(rewrite_all); },
                           .target = rewrites ? share_of_compile_time : share_if_untouched});
}

struct Observation {
  std::vector<test::Dump> shaders;
  double compile_seconds;
};

// Compiling is the time that Mesa's shader cache saves the program's second run. The cache skips
// only code generation, so this is less than all of it.
Observation observe(const Command& command) {
  test::select_driver("lavapipe8");
  const test::TemporaryFolder dumps;
  const test::TemporaryFolder cache;
  const test::Variables variables = {{"MESA_SHADER_CACHE_DISABLE", "false"},
                                     {"MESA_SHADER_CACHE_DIR", cache.path()},
                                     {"VK_INSTANCE_LAYERS", test::downshift_layer},
                                     {"VK_DOWNSHIFT_DUMP_DIR", dumps.path()}};
  const double first = cpu_seconds_of_program(command, variables);
  std::filesystem::remove_all(dumps.path());  // So that both runs pay for dumping.
  const double second = cpu_seconds_of_program(command, variables);
  return {test::read_dumps(dumps.path()), first - second};
}

// Compiling takes seconds, so each program is observed once.
void program(benchmark::State& state, const Command& command, const Settings& settings) {
  static std::map<Command, Observation> observations;
  if (!observations.contains(command)) {
    observations.emplace(command, observe(command));
  }
  const Observation& seen = observations.at(command);
  compare_with_compiling(state, seen.shaders, settings, [&] { return seen.compile_seconds; });
}

Command ffmpeg(const Command& arguments) {
  Command command = {test::require_installed(DOWNSHIFT_FFMPEG, "DOWNSHIFT_FFMPEG"), "-y", "-v",
                     "error"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

constexpr const char* one_frame = "testsrc2=s=64x48:r=5:d=0.2";

void prores(benchmark::State& state, const char* setting, const char* value) {
  program(state,
          ffmpeg({"-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk", "-f", "lavfi", "-i",
                  one_frame, "-vf", "format=yuv422p10,hwupload", "-c:v", "prores_ks_vulkan",
                  "out.mov"}),
          {{setting, value}});
}

void ffv1(benchmark::State& state, const char* setting, const char* value) {
  cpu_seconds_of_program(ffmpeg({"-f", "lavfi", "-i", one_frame, "-pix_fmt", "yuv420p", "-c:v",
                                 "ffv1", "-level", "3", "in.mkv"}));
  program(state,
          ffmpeg({"-init_hw_device", "vulkan=vk:0", "-hwaccel", "vulkan", "-hwaccel_device", "vk",
                  "-hwaccel_output_format", "vulkan", "-i", "in.mkv", "-vf",
                  "hwdownload,format=yuv420p", "-f", "null", "-"}),
          {{setting, value}});
}

void sample(benchmark::State& state, const char* path, const char* setting, const char* value) {
  program(state, {path}, {{setting, value}});
}

// Compiling is making a pipeline of the dumped shader, and running one workgroup.
void vkfft(benchmark::State& state, test::Precision precision, const char* force_lower) {
  test::select_driver("lavapipe8");
  const test::TemporaryFolder dumps;
  const runtime::Instance instance(
      {.layers = {{test::downshift_layer, {{"dump_dir", dumps.path()}}}}});
  const runtime::Device device(instance);
  const runtime::Buffer data(device, size_t{1} << 16);
  test::plan_fft(device, data, precision, 1024);
  const std::vector<test::Dump> shaders = test::read_dumps(dumps.path());

  const runtime::Instance bare_instance;
  const runtime::Device bare(bare_instance);
  const runtime::Buffer zeros(bare, size_t{1} << 16);
  const auto compile = [&] {
    for (const test::Dump& shader : shaders) {
      runtime::Kernel(bare, {shader.original}, {{zeros, zeros, zeros}, runtime::Bytes(128)})
          .dispatch();
    }
  };
  compare_with_compiling(state, shaders, {{"force_lower", force_lower}},
                         [&] { return cpu_seconds_of(compile); });
}

constexpr const char* all_types = "int8,int16,int64,float16,float64,storage8,storage16";

#define REAL_SHADERS(...) BENCHMARK_CAPTURE(__VA_ARGS__)->Iterations(3)

REAL_SHADERS(prores, rewrite_subgroups, "force_lower", "subgroup_arithmetic,subgroup_clustered");
REAL_SHADERS(prores, rewrite_for_32_lanes, "subgroup_size", "32");
REAL_SHADERS(prores, rewrite_untouched, "force_lower", "subgroup_rotate");
REAL_SHADERS(ffv1, rewrite_types, "force_lower", all_types);
REAL_SHADERS(vkfft, rewrite_double, test::Precision::full_double, all_types);
REAL_SHADERS(vkfft, rewrite_half, test::Precision::half, all_types);
REAL_SHADERS(vkfft, rewrite_untouched, test::Precision::full_double, "subgroup_rotate");
REAL_SHADERS(sample, rewrite_clustered_sum, DOWNSHIFT_CLUSTERED_SUM, "force_lower",
             "subgroup_clustered");

}  // namespace
}  // namespace downshift::bench
