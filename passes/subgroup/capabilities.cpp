#include "passes/subgroup/capabilities.h"

#include "passes/subgroup/ballot.h"

namespace downshift::passes::subgroup {
namespace {

using spv::Capability;

struct Class {
  Feature feature;
  Capability capability;
};

constexpr std::array classes = {
    Class{Feature::subgroup_vote, Capability::GroupNonUniformVote},
    Class{Feature::subgroup_ballot, Capability::GroupNonUniformBallot},
    Class{Feature::subgroup_arithmetic, Capability::GroupNonUniformArithmetic},
    Class{Feature::subgroup_shuffle, Capability::GroupNonUniformShuffle},
    Class{Feature::subgroup_shuffle_relative, Capability::GroupNonUniformShuffleRelative},
    Class{Feature::subgroup_clustered, Capability::GroupNonUniformClustered},
    Class{Feature::subgroup_quad, Capability::GroupNonUniformQuad},
    Class{Feature::subgroup_rotate, Capability::GroupNonUniformRotateKHR},
};

FeatureSet used_features(Module& module) {
  FeatureSet used;
  ir::for_each_instruction(module, [&](const Instruction& instruction) {
    if (const auto feature = feature_of(instruction)) {
      used.insert(*feature);
    }
  });
  if (!used.contains(Feature::subgroup_ballot) &&
      !module.header.declares(Capability::SubgroupBallotKHR) && declares_mask_built_in(module)) {
    used.insert(Feature::subgroup_ballot);
  }
  return used;
}

}  // namespace

FeatureSet declared_features(const ir::Header& header) {
  FeatureSet declared;
  for (const Class& one : classes) {
    if (header.declares(one.capability)) {
      declared.insert(one.feature);
    }
  }
  return declared;
}

bool declares_subgroups(const ir::Header& header) {
  return header.declares(Capability::GroupNonUniform) || !declared_features(header).empty() ||
         header.declares(Capability::GroupNonUniformPartitionedNV) ||
         header.declares(Capability::SubgroupBallotKHR) ||
         header.declares(Capability::SubgroupVoteKHR);
}

void settle_capabilities(Module& module) {
  ir::Header& header = module.header;
  const FeatureSet used = used_features(module);
  // Otherwise the module has only the older extensions, and may be on a driver that has no more.
  if (header.version >= ir::Version::v1_3) {
    header.declare(Capability::GroupNonUniform);
  }
  for (const Class& one : classes) {
    if (used.contains(one.feature)) {
      header.declare(one.capability);
    } else {
      header.withdraw(one.capability);
    }
  }
  if (!used.contains(Feature::subgroup_rotate)) {
    header.withdraw("SPV_KHR_subgroup_rotate");
  }
}

}  // namespace downshift::passes::subgroup
