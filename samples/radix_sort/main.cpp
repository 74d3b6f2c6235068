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

// One pass of a least-significant-digit sort, by one workgroup. A digit has five bits, so that each
// of its 32 values gets a lane.
constexpr const char* shader = R"(#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
const uint WARP = 32, WARPS = 4, DIGIT_BITS = 5;
layout(local_size_x = WARP * WARPS) in;
layout(binding = 0) readonly buffer Unsorted { uint keys[]; };
layout(binding = 1) writeonly buffer Sorted { uint sorted[]; };
layout(push_constant) uniform Pass { uint shift; };

shared uint next_place[WARP];      // By digit.
shared uint counts[WARPS][WARP];   // By warp and digit, for the keys in hand.

uint digit_of(uint key) { return (key >> shift) % WARP; }

uint lanes_with(uint digit) {
  uint lanes = ~0u;
  for (uint bit = 0; bit < DIGIT_BITS; ++bit) {
    const bool is_set = (digit >> bit & 1) != 0;
    const uint ballot = subgroupBallot(is_set).x;
    lanes &= is_set ? ballot : ~ballot;
  }
  return lanes;
}

void main() {
  const uint thread = gl_LocalInvocationIndex;
  const uint warp = thread / WARP;
  const uint lane = thread % WARP;

  if (warp == 0) next_place[lane] = 0;
  barrier();
  for (uint i = thread; i < keys.length(); i += WARP * WARPS) {
    atomicAdd(next_place[digit_of(keys[i])], 1);
  }
  barrier();
  if (warp == 0) next_place[lane] = subgroupExclusiveAdd(next_place[lane]);

  for (uint i = thread; i < keys.length(); i += WARP * WARPS) {
    const uint digit = digit_of(keys[i]);
    const uint peers = lanes_with(digit);
    const uint rank = bitCount(peers & ((1u << lane) - 1));
    counts[warp][lane] = 0;
    barrier();
    if (rank == 0) counts[warp][digit] = bitCount(peers);
    barrier();

    uint place = next_place[digit] + rank;
    for (uint earlier = 0; earlier < warp; ++earlier) place += counts[earlier][digit];
    sorted[min(place, keys.length() - 1)] = keys[i];
    barrier();
    atomicAdd(next_place[lane], counts[warp][lane]);
  }
})";

std::vector<uint32_t> sort_on_device(const Device& device, const std::vector<uint32_t>& keys) {
  constexpr uint32_t digit_bits = 5;
  const Shader pass{compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, shader, SpirvVersion::v1_3)};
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
