#include "plan/enforcement.h"

#include <algorithm>

#include "passes/enforce/rules.h"
#include "plan/device/stages.h"
#include "plan/profile/profile.h"
#include "plan/profile/shader_facts.h"
#include "plan/profile/values.h"

namespace downshift::plan {
namespace {

using passes::enforce::Lack;
using passes::enforce::Rules;
using passes::enforce::Usage;
using spv::Capability;

// A shader may do something if the device has any of the flags, or the extension.
template <typename Subject>
struct Grant {
  Subject subject;
  std::vector<Flag> flags;
  std::string_view extension;
};

// From "SPIR-V Environment" in the specification.
std::vector<Grant<Capability>> capability_grants() {
  using enum Capability;
  return {
      {GroupNonUniform, {subgroup_operations(VK_SUBGROUP_FEATURE_BASIC_BIT)}},
      {GroupNonUniformVote, {subgroup_operations(VK_SUBGROUP_FEATURE_VOTE_BIT)}},
      {GroupNonUniformBallot, {subgroup_operations(VK_SUBGROUP_FEATURE_BALLOT_BIT)}},
      {GroupNonUniformArithmetic, {subgroup_operations(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)}},
      {GroupNonUniformShuffle, {subgroup_operations(VK_SUBGROUP_FEATURE_SHUFFLE_BIT)}},
      {GroupNonUniformShuffleRelative,
       {subgroup_operations(VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT)}},
      {GroupNonUniformClustered, {subgroup_operations(VK_SUBGROUP_FEATURE_CLUSTERED_BIT)}},
      {GroupNonUniformQuad, {subgroup_operations(VK_SUBGROUP_FEATURE_QUAD_BIT)}},
      {GroupNonUniformPartitionedNV, {subgroup_operations(VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV)}},
      {GroupNonUniformRotateKHR, {DOWNSHIFT_FLAG(Vulkan14Features, shaderSubgroupRotate)}},
      {QuadControlKHR, {DOWNSHIFT_FLAG(ShaderQuadControlFeaturesKHR, shaderQuadControl)}},
      {SubgroupBallotKHR, {}, VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME},
      {SubgroupVoteKHR, {}, VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME},
      {Int8, {DOWNSHIFT_FLAG(Vulkan12Features, shaderInt8)}},
      {Int16,
       {DOWNSHIFT_FLAG(Features2, features.shaderInt16)},
       VK_AMD_GPU_SHADER_INT16_EXTENSION_NAME},
      {Int64, {DOWNSHIFT_FLAG(Features2, features.shaderInt64)}},
      {Float16,
       {DOWNSHIFT_FLAG(Vulkan12Features, shaderFloat16)},
       VK_AMD_GPU_SHADER_HALF_FLOAT_EXTENSION_NAME},
      {Float64, {DOWNSHIFT_FLAG(Features2, features.shaderFloat64)}},
      {Int64Atomics,
       {DOWNSHIFT_FLAG(Vulkan12Features, shaderBufferInt64Atomics),
        DOWNSHIFT_FLAG(Vulkan12Features, shaderSharedInt64Atomics),
        DOWNSHIFT_FLAG(ShaderImageAtomicInt64FeaturesEXT, shaderImageInt64Atomics)}},
      {Int64ImageEXT, {DOWNSHIFT_FLAG(ShaderImageAtomicInt64FeaturesEXT, shaderImageInt64Atomics)}},
      {AtomicFloat16AddEXT,
       {DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat16AtomicAdd),
        DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat16AtomicAdd)}},
      {AtomicFloat16MinMaxEXT,
       {DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat16AtomicMinMax),
        DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat16AtomicMinMax)}},
      {AtomicFloat64AddEXT,
       {DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, shaderBufferFloat64AtomicAdd),
        DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, shaderSharedFloat64AtomicAdd)}},
      {AtomicFloat64MinMaxEXT,
       {DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat64AtomicMinMax),
        DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat64AtomicMinMax)}},
      {StorageBuffer8BitAccess, {DOWNSHIFT_FLAG(Vulkan12Features, storageBuffer8BitAccess)}},
      {UniformAndStorageBuffer8BitAccess,
       {DOWNSHIFT_FLAG(Vulkan12Features, uniformAndStorageBuffer8BitAccess)}},
      {StoragePushConstant8, {DOWNSHIFT_FLAG(Vulkan12Features, storagePushConstant8)}},
      {StorageBuffer16BitAccess, {DOWNSHIFT_FLAG(Vulkan11Features, storageBuffer16BitAccess)}},
      {UniformAndStorageBuffer16BitAccess,
       {DOWNSHIFT_FLAG(Vulkan11Features, uniformAndStorageBuffer16BitAccess)}},
      {StoragePushConstant16, {DOWNSHIFT_FLAG(Vulkan11Features, storagePushConstant16)}},
      {StorageInputOutput16, {DOWNSHIFT_FLAG(Vulkan11Features, storageInputOutput16)}},
      {WorkgroupMemoryExplicitLayout8BitAccessKHR,
       {DOWNSHIFT_FLAG(WorkgroupMemoryExplicitLayoutFeaturesKHR,
                       workgroupMemoryExplicitLayout8BitAccess)}},
      {WorkgroupMemoryExplicitLayout16BitAccessKHR,
       {DOWNSHIFT_FLAG(WorkgroupMemoryExplicitLayoutFeaturesKHR,
                       workgroupMemoryExplicitLayout16BitAccess)}},
      {CooperativeMatrixKHR, {DOWNSHIFT_FLAG(CooperativeMatrixFeaturesKHR, cooperativeMatrix)}},
      {ComputeDerivativeGroupQuadsKHR, {{facts::quad_derivatives}}},
      {ComputeDerivativeGroupLinearKHR, {{facts::linear_derivatives}}},
      {UntypedPointersKHR,
       {DOWNSHIFT_FLAG(ShaderUntypedPointersFeaturesKHR, shaderUntypedPointers)}},
      {BFloat16TypeKHR, {}, VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME},
      {Float8EXT, {}, VK_EXT_SHADER_FLOAT8_EXTENSION_NAME},
      {DrawParameters,
       {DOWNSHIFT_FLAG(Vulkan11Features, shaderDrawParameters)},
       VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME},
  };
}

