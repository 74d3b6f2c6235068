// Each quirk on a kernel made of what it changes, against the same kernel on the bare driver. What
// the kernels write is coarse enough to be the same both ways.

#include "bench/kernels.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::bench {
namespace {

constexpr uint32_t quirk_workgroups = 64;
constexpr size_t quirk_invocations = size_t{64} * quirk_workgroups;

constexpr const char* quirk_frame = R"(${header}
layout(local_size_x = 16, local_size_y = 4) in;
layout(binding = 0) buffer Output { uint results[]; } ${buffers};
void main() {
  const uint i = gl_WorkGroupID.x * 64 + gl_LocalInvocationIndex;
  ${precision} float x = float(i % 509 + 1) / 512, rate = 3.25 + x / 2;
  uint n = i;
  for (uint step = 0; step < 256; ++step) {
    ${step}
  }
  ${element}results[i] = n + uint(x > 0.01 && x < 0.99);
})";

struct QuirkKernel {
  const char* quirk;
  const char* step;  // Keeps x between zero and one.
  const char* precision = "highp";
  uint32_t descriptors = 1;
};

constexpr const char* products_and_sums =
    "x = rate * x * (1 - x); x = (x * x + x) * 0.4375 + 0.0625;";
constexpr const char* lane_exchanges =
    "n += subgroupShuffleXor(subgroupShuffleXor(n * 3, 1), 1) + subgroupMax(step ^ i >> 6);";

constexpr auto quirk_kernels = std::to_array<QuirkKernel>({
    {"mediump", products_and_sums, "mediump"},
    {"flush_denormals", products_and_sums},
    {"round_toward_zero", "x = unpackHalf2x16(packHalf2x16(vec2(x * 0.75 + 0.1, x))).x;"},
    {"loose_functions", "x = 0.25 + pow(tanh(x + 0.5), rate) * sin(x) / (rate + sqrt(x));"},
    {"fast_math", products_and_sums},
    {"tiled_lanes", lane_exchanges},
    {"partial_subgroups", lane_exchanges},
    {"reverse_order", "n = n * 2654435761u + gl_GlobalInvocationID.x + gl_LocalInvocationID.y;"},
    {"scalar_descriptors",
     "const uint k = (i / 64 + step) % 4; b[k].results[i] = n * 3; n += b[3 - k].results[i];",
     "highp", 4},
});

KernelComparison comparison_for(const QuirkKernel& kernel, const char* driver) {
  const bool is_array = kernel.descriptors > 1;
  return {.driver = driver,
          .settings = {{"quirks", kernel.quirk}},
          .glsl = test::substitute(quirk_frame, {{"header", test::subgroup_glsl_header},
                                                 {"buffers", is_array ? "b[4]" : ""},
                                                 {"element", is_array ? "b[0]." : ""},
                                                 {"precision", kernel.precision},
                                                 {"step", kernel.step}}),
          .output_words = quirk_invocations,
          .workgroups = {quirk_workgroups},
          .target = 3,
          .descriptors = kernel.descriptors};
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): as in the library's own macros.
const bool are_quirks_registered = [] {
  for (const char* driver : {"swiftshader", "lavapipe8"}) {
    for (const QuirkKernel& kernel : quirk_kernels) {
      benchmark::RegisterBenchmark(std::string("quirks/") + kernel.quirk + "/" + driver,
                                   compare_kernels, comparison_for(kernel, driver))
          ->UseRealTime();
    }
  }
  return true;
}();

}  // namespace
}  // namespace downshift::bench
