// What the reporting checks cost, beside the validation layer's GPU-assisted checks.

#include <cstdlib>

#include "bench/kernels.h"
#include "samples/runtime/glsl.h"
#include "tests/support/environment.h"

namespace downshift::bench {
namespace {

struct CheckedKernel {
  const char* body;
  uint32_t workgroups;
};

// Each invocation writes one of the first half of the words, and reads only the second half.
constexpr size_t checked_words = size_t{1} << 18;

constexpr const char* checked_prelude = R"(#version 460
layout(local_size_x = 256) in;
layout(binding = 0) buffer Words { uint words[]; };
uint fetch(uint at) { return words[0x20000 + at] + at * 2654435761u; }
)";

constexpr CheckedKernel checked_matrix_product = {R"(
shared float a[16][16], b[16][16];
void main() {
  const uint x = gl_LocalInvocationIndex % 16, y = gl_LocalInvocationIndex / 16;
  const uint row = gl_WorkGroupID.x / 8 * 16 + y, column = gl_WorkGroupID.x % 8 * 16 + x;
  float sum = 0;
  for (uint tile = 0; tile < 256; tile += 16) {
    a[y][x] = float(fetch(row * 256 + tile + x) >> 28);
    b[y][x] = float(fetch((tile + y) * 128 + column) >> 28);
    barrier();
    for (uint k = 0; k < 16; ++k) sum += a[y][k] * b[k][x];
    barrier();
  }
  words[gl_GlobalInvocationID.x] = uint(sum);
})",
                                                  16};

constexpr CheckedKernel checked_prefix_sum = {R"(
shared uint sums[256];
void main() {
  const uint i = gl_LocalInvocationIndex;
  uint sum = fetch(gl_GlobalInvocationID.x);
  for (uint step = 1; step < 256; step *= 2) {
    sums[i] = sum;
    barrier();
    if (i >= step) sum += sums[i - step];
    barrier();
  }
  words[gl_GlobalInvocationID.x] = sum;
})",
                                              256};

constexpr CheckedKernel checked_histogram = {R"(
shared uint counts[256];
void main() {
  const uint i = gl_LocalInvocationIndex;
  counts[i] = 0;
  barrier();
  for (uint k = 0; k < 16; ++k) atomicAdd(counts[fetch(gl_GlobalInvocationID.x * 4 + k) >> 24], 1);
  barrier();
  words[gl_GlobalInvocationID.x] = counts[i];
})",
                                             96};

// The worst case for `races`: reads and writes share each interval, so none can be left out.
constexpr CheckedKernel checked_in_place_transform = {R"(
shared uint cells[2048];
void main() {
  const uint i = gl_LocalInvocationIndex;
  for (uint k = i; k < 2048; k += 256) cells[k] = fetch(gl_WorkGroupID.x * 2048 + k);
  for (uint span = 1; span < 2048; span *= 2) {
    barrier();
    for (uint pair = i; pair < 1024; pair += 256) {
      const uint low = (pair & -span) * 2 + (pair & (span - 1));
      const uint a = cells[low], b = cells[low + span];
      cells[low] = a + b;
      cells[low + span] = a - b;
    }
  }
  barrier();
  words[gl_GlobalInvocationID.x] = cells[i * 8];
})",
                                                      32};

constexpr CheckedKernel checked_shading = {R"(
vec3 shade(vec3 normal, vec3 to_light, float gloss) {
  const float falloff = inversesqrt(dot(to_light, to_light) + 1);
  const float diffuse = clamp(dot(normal, to_light) * falloff, 0.01, 1.0);
  return pow(vec3(diffuse, sqrt(diffuse), falloff), vec3(gloss)) * (1.5 + sin(diffuse * 3));
}
void main() {
  const uint id = gl_GlobalInvocationID.x;
  const vec3 normal = normalize(unpackUnorm4x8(fetch(id)).xyz + 0.1);
  vec3 color = vec3(0);
  for (uint light = 0; light < 16; ++light) {
    const vec4 data = unpackUnorm4x8(fetch(light));
    color += shade(normal, data.xyz * 4 - 1, 1 + data.w);
  }
  words[id] = uint(max(color.r, max(color.g, color.b)));
})",
                                           96};