std::vector<Grant<Usage>> usage_grants() {
  return {
      {Usage::extended_types, {{facts::subgroup_extended_types}}},
      {Usage::dynamic_broadcast, {{facts::dynamic_broadcast}}},
      {Usage::clustered_rotate, {DOWNSHIFT_FLAG(Vulkan14Features, shaderSubgroupRotateClustered)}},
      {Usage::quads_in_any_stage,
       {DOWNSHIFT_FLAG(Vulkan11Properties, subgroupQuadOperationsInAllStages)}},
  };
}

enum class Scope { what_is_hidden, everything };

class RuleMaker {
 public:
  RuleMaker(const Plan& plan, const Settings& settings, Scope scope)
      : plan_(plan), presented_(plan.presented), settings_(settings), scope_(scope) {}

  Rules make() const {
    Rules rules = {.device = plan_.profile.empty() ? "the presented device"
                                                   : "the profile '" + plan_.profile + "'",
                   .capabilities = lacking(capability_grants()),
                   .usages = lacking(usage_grants())};
    if (scope_ == Scope::everything || settings_.hide.contains(Feature::large_workgroups)) {
      rules.workgroup.emplace().invocations = presented_.get(facts::max_workgroup_invocations);
      rules.workgroup->remedy = remedy_for_workgroups();
      std::ranges::transform(facts::max_workgroup_size, rules.workgroup->size.begin(),
                             [&](const Fact& axis) { return presented_.get(axis); });
    }
    if (scope_ == Scope::everything || settings_.workgroup_memory ||
        settings_.hide.contains(Feature::workgroup_memory)) {
      rules.workgroup_memory = presented_.get(facts::max_workgroup_memory);
    }
    if (scope_ == Scope::everything) {
      rules.stages_without_subgroups = models_of(~presented_.get(facts::subgroup_stages));
    }
    return rules;
  }

