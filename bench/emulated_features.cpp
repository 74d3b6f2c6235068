// Spilled workgroup memory and emulated float atomics against the driver's own.

#include "bench/kernels.h"
#include "tests/support/text.h"

namespace downshift::bench {
namespace {

// Two tiles of 12 KiB. Forced down to 16 KiB, the driver keeps one, and the other is spilled.
constexpr const char* tiled_product = R"(#version 460
layout(local_size_x = 16, local_size_y = 16) in;
const uint side = 64, depth = 48, steps = 8;
shared float left[depth][side];
shared float right[depth][side];
layout(binding = 0) buffer Output { float product[]; };
void main() {
  const uvec2 at = gl_LocalInvocationID.xy;
  vec4 sums[4] = vec4[](vec4(0), vec4(0), vec4(0), vec4(0));
  for (uint step = 0; step < steps; ++step) {
    for (uint k = gl_LocalInvocationIndex; k < depth * side; k += 256) {
      left[k / side][k % side] = float((k + step + gl_WorkGroupID.x) & 15);
      right[k / side][k % side] = float((k * 3 + step) & 7);
    }
    barrier();
    for (uint k = 0; k < depth; ++k) {
      const vec4 a = vec4(left[k][at.y], left[k][at.y + 16], left[k][at.y + 32], left[k][at.y + 48]);
      const vec4 b = vec4(right[k][at.x], right[k][at.x + 16], right[k][at.x + 32], right[k][at.x + 48]);
      sums[0] += a.x * b; sums[1] += a.y * b; sums[2] += a.z * b; sums[3] += a.w * b;
    }
    barrier();
  }
  for (uint i = 0; i < 16; ++i) {
    product[(gl_WorkGroupID.x * 16 + i) * 256 + gl_LocalInvocationIndex] = sums[i / 4][i % 4];
  }
})";

void spilled_matrix_product(benchmark::State& state, const char* driver) {
  constexpr uint32_t tiles = 8;
  compare_kernels(state, {.driver = driver,
                          .settings = {{"force_lower", "workgroup_memory"}},
                          .glsl = tiled_product,
                          .output_words = size_t{tiles} * 64 * 64,
                          .workgroups = {tiles},
                          .target = 2});
}

BENCHMARK_CAPTURE(spilled_matrix_product, lavapipe, "lavapipe8")->UseRealTime();
BENCHMARK_CAPTURE(spilled_matrix_product, swiftshader, "swiftshader")->UseRealTime();

// The sums are exact and return to zero, so that both devices end with the same words.
constexpr const char* float_adds = R"(#version 460
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Output { float sums[]; };
void main() {
  const uint id = gl_GlobalInvocationID.x;
  for (uint step = 0; step < 32; ++step) {
    atomicAdd(sums[${index}], float(id % 8 + 1) * (step < 16 ? 1 : -1));
  }
})";

void float_atomic_add(benchmark::State& state, const char* index) {
  constexpr uint32_t groups = 128;
  compare_kernels(state, {.driver = "lavapipe8",
                          .settings = {{"force_lower", "float_atomics"}},
                          .glsl = test::substitute(float_adds, {{"index", index}}),
                          .output_words = size_t{groups} * 64,
                          .workgroups = {groups},
                          .target = 3});
}

BENCHMARK_CAPTURE(float_atomic_add, uncontended, "id")->UseRealTime();
BENCHMARK_CAPTURE(float_atomic_add, contended, "step % 2")->UseRealTime();
BENCHMARK_CAPTURE(float_atomic_add, histogram_of_16,
                  "(id * 0x9E3779B9u + step % 16) * 0x85EBCA6Bu >> 28")
    ->UseRealTime();
BENCHMARK_CAPTURE(float_atomic_add, two_sums_in_a_subgroup, "id % 2")->UseRealTime();

}  // namespace
}  // namespace downshift::bench
