// Sorts numbers with a shader that takes 32 lanes for granted, as code brought over from CUDA often
// does, and checks the order on the CPU. With another subgroup size it is wrong, without any error.

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <numeric>
#include <random>

#include "samples/runtime/compute.h"
#include "samples/runtime/glsl.h"

namespace downshift::runtime {
namespace {

constexpr size_t count = 16384;  // A multiple of the workgroup size.

constexpr const char* shader =
#include "sort.comp.inc"
    ;

std::vector<uint32_t> sort_on_device(const Device& device, const std::vector<uint32_t>& keys) {
  constexpr uint32_t digit_bits = 5;
  const Shader pass{.code = compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, shader, SpirvVersion::v1_3),
                    .flags = full_subgroups(device)};
  Buffer from(device, keys);
  Buffer to(device, keys);
  for (uint32_t shift = 0; shift < 32; shift += digit_bits) {
    Kernel(device, pass, {.buffers = {from, to}, .push_constants = bytes_of(shift)}).dispatch();
    std::swap(from, to);
  }
  return from.read();
}

int run() {
  const Instance instance;
  const Device device(instance);
  std::cerr << "Device: " << device.abilities().properties.deviceName << ", with subgroups of "
            << device.abilities().subgroup.subgroupSize << '\n';

  std::vector<uint32_t> keys(count);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run sorts the same keys.
  std::ranges::generate(keys, std::mt19937());
  const std::vector<uint32_t> sorted = sort_on_device(device, keys);
  std::ranges::sort(keys);

  if (sorted != keys) {
    const size_t wrong = std::inner_product(keys.begin(), keys.end(), sorted.begin(), size_t{0},
                                            std::plus<>(), std::not_equal_to<>());
    std::cout << wrong << " of " << count << " keys are not where the CPU puts them.\n";
    return EXIT_FAILURE;
  }
  std::cout << "All " << count << " keys are where the CPU puts them.\n";
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace downshift::runtime

int main() try { return downshift::runtime::run(); } catch (const std::exception& error) {
  std::cerr << "radix_sort: " << error.what() << '\n';
  return EXIT_FAILURE;
}