 private:
  template <typename Subject>
  std::map<Subject, Lack> lacking(const std::vector<Grant<Subject>>& grants) const {
    std::map<Subject, Lack> lacks;
    for (const auto& [subject, flags, extension] : grants) {
      const auto is_presented = [&](const Flag& flag) { return presented_.has(flag); };
      if (std::ranges::any_of(flags, is_presented) || presented_.has_extension(extension)) {
        continue;
      }
      if (const auto lack = flags.empty() ? lack_of(extension) : lack_of(flags.front())) {
        lacks[subject] = *lack;
      }
    }
    return lacks;
  }

  std::optional<Lack> lack_of(const Flag& flag) const {
    const bool is_operation = are_same(flag.fact, facts::subgroup_operations);
    const std::string name =
        is_operation ? names_of_flags(flag.mask, ShaderFact::Kind::operations) + " operations"
                     : std::string(name_of(flag.fact));
    const auto is_it = [&](const Flag& other) {
      return are_same(flag.fact, other.fact) && other.mask == flag.mask;
    };
    return lack_of(
        name, [&](const FeatureRow& row) { return std::ranges::any_of(flags_of(row), is_it); },
        [&](const Dependent& dependent) { return std::ranges::any_of(dependent.flags, is_it); });
  }

  std::optional<Lack> lack_of(std::string_view extension) const {
    return lack_of(
        std::string(extension),
        [&](const FeatureRow& row) {
          return std::ranges::count(row.extensions, extension, &Extension::name) != 0;
        },
        [&](const Dependent& dependent) {
          return std::ranges::count(dependent.extensions, extension) != 0;
        });
  }

  // The two tests tell whether it is part of a feature, or depends on one.
  std::optional<Lack> lack_of(const std::string& name, const auto& is_part_of,
                              const auto& is_among) const {
    std::string remedy = "No setting emulates it";
    for (const FeatureRow& row : table_) {
      const std::string feature(name_of(row.feature));
      if (settings_.hide.contains(row.feature) &&
          (is_part_of(row) || std::ranges::any_of(row.dependents, is_among))) {
        return Lack{name, "Take " + feature + " out of hide"};
      }
      if (settings_.loaded_profile && is_part_of(row) &&
          !settings_.force_lower.contains(row.feature)) {
        remedy = "force_lower = " + feature + " would emulate it";
      }
    }
    return scope_ == Scope::everything ? std::optional(Lack{name, remedy}) : std::nullopt;
  }

  std::string remedy_for_workgroups() const {
    if (settings_.hide.contains(Feature::large_workgroups)) {
      return "Take large_workgroups out of hide";
    }
    const bool would_grow = presented_.get(facts::max_workgroup_invocations) <
                            passes::Target().max_workgroup_invocations;
    return would_grow ? "force_lower = large_workgroups would emulate up to 1024 invocations"
                      : "No setting emulates more";
  }

  const Plan& plan_;
  const DeviceDescription& presented_;
  const Settings& settings_;
  Scope scope_;
  std::vector<FeatureRow> table_ = feature_table();
};

}  // namespace

std::shared_ptr<const Rules> rules_for(const Plan& plan, const Settings& settings) {
  if (settings.loaded_profile) {
    return all_rules_for(plan, settings);
  }
  return settings.hide.empty() && !settings.workgroup_memory
             ? nullptr
             : std::make_shared<Rules>(RuleMaker(plan, settings, Scope::what_is_hidden).make());
}

std::shared_ptr<const Rules> all_rules_for(const Plan& plan, const Settings& settings) {
  return std::make_shared<Rules>(RuleMaker(plan, settings, Scope::everything).make());
}

}  // namespace downshift::plan
