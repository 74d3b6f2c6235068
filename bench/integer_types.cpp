// Emulated integers and narrow storage against lavapipe's own: time to run, and time to compile.

#include "bench/kernels.h"
#include "tests/support/text.h"

namespace downshift::bench {
namespace {

constexpr uint32_t integer_workgroups = 256;
constexpr size_t invocations = size_t{integer_workgroups} * 64;
constexpr size_t bytes_each = 64;

constexpr const char* frame = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
const uint invocations = ${invocations};
const uint bytes_each = ${bytes_each};
layout(binding = 0) buffer Output {
  uint results[invocations];
  uint16_t shorts[invocations * bytes_each / 2];
  int8_t bytes[invocations * bytes_each];
};
void main() {
  const uint id = gl_GlobalInvocationID.x;
  ${body}
})";

// The finalizer of SplitMix64, over and over.
constexpr const char* hash = R"(
  uint64_t x = id;
  for (uint step = 0; step < 256; ++step) {
    x += 0x9E3779B97F4A7C15ul;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9ul;
    x = (x ^ x >> 27) * 0x94D049BB133111EBul;
    x ^= x >> 31;
  }
  results[id] = uint(x >> 16);)";

// The inner loop of a quantized product.
constexpr const char* narrow_loads = R"(
  int sum = int(id);
  uint16_t check = uint16_t(id);
  for (uint step = 0; step < bytes_each; ++step) {
    const int8_t weight = bytes[step * invocations + id] - int8_t(8);
    const uint16_t scale = shorts[step / 2 * invocations + id] + uint16_t(step);
    sum += int(weight) * int(scale);
    check = check * uint16_t(31) + scale;
  }
  results[id] = sum ^ uint(check);)";

// Neighbouring bytes belong to neighbouring invocations.
constexpr const char* byte_stores = R"(
  for (uint step = 0; step < bytes_each; ++step) {
    bytes[step * invocations + id] = int8_t(id * 7 + step);
  })";

// Each invocation fills whole words, with four stores in a row or with one in a loop.
constexpr const char* pixel_stores = R"(
  for (uint step = 0; step < bytes_each / 4; ++step) {
    const uint at = 4 * (step * invocations + id);
    bytes[at] = int8_t(id);
    bytes[at + 1] = int8_t(step);
    bytes[at + 2] = int8_t(id * 7 + step);
    bytes[at + 3] = int8_t(id >> 8);
  })";

constexpr const char* row_stores = R"(
  for (uint step = 0; step < bytes_each; ++step) {
    bytes[id * bytes_each + step] = int8_t(id * 7 + step);
  })";

KernelComparison comparison_of(const char* body, double target) {
  return {.driver = "lavapipe8",
          .settings = {{"force_lower", "int8,int16,int64,storage8,storage16"}},
          .glsl = test::substitute(frame, {{"invocations", std::to_string(invocations)},
                                           {"bytes_each", std::to_string(bytes_each)},
                                           {"body", body}}),
          .output_words = invocations * (1 + 2 * bytes_each / sizeof(uint32_t)),
          .workgroups = {integer_workgroups},
          .target = target};
}

void integers(benchmark::State& state, const char* body, double target) {
  compare_kernels(state, comparison_of(body, target));
}

void compile_integers(benchmark::State& state, const char* body) {
  compare_compilation(state, comparison_of(body, 5));
}

BENCHMARK_CAPTURE(integers, hash64, hash, 1.5)->UseRealTime();
BENCHMARK_CAPTURE(integers, narrow_loads, narrow_loads, 1.5)->UseRealTime();
BENCHMARK_CAPTURE(integers, byte_stores, byte_stores, 1.5)->UseRealTime();
BENCHMARK_CAPTURE(integers, pixel_stores, pixel_stores, 1.5)->UseRealTime();
BENCHMARK_CAPTURE(integers, row_stores, row_stores, 1.5)->UseRealTime();
BENCHMARK_CAPTURE(compile_integers, hash64, hash)->UseRealTime();
BENCHMARK_CAPTURE(compile_integers, narrow_loads, narrow_loads)->UseRealTime();
BENCHMARK_CAPTURE(compile_integers, byte_stores, byte_stores)->UseRealTime();

}  // namespace
}  // namespace downshift::bench
