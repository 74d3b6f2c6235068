#include "layer/shaders/shader_code.h"

#include <string>

#include "layer/core/hook.h"
#include "passes/ir/header.h"
#include "plan/device/stages.h"

namespace downshift::layer {
namespace {

// Pipeline stages and shader objects name these members alike.
template <typename Info>
passes::Stage common_stage_of(const Info& info) {
  passes::Stage stage{.model = plan::model_of(info.stage), .entry_point = info.pName};
  if (const VkSpecializationInfo* specialization = info.pSpecializationInfo) {
    const auto* data = static_cast<const std::byte*>(specialization->pData);
    for (const VkSpecializationMapEntry& entry :
         std::span(specialization->pMapEntries, specialization->mapEntryCount)) {
      if (entry.offset > specialization->dataSize ||
          entry.size > specialization->dataSize - entry.offset) {
        throw Refusal(VK_ERROR_UNKNOWN, "specialization constant " +
                                            std::to_string(entry.constantID) +
                                            " lies outside VkSpecializationInfo::pData");
      }
      stage.specialization[entry.constantID] = {data + entry.offset,
                                                data + entry.offset + entry.size};
    }
  }
  using RequiredSize = VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;
  if (const auto* required = plan::find_in_chain<RequiredSize>(info.pNext)) {
    stage.required_subgroup_size = required->requiredSubgroupSize;
  }
  const SubgroupFlags bits = subgroup_flags_for(info);
  stage.allows_varying_subgroup_size = (info.flags & bits.allow_varying) != 0;
  stage.requires_full_subgroups = (info.flags & bits.require_full) != 0;
  return stage;
}

}  // namespace

std::optional<Words> spirv_in(const Device& device, const void* code, size_t size) {
  const Words words(static_cast<const uint32_t*>(code), size / sizeof(uint32_t));
  if (device.accepts_glsl && (words.empty() || words.front() != spv::MagicNumber)) {
    return std::nullopt;
  }
  if (size != words.size_bytes()) {
    throw Refusal(VK_ERROR_UNKNOWN, "shader " + base::shader_hash(words) + ": its codeSize of " +
                                        std::to_string(size) + " is not a multiple of 4");
  }
  return words;
}

passes::Stage stage_of(const VkPipelineShaderStageCreateInfo& info) {
  return common_stage_of(info);
}

passes::Stage stage_of(const VkShaderCreateInfoEXT& info) {
  return common_stage_of(info);
}

std::optional<std::vector<uint32_t>> replacement_from(passes::Outcome outcome) {
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw Refusal(VK_ERROR_UNKNOWN, failure->message);
  }
  if (auto* lowered = std::get_if<passes::Lowered>(&outcome)) {
    return std::move(lowered->words);
  }
  return std::nullopt;
}

bool needs_specialization(Words lowered) {
  return ir::read_header(lowered).outline.has_specialization;
}

}  // namespace downshift::layer
