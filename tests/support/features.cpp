#include "tests/support/features.h"

#include <algorithm>
#include <map>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <vector>

#include "tests/support/environment.h"

namespace downshift::test {
namespace {

using spv::Capability;

struct Signs {
  Feature feature;
  VkSubgroupFeatureFlags operation;
  std::vector<Capability> capabilities;
  std::string_view extension;
};

struct FeatureSigns {
  Feature feature;
  VkBool32 (*is_reported)(const runtime::Abilities&);
  std::vector<Capability> capabilities;
};

const std::vector<FeatureSigns>& feature_signs() {
  using runtime::Abilities;
  static const std::vector<FeatureSigns> signs = {
      {Feature::int8,
       [](const Abilities& a) { return a.features12.shaderInt8; },
       {Capability::Int8, Capability::DotProductInput4x8Bit}},
      {Feature::int16,
       [](const Abilities& a) { return a.features.features.shaderInt16; },
       {Capability::Int16}},
      {Feature::int64,
       [](const Abilities& a) { return a.features.features.shaderInt64; },
       {Capability::Int64, Capability::Int64Atomics}},
      {Feature::float16,
       [](const Abilities& a) { return a.features12.shaderFloat16; },
       {Capability::Float16}},
      {Feature::float64,
       [](const Abilities& a) { return a.features.features.shaderFloat64; },
       {Capability::Float64}},
      {Feature::storage8,
       [](const Abilities& a) { return a.features12.storageBuffer8BitAccess; },
       {Capability::StorageBuffer8BitAccess, Capability::UniformAndStorageBuffer8BitAccess,
        Capability::StoragePushConstant8}},
      {Feature::storage16,
       [](const Abilities& a) { return a.features11.storageBuffer16BitAccess; },
       {Capability::StorageBuffer16BitAccess, Capability::UniformAndStorageBuffer16BitAccess,
        Capability::StoragePushConstant16, Capability::StorageInputOutput16}},
      {Feature::float_atomics,
       [](const Abilities& a) { return a.atomic_float.shaderBufferFloat32AtomicAdd; },
       {Capability::AtomicFloat32AddEXT, Capability::AtomicFloat32MinMaxEXT}},
      {Feature::formatless_reads,
       [](const Abilities& a) { return a.features.features.shaderStorageImageReadWithoutFormat; },
       {Capability::StorageImageReadWithoutFormat}},
      {Feature::expect_assume,
       [](const Abilities& a) {
         return a.expect_assume.shaderExpectAssume | a.features14.shaderExpectAssume;
       },
       {Capability::ExpectAssumeKHR}},
  };
  return signs;
}

const std::vector<Signs>& all_signs() {
  static const std::vector<Signs> signs = {
      {Feature::subgroup_vote,
       VK_SUBGROUP_FEATURE_VOTE_BIT,
       {Capability::GroupNonUniformVote, Capability::SubgroupVoteKHR},
       "SPV_KHR_subgroup_vote"},
      {Feature::subgroup_ballot,
       VK_SUBGROUP_FEATURE_BALLOT_BIT,
       {Capability::GroupNonUniformBallot, Capability::SubgroupBallotKHR},
       "SPV_KHR_shader_ballot"},
      {Feature::subgroup_arithmetic,
       VK_SUBGROUP_FEATURE_ARITHMETIC_BIT,
       {Capability::GroupNonUniformArithmetic}},
      {Feature::subgroup_shuffle,
       VK_SUBGROUP_FEATURE_SHUFFLE_BIT,
       {Capability::GroupNonUniformShuffle}},
      {Feature::subgroup_shuffle_relative,
       VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT,
       {Capability::GroupNonUniformShuffleRelative}},
      {Feature::subgroup_clustered,
       VK_SUBGROUP_FEATURE_CLUSTERED_BIT,
       {Capability::GroupNonUniformClustered}},
      {Feature::subgroup_quad, VK_SUBGROUP_FEATURE_QUAD_BIT, {Capability::GroupNonUniformQuad}},
      {Feature::subgroup_rotate,
       VK_SUBGROUP_FEATURE_ROTATE_BIT,
       {Capability::GroupNonUniformRotateKHR},
       "SPV_KHR_subgroup_rotate"},
      {Feature::draw_parameters, 0, {Capability::DrawParameters}, "SPV_KHR_shader_draw_parameters"},
  };
  return signs;
}

bool declares(const Signs& signs, spv::Op opcode, std::span<const uint32_t> operands) {
  if (opcode == spv::Op::OpExtension) {
    return signs.extension == reinterpret_cast<const char*>(operands.data());
  }
  return opcode == spv::Op::OpCapability &&
         std::ranges::count(signs.capabilities, Capability{operands[0]}) != 0;
}

FeatureSet features_used_by(spv::Op opcode, std::span<const uint32_t> operands) {
  // The validator accepts these under either capability, so the group operation has to tell.
  if (opcode >= spv::Op::OpGroupNonUniformIAdd && opcode <= spv::Op::OpGroupNonUniformLogicalXor) {
    return {spv::GroupOperation{operands[3]} == spv::GroupOperation::ClusteredReduce
                ? Feature::subgroup_clustered
                : Feature::subgroup_arithmetic};
  }
  for (const Signs& signs : all_signs()) {
    if (declares(signs, opcode, operands)) {
      return {signs.feature};
    }
  }
  for (const FeatureSigns& signs : feature_signs()) {
    if (opcode == spv::Op::OpCapability &&
        std::ranges::count(signs.capabilities, Capability{operands[0]}) != 0) {
      return {signs.feature};
    }
  }
  return {};
}

void append_item(std::string& list, std::string_view item) {
  list.append(list.empty() ? "" : ",").append(item);
}

}  // namespace

FeatureSet features_of(const runtime::Abilities& abilities) {
  FeatureSet features;
  for (const Signs& signs : all_signs()) {
    if ((abilities.subgroup.supportedOperations & signs.operation) != 0) {
      features.insert(signs.feature);
    }
  }
  for (const FeatureSigns& signs : feature_signs()) {
    if (signs.is_reported(abilities) == VK_TRUE) {
      features.insert(signs.feature);
    }
  }
  if (abilities.has_extension(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME)) {
    features.insert(Feature::draw_parameters);
  }
  return features;
}

const runtime::Abilities& driver_abilities() {
  static std::map<std::string_view, runtime::Abilities> by_driver;
  const std::string_view name = current_driver().name;
  return by_driver.contains(name) ? by_driver.at(name)
                                  : by_driver.try_emplace(name, runtime::Instance()).first->second;
}

FeatureSet driver_features() {
  return features_of(driver_abilities());
}

FeatureSet features_used_by(std::span<const uint32_t> module) {
  constexpr size_t header_words = 5;
  FeatureSet used;
  for (auto rest = module.subspan(header_words); !rest.empty();) {
    const uint32_t length = rest[0] >> spv::WordCountShift;
    used = used | features_used_by(spv::Op{rest[0] & spv::OpCodeMask}, rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
  return used;
}

std::string to_list(FeatureSet features) {
  std::string list;
  for (const NamedFeature& named : feature_names) {
    if (features.contains(named.feature)) {
      append_item(list, named.name);
    }
  }
  return list;
}

std::string to_list(OptInSet passes) {
  std::string list;
  for (const OptInPass& named : opt_in_passes) {
    if (passes.contains(named.pass)) {
      append_item(list, named.name);
    }
  }
  return list;
}

}  // namespace downshift::test
