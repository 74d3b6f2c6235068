#include "tests/support/features.h"

#include <algorithm>
#include <spirv/unified1/spirv.hpp11>
#include <string_view>
#include <vector>

namespace downshift::test {
namespace {

using spv::Capability;

struct Signs {
  Feature feature;
  VkSubgroupFeatureFlags operation;
  std::vector<Capability> capabilities;
  std::string_view extension;
};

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
  return features;
}

FeatureSet driver_features() {
  static const FeatureSet features = features_of(runtime::Abilities(runtime::Instance()));
  return features;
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
