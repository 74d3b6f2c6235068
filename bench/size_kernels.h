#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Compute shaders in the shapes that programs with subgroup operations have. Each gives the same
// result at any subgroup size from 2 up.
namespace downshift::bench {

struct SizeKernel {
  std::string name;
  std::string glsl;
};

inline constexpr uint32_t size_kernel_workgroups = 64;
// The words at binding 0 that so many need.
inline constexpr size_t size_kernel_words = size_t{1} << 17;

std::vector<SizeKernel> size_kernels();

}  // namespace downshift::bench
