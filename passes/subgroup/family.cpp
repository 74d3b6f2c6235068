#include "passes/subgroup/family.h"

#include "passes/ir/builder/built_ins.h"
#include "passes/ir/error.h"
#include "passes/subgroup/arithmetic.h"
#include "passes/subgroup/ballot.h"
#include "passes/subgroup/barriers.h"
#include "passes/subgroup/capabilities.h"
#include "passes/subgroup/legacy.h"
#include "passes/subgroup/moves.h"
#include "passes/subgroup/permutations.h"
#include "passes/subgroup/scalarize.h"
#include "passes/subgroup/scratch.h"
#include "passes/subgroup/vote.h"

namespace downshift::passes::subgroup {
namespace {

struct BallotReader {
  OptIn pass;
  Op opcode;
};

constexpr std::array ballot_readers = {
    BallotReader{OptIn::ballot_bit_extract, Op::OpGroupNonUniformBallotBitExtract},
    BallotReader{OptIn::ballot_bit_count, Op::OpGroupNonUniformBallotBitCount},
    BallotReader{OptIn::ballot_find_lsb, Op::OpGroupNonUniformBallotFindLSB},
    BallotReader{OptIn::ballot_find_msb, Op::OpGroupNonUniformBallotFindMSB},
    BallotReader{OptIn::inverse_ballot, Op::OpGroupNonUniformInverseBallot},
};

constexpr OptInSet size_dependent_passes = {OptIn::vote_trivial, OptIn::subgroup_size_constant,
                                            OptIn::whole_cluster_as_reduce};

constexpr OptInSet own_passes =
    size_dependent_passes | OptInSet{OptIn::subgroup_scalarize,     OptIn::subgroup_split_64bit,
                                     OptIn::all_equal_from_ballot,  OptIn::all_equal_per_component,
                                     OptIn::masks_from_lane,        OptIn::ballot_bit_extract,
                                     OptIn::ballot_bit_count,       OptIn::ballot_find_lsb,
                                     OptIn::ballot_find_msb,        OptIn::inverse_ballot,
                                     OptIn::elect_from_ballot,      OptIn::shuffle_xor_indexed,
                                     OptIn::quad_broadcast_constant};

// Why `feature` cannot be emulated in a stage, or null if it can.
const char* obstacle(Feature feature, spv::ExecutionModel stage, const Target& target) {
  if (feature == Feature::subgroup_quad && stage == spv::ExecutionModel::Fragment) {
    return "helper lanes take part in quad operations only, so nothing else can stand in for them "
           "in a fragment shader";
  }
  if (stage != spv::ExecutionModel::GLCompute && needs_workgroup_memory(feature, target)) {
    return "without the ballot and arithmetic classes it is emulated through workgroup memory, "
           "which takes a compute shader";
  }
  return nullptr;
}

// Said here, the refusal names the application's own instruction and not one that we made of it.
void refuse_the_unsound(Module& module, const Target& target) {
  for (ir::Function& function : module.functions) {
    const ir::EntryPoint& entry_point = *function.entry_point;
    if (entry_point.model == spv::ExecutionModel::GLCompute) {
      continue;
    }
    ir::for_each_instruction(function, [&](const Instruction& instruction) {
      const std::optional<Feature> feature = feature_of(instruction);
      if (!feature || target.features.contains(*feature)) {
        return;
      }
      if (const char* reason = obstacle(*feature, entry_point.model, target)) {
        throw ir::Error(describe(instruction) + " in " +
                        spv::ExecutionModelToString(entry_point.model) + " entry point \"" +
                        entry_point.name + "\" needs " + std::string(name_of(*feature)) + ": " +
                        reason +
                        ". Check the device's supported subgroup stages and operations first, "
                        "or list fewer features in `force_lower`");
      }
    });
  }
}

Change fold_subgroup_size(Module& module, SizeRange sizes) {
  if (!sizes.is_fixed()) {
    return Change::unchanged;
  }
  return ir::replace_built_in(module, spv::BuiltIn::SubgroupSize,
                              [&](Builder& b) { return b.u32(sizes.max); });
}

// The passes in order. Each emits only what the device has or what a later one lowers.
void run_passes(Lowering& l, const Device& device) {
  const SizeRange sizes = device.sizes;

  l.run(OptIn::whole_cluster_as_reduce, whole_clusters_to_reductions, sizes);
  const FullyActive fully_active = find_fully_active(l);
  for (Feature folds : {Feature::subgroup_clustered, Feature::subgroup_arithmetic}) {
    l.run(folds, lower_arithmetic, folds, fully_active, device);
  }

  l.run(OptIn::all_equal_from_ballot, all_equal_to_ballot, sizes);
  l.run(OptIn::all_equal_per_component, all_equal_to_components);
  l.run(Feature::subgroup_vote, lower_votes, device);
  l.run(OptIn::elect_from_ballot, elect_to_ballot, sizes);

  l.run(OptIn::quad_broadcast_constant, quad_broadcast_to_constants);
  for (Feature moves : {Feature::subgroup_quad, Feature::subgroup_rotate,
                        Feature::subgroup_shuffle_relative, Feature::subgroup_shuffle}) {
    l.run(moves, permutations_to_shuffles, moves, sizes);
  }
  l.run(Feature::subgroup_ballot, lower_broadcasts, device);
  l.run(OptIn::shuffle_xor_indexed, permutations_to_shuffles, Feature::subgroup_shuffle, sizes);
  l.run(Feature::subgroup_shuffle, lower_shuffles, device);

  l.run(OptIn::masks_from_lane, lower_mask_built_ins, sizes);
  for (const BallotReader& reader : ballot_readers) {
    l.run(reader.pass, lower_ballot_reader, reader.opcode, sizes);
  }
  l.run(Feature::subgroup_ballot, lower_lane_masks, sizes);
  l.run(Feature::subgroup_ballot, lower_ballots, device);

  // Last, so that they also apply to what the others emit.
  l.run(OptIn::vote_trivial, lower_trivial_votes, sizes);
  l.run(OptIn::subgroup_scalarize, scalarize);
  l.run(OptIn::subgroup_split_64bit, split_64bit_moves);
  l.run(OptIn::subgroup_size_constant, fold_subgroup_size, sizes);
}

}  // namespace

Need need(const ir::Header& header, const Options& options) {
  const Target& target = options.target;
  if (!declares_subgroups(header)) {
    return Need::nothing;
  }
  if (options.opt_in.contains_any(size_dependent_passes) && !target.subgroup_sizes.is_fixed()) {
    return Need::stage;
  }
  const bool has_work =
      options.opt_in.contains_any(own_passes) ||
      !target.features.contains_all(declared_features(header)) ||
      (!target.has_legacy_ballot && header.declares(spv::Capability::SubgroupBallotKHR)) ||
      (!target.has_legacy_vote && header.declares(spv::Capability::SubgroupVoteKHR));
  return has_work ? Need::module : Need::nothing;
}

void run(Lowering& lowering) {
  Module& module = lowering.module;
  const Target& target = lowering.options.target;
  const size_t earlier_changes = lowering.changed_by.size();

  if (!target.has_legacy_ballot) {
    lowering.run("legacy_ballot", modernize_ballots);
  }
  if (!target.has_legacy_vote) {
    lowering.run("legacy_vote", modernize_votes);
  }
  refuse_the_unsound(module, target);

  // The scratch array goes by the size of the workgroup, and after any blocks that it would
  // overlap.
  if (may_use_scratch(module.header, target) &&
      (module.header.outline.has_specialized_workgroup ||
       module.header.declares(spv::Capability::WorkgroupMemoryExplicitLayoutKHR))) {
    lowering.settle_constants();
  }
  run_passes(lowering, {.native = target.features,
                        .sizes = lowering.subgroup_sizes,
                        .may_launch_narrower = !target.subgroup_sizes.is_fixed()});

  // A driver may refuse a capability that it lacks even if no instruction uses it.
  if (lowering.changed_by.size() == earlier_changes) {
    if (target.features.contains_all(declared_features(module.header))) {
      return;
    }
    lowering.changed_by.emplace_back("unused_capabilities");
  }
  if (target.lanes_run_in_lockstep) {
    drop_subgroup_waits(module);
  }
  settle_capabilities(module);
}

}  // namespace downshift::passes::subgroup
