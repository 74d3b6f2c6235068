// Reductions and scans built from shuffles, against lavapipe's own, in uniform control flow.

#include "bench/kernels.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::bench {
namespace {

constexpr uint32_t workgroups = 256;
constexpr size_t workgroup_size = 64;

// Each step needs the one before, and does little besides the operation under test.
constexpr const char* shader = R"(${header}
layout(local_size_x = ${workgroup_size}) in;
layout(binding = 0) writeonly buffer Output { uint results[]; };
void main() {
  uint x = gl_GlobalInvocationID.x;
  for (uint step = 0; step < 256; ++step) {
    x = x * 2654435761u + ${operation};
  }
  results[gl_GlobalInvocationID.x] = x;
})";

void arithmetic(benchmark::State& state, const char* operation) {
  compare_kernels(
      state, {.driver = "lavapipe8",
              .settings = {{"force_lower", "subgroup_arithmetic,subgroup_clustered"}},
              .glsl = test::substitute(shader, {{"header", test::subgroup_glsl_header},
                                                {"workgroup_size", std::to_string(workgroup_size)},
                                                {"operation", operation}}),
              .output_words = workgroups * workgroup_size,
              .workgroups = {workgroups},
              .target = 2});
}

BENCHMARK_CAPTURE(arithmetic, reduce, "subgroupAdd(x)")->UseRealTime();
BENCHMARK_CAPTURE(arithmetic, inclusive_scan, "subgroupInclusiveAdd(x)")->UseRealTime();
BENCHMARK_CAPTURE(arithmetic, exclusive_scan, "subgroupExclusiveAdd(x)")->UseRealTime();
BENCHMARK_CAPTURE(arithmetic, clustered_reduce, "subgroupClusteredAdd(x, 4)")->UseRealTime();

}  // namespace
}  // namespace downshift::bench
