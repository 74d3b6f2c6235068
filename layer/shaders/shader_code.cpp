#include "layer/shaders/shader_code.h"

#include <string>

#include "base/text.h"
#include "layer/core/hook.h"
#include "layer/findings/delivery.h"
#include "layer/memory/shader_memory.h"
#include "layer/names/named_objects.h"
#include "layer/shaders/subgroup_requests.h"
#include "plan/device/stages.h"
#include "rewriter/shader_summary.h"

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
        throw Refusal(VK_ERROR_UNKNOWN, "entry point '" + base::printable(stage.entry_point) +
                                            "': specialization constant " +
                                            std::to_string(entry.constantID) +
                                            " lies outside VkSpecializationInfo::pData. Check its "
                                            "offset and size against dataSize");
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

std::optional<bool> robustness_of(VkPipelineRobustnessBufferBehavior behavior) {
  if (behavior == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT) {
    return std::nullopt;
  }
  return behavior != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED;
}

void give_memory(const Device& device, Words original, passes::Lowered& lowered) try {
  const std::span blocks = lowered.needs.memory;
  const auto allocations = device.memory->bind(blocks, original, lowered.words);
  for (size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i].name == passes::checks::findings_block) {
      device.delivery->collector.watch(base::shader_hash(original),
                                       std::exchange(lowered.needs.findings, {}),
                                       allocations[i].bytes);
    }
  }
} catch (const Refusal& refusal) {
  throw Refusal(refusal.result(), title_of(device, original) + ": " + refusal.what());
}

passes::Outcome lower_for_alternate(const Device& device, Words words, const passes::Stage* stage,
                                    rewriter::Listing assumed) {
  passes::Outcome outcome = device.rewriter.lower_quietly(words, stage, assumed);
  const std::string hash = base::shader_hash(words);
  const rewriter::ShaderNames& names = device.instance.workspace.names;
  if (!std::holds_alternative<passes::NeedsStage>(outcome) &&
      names.selects(hash, assumed) != names.selects(hash) &&
      device.named->untold.find(hash) == nullptr) {
    device.named->untold.insert(
        hash, std::make_unique<UntoldShader>(UntoldShader{
                  {words.begin(), words.end()}, stage ? std::optional(*stage) : std::nullopt}));
  }
  if (!std::holds_alternative<passes::Failure>(outcome)) {
    return outcome;
  }
  // The failure is no error unless the name comes, and is told then.
  return device.rewriter.lower_quietly(words, stage, std::nullopt);
}

}  // namespace

std::string title_of(const Device& device, Words original) {
  const std::string hash = base::shader_hash(original);
  return rewriter::shader_title(hash, device.instance.workspace.names.of(hash));
}

std::optional<Words> spirv_in(const Device& device, const void* code, size_t size) {
  const Words words(static_cast<const uint32_t*>(code), size / sizeof(uint32_t));
  if (device.accepts_glsl && (words.empty() || words.front() != spv::MagicNumber)) {
    return std::nullopt;
  }
  if (size != words.size_bytes()) {
    throw Refusal(VK_ERROR_UNKNOWN,
                  title_of(device, words) + ": its codeSize of " + std::to_string(size) +
                      " is not a multiple of 4. Give the size in bytes of the whole module");
  }
  return words;
}

passes::Stage stage_of(const PipelineStage& stage) {
  passes::Stage result = common_stage_of(stage.info, stage.allows_dispatch_base);
  // What the stage itself asks for comes last, and overrides the pipeline.
  for (const void* chain : {stage.pipeline_chain, stage.info.pNext}) {
    if (const auto* asked = plan::find_in_chain<VkPipelineRobustnessCreateInfo>(chain)) {
      result.has_robust_storage_buffers = robustness_of(asked->storageBuffers);
      result.has_robust_uniform_buffers = robustness_of(asked->uniformBuffers);
    }
  }
  return result;
}

passes::Stage stage_of(const VkShaderCreateInfoEXT& info) {
  return common_stage_of(info, (info.flags & VK_SHADER_CREATE_DISPATCH_BASE_BIT_EXT) != 0);
}

passes::Outcome lower_code(const Device& device, Words words, const passes::Stage* stage) {
  if (const auto assumed = assumed_listing()) {
    return lower_for_alternate(device, words, stage, *assumed);
  }
  return stage ? device.rewriter.lower(words, *stage) : device.rewriter.lower(words);
}

passes::Outcome lower_module(const Device& device, const std::optional<Words>& words) {
  if (!words) {
    return passes::Unchanged{};
  }
  // A data graph has no shader entry point, and reaches the driver in no pipeline stage.
  const auto has_stages = [&] { return !rewriter::summarize(*words).entry_points.empty(); };
  if (awaits_names(device) && has_stages()) {
    return passes::NeedsStage{};
  }
  passes::Outcome outcome = lower_code(device, *words, nullptr);
  if (std::holds_alternative<passes::NeedsStage>(outcome) && !has_stages()) {
    return passes::Failure{
        title_of(device, *words) +
        ": it can be lowered only for a pipeline stage, and has no entry point "
        "for one. Leave it out with `skip_shaders`, or use a driver that needs no lowering for it"};
  }
  return outcome;
}

DriverCode make_ready(const Device& device, Words original, passes::Outcome outcome) {
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw Refusal(VK_ERROR_UNKNOWN, failure->message);
  }
  auto* lowered = std::get_if<passes::Lowered>(&outcome);
  if (!lowered) {
    return {.needs = std::move(std::get<passes::Unchanged>(outcome).needs)};
  }
  if (!lowered->needs.memory.empty()) {
    give_memory(device, original, *lowered);
  }
  if (!lowered->needs.format_tables.sets.empty()) {
    lowered->needs.format_tables.shader = title_of(device, original);
  }
  return {std::move(lowered->words), std::move(lowered->needs)};
}

}  // namespace downshift::layer
