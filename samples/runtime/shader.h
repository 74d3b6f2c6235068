#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "samples/runtime/device.h"

namespace downshift::runtime {

using Bytes = std::vector<std::byte>;

template <typename T>
Bytes bytes_of(const T& value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  return {bytes.begin(), bytes.end()};
}

struct Shader {
  std::vector<uint32_t> code;
  std::map<uint32_t, Bytes> specialization;  // By SpecId.
  std::optional<uint32_t> required_subgroup_size;
  VkPipelineShaderStageCreateFlags flags = 0;
  std::string entry_point = "main";
  bool is_chained = false;  // Its code hangs on the stage, and no module is made.
};

// The flag that asks for every lane of a subgroup to run, if the device has it. Without that,
// Vulkan lets a driver leave lanes empty.
VkPipelineShaderStageCreateFlags full_subgroups(const Device& device);

// A shader module and the structs that name it in a pipeline. `shader` must outlive it.
class ShaderStage {
 public:
  ShaderStage(const Device& device, const Shader& shader, VkShaderStageFlagBits stage);
  ShaderStage(const ShaderStage&) = delete;
  ShaderStage& operator=(const ShaderStage&) = delete;

  const VkPipelineShaderStageCreateInfo& info() const { return info_; }

 private:
  VkShaderModuleCreateInfo code_{};
  Owned<VkShaderModule> module_;
  std::vector<VkSpecializationMapEntry> entries_;
  Bytes constants_;
  VkSpecializationInfo specialization_{};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required_size_{};
  VkPipelineShaderStageCreateInfo info_{};
};

}  // namespace downshift::runtime
