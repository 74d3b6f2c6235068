// Sums each run of four numbers with a clustered subgroup operation, and checks the sums on the
// CPU. It knows nothing of Downshift: it asks the device what it can do, as any application would.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>

#include "samples/runtime/compute.h"
#include "samples/runtime/glsl.h"

namespace downshift::runtime {
namespace {

constexpr uint32_t cluster_size = 4;
constexpr uint32_t workgroup_size = 128;
constexpr uint32_t count = 65536;

constexpr const char* shader = R"(#version 460
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Numbers { uint numbers[]; };
layout(binding = 1) writeonly buffer Sums { uint sums[]; };

void main() {
  uint index = gl_WorkGroupID.x * gl_WorkGroupSize.x + gl_SubgroupID * gl_SubgroupSize +
               gl_SubgroupInvocationID;
  sums[index] = subgroupClusteredAdd(numbers[index], 4);
})";

std::vector<uint32_t> sum_on_device(const Device& device, const std::vector<uint32_t>& numbers) {
  const Buffer input(device, numbers);
  const Buffer output(device, input.bytes().size());
  const Kernel kernel(
      device,
      {.code = compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, shader, SpirvVersion::v1_3),
       .flags = full_subgroups(device)},
      {.buffers = {input, output}});
  kernel.dispatch({count / workgroup_size});
  return output.read();
}

std::vector<uint32_t> sum_on_cpu(const std::vector<uint32_t>& numbers) {
  std::vector<uint32_t> sums;
  for (auto cluster = numbers.begin(); cluster != numbers.end(); cluster += cluster_size) {
    sums.insert(sums.end(), cluster_size, std::reduce(cluster, cluster + cluster_size));
  }
  return sums;
}

int run() {
  const Instance instance;
  const Device device(instance);
  const Abilities& abilities = device.abilities();
  const bool has_clusters =
      (abilities.subgroup.supportedOperations & VK_SUBGROUP_FEATURE_CLUSTERED_BIT) != 0;
  std::cout << "Device: " << abilities.properties.deviceName << '\n'
            << "Clustered subgroup operations: " << (has_clusters ? "supported" : "missing")
            << '\n';
  if (!has_clusters) {
    std::cout << "This program cannot run here.\n";
    return EXIT_FAILURE;
  }

  std::vector<uint32_t> numbers(count);
  std::mt19937 random(std::random_device{}());
  std::ranges::generate(numbers, [&] { return static_cast<uint32_t>(random() % 100); });
  const std::vector<uint32_t> sums = sum_on_device(device, numbers);
  std::cout << "First cluster: " << numbers[0] << " + " << numbers[1] << " + " << numbers[2]
            << " + " << numbers[3] << " = " << sums[0] << '\n';

  if (sums != sum_on_cpu(numbers)) {
    std::cout << "The sums differ from the CPU's.\n";
    return EXIT_FAILURE;
  }
  std::cout << "All " << count / cluster_size << " sums match the CPU's.\n";
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace downshift::runtime

int main() try { return downshift::runtime::run(); } catch (const std::exception& error) {
  std::cerr << "clustered_sum: " << error.what() << '\n';
  return EXIT_FAILURE;
}
