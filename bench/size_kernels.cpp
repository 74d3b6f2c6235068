#include "bench/size_kernels.h"

#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::bench {
namespace {

constexpr const char* size_kernel_frame = R"(${header}
layout(local_size_x = 256) in;
layout(binding = 0) buffer Words { uint results[32768]; uint scratch[32768]; float inputs[]; };
shared uint totals[128];
uint scramble(uint x) { return (x ^ x >> 15) * 2654435761u + 1; }
uint workgroup_sum(uint x) {
  const uint own = subgroupAdd(x);
  if (subgroupElect()) totals[gl_SubgroupID] = own;
  barrier();
  uint sum = 0;
  for (uint n = 0; n < gl_NumSubgroups; ++n) sum += totals[n];
  return sum;
}
${declarations}
void main() {
  const uint i = gl_GlobalInvocationID.x, local = gl_LocalInvocationIndex;
  uint x = scramble(i);
  ${code}
  results[i] = x;
})";

constexpr const char* dot_product_code = R"(
  float sum = float(local);
  for (uint k = 0; k < 200; ++k) sum += inputs[k * 256 + local] * inputs[k + gl_WorkGroupID.x];
  x += workgroup_sum(uint(sum));)";

constexpr const char* sum_rounds_code = R"(
  for (uint round = 0; round < 16; ++round) {
    x = scramble(x + workgroup_sum(x));
    barrier();
  })";

// Each invocation makes 4 x 4 elements of a product of 64 x 64, from tiles that are 8 deep.
constexpr const char* matrix_product_code = R"(
  const uint column = local % 16, row = local / 16;
  float sums[4][4];
  for (uint m = 0; m < 4; ++m) for (uint n = 0; n < 4; ++n) sums[m][n] = float(m + n);
  for (uint tile = 0; tile < 8; ++tile) {
    for (uint n = local; n < 512; n += 256) {
      a[n] = inputs[tile * 512 + n] + float(n % 3);
      b[n] = inputs[(tile + gl_WorkGroupID.x) * 512 + n] + float(n % 5);
    }
    barrier();
    for (uint k = 0; k < 8; ++k) {
      float left[4], right[4];
      for (uint m = 0; m < 4; ++m) left[m] = a[k * 64 + row * 4 + m];
      for (uint n = 0; n < 4; ++n) right[n] = b[k * 64 + column * 4 + n];
      for (uint m = 0; m < 4; ++m) for (uint n = 0; n < 4; ++n) sums[m][n] += left[m] * right[n];
    }
    barrier();
  }
  for (uint m = 0; m < 4; ++m) for (uint n = 0; n < 4; ++n) x = x * 3 + uint(sums[m][n]);
  x += subgroupShuffleXor(x, 1);)";

constexpr const char* step_code = R"(
  x = scramble(x) + floatBitsToUint(inputs[i + ${n} * 256]);
  if (x >> 31 != 0) scratch[i] = x;
  x ^= subgroupShuffleXor(x, 1) >> 3;)";

constexpr const char* while_any_code = R"(
  uint left = 16 + x % 16;
  while (subgroupAny(left != 0)) {
    if (left != 0) {
      x = x % 2 == 0 ? scramble(x) : x * 3 + floatBitsToUint(inputs[x % 1024]);
      --left;
    }
  })";

// The usual two levels: within each subgroup, and then over their totals.
constexpr const char* prefix_sum_code = R"(
  for (uint round = 0; round < 16; ++round) {
    const uint sum = subgroupInclusiveAdd(scramble(x));
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) totals[gl_SubgroupID] = sum;
    barrier();
    if (local == 0) {
      for (uint n = 1; n < gl_NumSubgroups; ++n) totals[n] += totals[n - 1];
    }
    barrier();
    x = sum + (gl_SubgroupID == 0 ? 0 : totals[gl_SubgroupID - 1]);
    barrier();
  })";

// A workgroup's sum, from shuffles whose distance is known only at run time.
constexpr const char* butterfly_code = R"(
  totals[0] = 0;
  for (uint round = 0; round < 16; ++round) {
    barrier();
    uint sum = x = scramble(x);
    for (uint mask = 1; mask < gl_SubgroupSize; mask *= 2) sum += subgroupShuffleXor(sum, mask);
    if (subgroupElect()) atomicAdd(totals[0], sum);
    barrier();
    x += totals[0];
  })";

// After a bounds check, no operation can be sure of all lanes.
constexpr const char* early_return_code = R"(
  if (i >= 16000 + floatBitsToUint(inputs[0])) return;
  for (uint round = 0; round < 24; ++round) {
    x = scramble(x) + floatBitsToUint(inputs[i + round * 256]);
    if (subgroupMax(x | 1) != 0) x += round;
  })";

SizeKernel kernel_of(std::string name, const std::string& code, const char* declarations = "") {
  return {std::move(name),
          test::substitute(size_kernel_frame, {{"header", test::subgroup_glsl_header},
                                               {"declarations", declarations},
                                               {"code", code}})};
}

SizeKernel unrolled_steps(uint32_t steps) {
  std::string code;
  for (uint32_t n = 0; n < steps; ++n) {
    code += test::substitute(step_code, {{"n", std::to_string(n)}});
  }
  return kernel_of("unrolled_steps", code);
}

}  // namespace

std::vector<SizeKernel> size_kernels() {
  return {kernel_of("dot_product", dot_product_code),
          kernel_of("sum_rounds", sum_rounds_code),
          kernel_of("matrix_product", matrix_product_code, "shared float a[512], b[512];"),
          kernel_of("steps", "for (uint n = 0; n < 24; ++n) {" +
                                 test::substitute(step_code, {{"n", "n"}}) + "}"),
          unrolled_steps(24),
          kernel_of("while_any", while_any_code),
          kernel_of("prefix_sum", prefix_sum_code),
          kernel_of("butterfly", butterfly_code),
          kernel_of("early_return", early_return_code)};
}

}  // namespace downshift::bench
