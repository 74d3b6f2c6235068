// Reductions and scans built from shuffles, against lavapipe's own and RADV's.

#include "bench/estimates.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::bench {
namespace {

constexpr uint32_t fold_workgroups = 256;
constexpr size_t fold_workgroup_size = 64;

// Each step needs the one before, and does little besides the operation under test.
constexpr const char* fold_shader = R"(${header}
layout(local_size_x = ${workgroup_size}) in;
layout(binding = 0) writeonly buffer Output { uint results[]; };
void main() {
  ${T} x = ${T}(gl_GlobalInvocationID.x);
  for (uint step = 0; step < 256 ${unless}; ++step) {
    x = x * ${T}(2654435761u) + ${operation};
  }
  results[gl_GlobalInvocationID.x] = uint(x);
})";

struct Fold {
  const char* operation;
  const char* type = "uint";
  bool may_diverge = false;  // As far as the layer can tell. No lane does.
};

KernelComparison comparison_of(const Fold& fold, std::optional<double> target) {
  return {.driver = "lavapipe8",
          .settings = {{"force_lower", "subgroup_arithmetic,subgroup_clustered"}},
          .glsl = test::substitute(
              fold_shader, {{"header", test::subgroup_glsl_header},
                            {"workgroup_size", std::to_string(fold_workgroup_size)},
                            {"T", fold.type},
                            {"unless", fold.may_diverge ? "+ (gl_GlobalInvocationID.x >> 30)" : ""},
                            {"operation", fold.operation}}),
          .output_words = fold_workgroups * fold_workgroup_size,
          .workgroups = {fold_workgroups},
          .target = target};
}

void arithmetic(benchmark::State& state, const Fold& fold) {
  compare_kernels(state, comparison_of(fold, 2));
}

// RADV counts each side of the test for a full subgroup half, so there it is no target.
void arithmetic_radv_cycles(benchmark::State& state, const Fold& fold) {
  compare_estimates(state,
                    comparison_of(fold, fold.may_diverge ? std::nullopt : std::optional(1.5)),
                    static_cast<uint32_t>(state.range()));
}

constexpr Fold reduce{"subgroupAdd(x)"};
constexpr Fold inclusive_scan{"subgroupInclusiveAdd(x)"};
constexpr Fold exclusive_scan{"subgroupExclusiveAdd(x)"};
constexpr Fold clustered_reduce{"subgroupClusteredAdd(x, 4)"};
constexpr Fold tested_reduce{.operation = "subgroupAdd(x)", .may_diverge = true};
constexpr Fold float_reduce{"subgroupAdd(x)", "float"};
constexpr Fold float_maximum{"subgroupMax(x)", "float"};
constexpr Fold float_scan{"subgroupInclusiveAdd(x)", "float"};

BENCHMARK_CAPTURE(arithmetic, reduce, reduce)->UseRealTime();
BENCHMARK_CAPTURE(arithmetic, inclusive_scan, inclusive_scan)->UseRealTime();
BENCHMARK_CAPTURE(arithmetic, exclusive_scan, exclusive_scan)->UseRealTime();
BENCHMARK_CAPTURE(arithmetic, clustered_reduce, clustered_reduce)->UseRealTime();
BENCHMARK_CAPTURE(arithmetic, tested_reduce, tested_reduce)->UseRealTime();
BENCHMARK_CAPTURE(arithmetic_radv_cycles, reduce, reduce)->Arg(32)->Arg(64)->Iterations(1);
BENCHMARK_CAPTURE(arithmetic_radv_cycles, inclusive_scan, inclusive_scan)
    ->Arg(32)
    ->Arg(64)
    ->Iterations(1);
BENCHMARK_CAPTURE(arithmetic_radv_cycles, exclusive_scan, exclusive_scan)
    ->Arg(32)
    ->Arg(64)
    ->Iterations(1);
BENCHMARK_CAPTURE(arithmetic_radv_cycles, clustered_reduce, clustered_reduce)
    ->Arg(32)
    ->Arg(64)
    ->Iterations(1);
BENCHMARK_CAPTURE(arithmetic_radv_cycles, tested_reduce, tested_reduce)
    ->Arg(32)
    ->Arg(64)
    ->Iterations(1);
BENCHMARK_CAPTURE(arithmetic_radv_cycles, float_reduce, float_reduce)
    ->Arg(32)
    ->Arg(64)
    ->Iterations(1);
BENCHMARK_CAPTURE(arithmetic_radv_cycles, float_maximum, float_maximum)
    ->Arg(32)
    ->Arg(64)
    ->Iterations(1);
BENCHMARK_CAPTURE(arithmetic_radv_cycles, float_scan, float_scan)->Arg(32)->Arg(64)->Iterations(1);

}  // namespace
}  // namespace downshift::bench
