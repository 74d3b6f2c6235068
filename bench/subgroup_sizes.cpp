// Kernels that give the same result at any subgroup size, at another size against the driver's own.

#include "bench/kernels.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::bench {
namespace {

constexpr uint32_t workgroups = 256;
constexpr size_t workgroup_size = 128;

// The usual two-level prefix sum: within each subgroup, and then over their totals.
constexpr const char* prefix_sum = R"(${header}
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Output { uint results[]; };
shared uint totals[128];
void main() {
  uint x = gl_GlobalInvocationID.x;
  for (uint step = 0; step < 32; ++step) {
    x = (x ^ x >> 15) * 2654435761u;
    uint sum = subgroupInclusiveAdd(x);
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) totals[gl_SubgroupID] = sum;
    barrier();
    if (gl_LocalInvocationIndex == 0) {
      for (uint i = 1; i < gl_NumSubgroups; ++i) totals[i] += totals[i - 1];
    }
    barrier();
    x = sum + (gl_SubgroupID == 0 ? 0 : totals[gl_SubgroupID - 1]);
    barrier();
  }
  results[gl_GlobalInvocationID.x] = x;
})";

// A workgroup's sum, from shuffles whose distance is known only at run time.
constexpr const char* butterfly = R"(${header}
layout(local_size_x = 128) in;
layout(binding = 0) writeonly buffer Output { uint results[]; };
shared uint total;
void main() {
  uint x = gl_GlobalInvocationID.x;
  total = 0;
  for (uint step = 0; step < 32; ++step) {
    barrier();
    uint sum = x = (x ^ x >> 15) * 2654435761u;
    for (uint mask = 1; mask < gl_SubgroupSize; mask *= 2) sum += subgroupShuffleXor(sum, mask);
    if (subgroupElect()) atomicAdd(total, sum);
    barrier();
    x += total;
  }
  results[gl_GlobalInvocationID.x] = x;
})";

// Blocks of a load, a divergent store and a shuffle between neighbours, in straight code.
std::string shuffles(uint32_t blocks) {
  std::string body;
  for (uint32_t block = 1; block <= blocks; ++block) {
    body += test::substitute(R"(
  x = x * 2654435761u + words[2 * i] + ${n}u;
  if (x >> 31 != 0) words[2 * i + 1] = x;
  x ^= subgroupShuffleXor(x, 1) >> 3;)",
                             {{"n", std::to_string(block)}});
  }
  return R"(${header}
layout(local_size_x = 128) in;
layout(binding = 0) buffer Words { uint words[]; };
void main() {
  const uint i = gl_GlobalInvocationID.x;
  uint x = i;)" +
         body + "\n}";
}

KernelComparison at_size(const char* driver, uint32_t size, const std::string& glsl,
                         double target) {
  return {.driver = driver,
          .settings = {{"subgroup_size", std::to_string(size)}},
          .glsl = test::substitute(glsl, {{"header", test::subgroup_glsl_header}}),
          .output_words = 2 * workgroup_size * workgroups,
          .workgroups = {workgroups},
          .target = target};
}

void add(const std::string& name, void (*measure)(benchmark::State&, const KernelComparison&),
         const KernelComparison& comparison) {
  const std::string size = comparison.settings.at("subgroup_size");
  benchmark::RegisterBenchmark("subgroup_size/" + size + "/" + name + "/" + comparison.driver,
                               measure, comparison)
      ->UseRealTime();
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): as in the library's own macros.
const bool are_registered = [] {
  constexpr uint32_t blocks_in_100_kb = 210;
  for (const char* driver : {"swiftshader", "lavapipe8"}) {
    for (const uint32_t size : {32U, 2U}) {
      add("prefix_sum", compare_kernels, at_size(driver, size, prefix_sum, 1.5));
      add("butterfly", compare_kernels, at_size(driver, size, butterfly, 1.5));
      add("shuffles", compare_kernels, at_size(driver, size, shuffles(40), 1.5));
      add("compile_prefix_sum", compare_compilation, at_size(driver, size, prefix_sum, 4));
      add("compile_shuffles", compare_compilation, at_size(driver, size, shuffles(40), 4));
    }
    add("compile_100_kb", compare_compilation, at_size(driver, 32, shuffles(blocks_in_100_kb), 4));
  }
  return true;
}();

}  // namespace
}  // namespace downshift::bench