KernelComparison checked(const CheckedKernel& kernel, const char* checks, double target) {
  return {"lavapipe8",   {{"checks", checks}}, std::string(checked_prelude) + kernel.body,
          checked_words, {kernel.workgroups},  target};
}

void checks_races(benchmark::State& state, const CheckedKernel& kernel) {
  compare_kernels(state, checked(kernel, "races", 15));
}

void checks_others(benchmark::State& state, const CheckedKernel& kernel) {
  compare_kernels(state, checked(kernel, "undefined,bounds,barriers,uniformity,precision", 4));
}

void checks_compile(benchmark::State& state, const CheckedKernel& kernel) {
  compare_compilation(state, checked(kernel, "all", 5));
}

struct BareOrAssisted {
  explicit BareOrAssisted(std::vector<runtime::Layer> layers)
      : instance({.layers = std::move(layers),
                  .on_message = [this](std::string_view text) { messages += text; }}),
        device(instance),
        words(device, checked_words * sizeof(uint32_t)) {}

  runtime::Kernel compile(const runtime::Shader& shader) const {
    return {device, shader, {.buffers = {words}}};
  }

  std::string messages;
  runtime::Instance instance;
  runtime::Device device;
  runtime::Buffer words;
};

// The figures mean nothing unless the validation layer really watches the shaders.
void require_instrumentation(BareOrAssisted& assisted) {
  const std::string overrun =
      std::string(checked_prelude) + "void main() { words[0] = fetch(0x20000); }";
  assisted.compile({runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, overrun)}).dispatch();
  if (assisted.messages.find("out of bounds") == std::string::npos) {
    throw std::runtime_error("GPU-assisted validation missed a read out of bounds: " +
                             assisted.messages);
  }
}

enum class Phase { compile, run };

void gpu_assisted_validation(benchmark::State& state, const CheckedKernel& kernel, Phase phase) {
  test::select_driver("lavapipe8");
  const runtime::Shader shader{runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT,
                                                     std::string(checked_prelude) + kernel.body)};
  const BareOrAssisted bare({});
  // As a layer setting it would have to be a VkBool32, and the runtime passes only text.
  setenv("VK_KHRONOS_VALIDATION_GPUAV_ENABLE", "1", 1);
  BareOrAssisted assisted({{test::validation_layer}});
  unsetenv("VK_KHRONOS_VALIDATION_GPUAV_ENABLE");
  require_instrumentation(assisted);
  if (phase == Phase::compile) {
    compare(state, {.baseline = [&] { bare.compile(shader).dispatch(); },
                    .subject = [&] { assisted.compile(shader).dispatch(); }});
    return;
  }
  const runtime::Kernel native = bare.compile(shader);
  const runtime::Kernel instrumented = assisted.compile(shader);
  compare_dispatches(state, native, instrumented, {kernel.workgroups});
}

#define CHECKED_KERNEL(name)                                                                   \
  BENCHMARK_CAPTURE(checks_others, name, checked_##name)->Iterations(5);                       \
  BENCHMARK_CAPTURE(checks_compile, name, checked_##name)->Iterations(2);                      \
  BENCHMARK_CAPTURE(gpu_assisted_validation, name, checked_##name, Phase::run)->Iterations(3); \
  BENCHMARK_CAPTURE(gpu_assisted_validation, compile_##name, checked_##name, Phase::compile)   \
      ->Iterations(1)

CHECKED_KERNEL(matrix_product);
CHECKED_KERNEL(prefix_sum);
CHECKED_KERNEL(histogram);
CHECKED_KERNEL(in_place_transform);
CHECKED_KERNEL(shading);
BENCHMARK_CAPTURE(checks_races, matrix_product, checked_matrix_product)->Iterations(5);
BENCHMARK_CAPTURE(checks_races, prefix_sum, checked_prefix_sum)->Iterations(5);
BENCHMARK_CAPTURE(checks_races, in_place_transform, checked_in_place_transform)->Iterations(5);
BENCHMARK_CAPTURE(checks_races, histogram, checked_histogram)->Iterations(5);

}  // namespace
}  // namespace downshift::bench
