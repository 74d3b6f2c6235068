#include "layer/shaders/shader_code.h"

#include <string>

#include "layer/core/hook.h"
#include "layer/memory/shader_memory.h"
#include "layer/shaders/subgroup_requests.h"
#include "plan/device/stages.h"

namespace downshift::layer {
namespace {

// Pipeline stages and shader objects name these members alike.
template <typename Info>
passes::Stage common_stage_of(const Info& info, bool allows_dispatch_base) {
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
  const passes::SubgroupRequest request = subgroup_request_in(info);
  stage.required_subgroup_size = request.required_size;
  stage.allows_varying_subgroup_size = request.allows_varying_size;
  stage.requires_full_subgroups = request.requires_full;
  stage.allows_dispatch_base = allows_dispatch_base;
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

passes::Stage stage_of(const PipelineStage& stage) {
  return common_stage_of(stage.info, stage.allows_dispatch_base);
}

passes::Stage stage_of(const VkShaderCreateInfoEXT& info) {
  return common_stage_of(info, (info.flags & VK_SHADER_CREATE_DISPATCH_BASE_BIT_EXT) != 0);
}

DriverCode make_ready(const Device& device, passes::Outcome outcome) {
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw Refusal(VK_ERROR_UNKNOWN, failure->message);
  }
  auto* lowered = std::get_if<passes::Lowered>(&outcome);
  if (!lowered) {
    return {.needs = std::move(std::get<passes::Unchanged>(outcome).needs)};
  }
  if (!lowered->needs.memory.empty()) {
    device.memory->bind(lowered->needs.memory, lowered->words);
  }
  return {std::move(lowered->words), std::move(lowered->needs)};
}

}  // namespace downshift::layer
