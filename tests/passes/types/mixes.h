#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "tests/support/features.h"
#include "tests/support/gpu.h"

namespace downshift::test {

// The type features that are forced down. SwiftShader lacks them all anyway.
struct Mix {
  std::string name;
  FeatureSet forced;

  GpuOptions options() const { return {.force_lower = forced}; }
};

inline void PrintTo(const Mix& mix, std::ostream* out) {
  *out << mix.name;
}

// All features together, and on a driver that has them, each of `alone` by itself.
std::vector<Mix> mixes(const std::vector<FeatureSet>& alone);

// Everything emulated, only the storage, and only the arithmetic.
std::vector<Mix> storage_mixes();

// Compiles a compute shader, with the version and the extensions for all types put before it.
Words compile_with_types(const std::string& source,
                         runtime::SpirvVersion version = runtime::SpirvVersion::v1_5,
                         VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT);

Words assemble(const std::string& text,
               runtime::SpirvVersion version = runtime::SpirvVersion::v1_5);

std::vector<uint8_t> counting(size_t size, uint8_t first = 1);

VkDeviceAddress address_of(const Gpu& gpu, const runtime::Buffer& buffer);

}  // namespace downshift::test
