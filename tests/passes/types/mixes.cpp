#include "tests/passes/types/mixes.h"

#include <algorithm>
#include <numeric>

#include "passes/ir/binary/tools.h"
#include "tests/support/features.h"

namespace downshift::test {

std::vector<Mix> mixes(const std::vector<FeatureSet>& alone) {
  std::vector<Mix> all = {{"all", type_features}};
  if (driver_features().contains_all(type_features)) {
    for (const FeatureSet forced : alone) {
      std::string name = to_list(forced);
      std::ranges::replace(name, ',', '_');
      all.push_back({name, forced});
    }
  }
  return all;
}

std::vector<Mix> storage_mixes() {
  const FeatureSet storage = {Feature::storage8, Feature::storage16};
  return mixes({storage, type_features - storage});
}

Words compile_with_types(const std::string& source, runtime::SpirvVersion version,
                         VkShaderStageFlagBits stage) {
  constexpr const char* header = R"(#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_scalar_block_layout : require
)";
  return runtime::compile_glsl(stage, header + source, version);
}

std::vector<uint8_t> counting(size_t size, uint8_t first) {
  std::vector<uint8_t> bytes(size);
  std::iota(bytes.begin(), bytes.end(), first);
  return bytes;
}

VkDeviceAddress address_of(const Gpu& gpu, const runtime::Buffer& buffer) {
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = buffer.handle()};
  return vkGetBufferDeviceAddress(gpu.device().handle(), &info);
}

Words assemble(const std::string& text, runtime::SpirvVersion version) {
  return ir::assemble(text, static_cast<uint32_t>(version));
}

}  // namespace downshift::test
