#pragma once

#include <array>
#include <string_view>

#include "passes/enum_set.h"

namespace downshift {

// A rewrite that runs because the user named it in the `passes` setting.
enum class OptIn {
  subgroup_scalarize,
  subgroup_split_64bit,
  all_equal_from_ballot,
  all_equal_per_component,
  vote_trivial,
  masks_from_lane,
  ballot_bit_extract,
  ballot_bit_count,
  ballot_find_lsb,
  ballot_find_msb,
  inverse_ballot,
  elect_from_ballot,
  shuffle_xor_indexed,
  quad_broadcast_constant,
  subgroup_size_constant,
  whole_cluster_as_reduce,
  local_id_from_index,
  local_index_from_id,
  global_id_from_workgroup,
  workgroup_size_constant,
  quad_local_ids,
  helper_from_sample_mask,
  device_index_zero,
  int_to_float,
  common_uniform_elim,
};

using OptInSet = EnumSet<OptIn>;

struct OptInPass {
  OptIn pass;
  std::string_view name;
  std::string_view summary;
};

// In the order of the enum.
inline constexpr auto opt_in_passes = std::to_array<OptInPass>({
    {OptIn::subgroup_scalarize, "subgroup_scalarize",
     "Subgroup operations on vectors become one per component"},
    {OptIn::subgroup_split_64bit, "subgroup_split_64bit",
     "Subgroup moves of 64-bit values become two 32-bit moves"},
    {OptIn::all_equal_from_ballot, "all_equal_from_ballot",
     "All-equal becomes broadcast-first and a ballot"},
    {OptIn::all_equal_per_component, "all_equal_per_component",
     "All-equal on a vector becomes one per component"},
    {OptIn::vote_trivial, "vote_trivial",
     "Votes become their operand where subgroups have one lane"},
    {OptIn::masks_from_lane, "masks_from_lane",
     "The five subgroup mask built-ins are computed from the lane index"},
    {OptIn::ballot_bit_extract, "ballot_bit_extract",
     "Ballot bit extract becomes integer arithmetic"},
    {OptIn::ballot_bit_count, "ballot_bit_count", "Ballot bit counts become integer arithmetic"},
    {OptIn::ballot_find_lsb, "ballot_find_lsb", "Ballot find-LSB becomes integer arithmetic"},
    {OptIn::ballot_find_msb, "ballot_find_msb", "Ballot find-MSB becomes integer arithmetic"},
    {OptIn::inverse_ballot, "inverse_ballot", "Inverse ballot becomes integer arithmetic"},
    {OptIn::elect_from_ballot, "elect_from_ballot", "Elect picks the lowest lane of a ballot"},
    {OptIn::shuffle_xor_indexed, "shuffle_xor_indexed", "Xor shuffle becomes an indexed shuffle"},
    {OptIn::quad_broadcast_constant, "quad_broadcast_constant",
     "Quad broadcast of a run-time index becomes four constant ones"},
    {OptIn::subgroup_size_constant, "subgroup_size_constant",
     "SubgroupSize becomes a constant where the size is fixed"},
    {OptIn::whole_cluster_as_reduce, "whole_cluster_as_reduce",
     "A cluster as wide as the subgroup becomes a plain reduction"},
    {OptIn::local_id_from_index, "local_id_from_index",
     "LocalInvocationId is computed from LocalInvocationIndex"},
    {OptIn::local_index_from_id, "local_index_from_id",
     "LocalInvocationIndex is computed from LocalInvocationId"},
    {OptIn::global_id_from_workgroup, "global_id_from_workgroup",
     "GlobalInvocationId is computed from the workgroup and local ids"},
    {OptIn::workgroup_size_constant, "workgroup_size_constant",
     "The workgroup size becomes a plain constant"},
    {OptIn::quad_local_ids, "quad_local_ids",
     "Each four consecutive lanes get the ids of a 2x2 tile"},
    {OptIn::helper_from_sample_mask, "helper_from_sample_mask",
     "HelperInvocation is computed from the sample mask"},
    {OptIn::device_index_zero, "device_index_zero",
     "DeviceIndex becomes zero on a device with one GPU"},
    {OptIn::int_to_float, "int_to_float", "Integer arithmetic is done in 32-bit floats"},
    {OptIn::common_uniform_elim, "common_uniform_elim",
     "Each uniform or push-constant member is loaded once"},
});

// Each of a pair would bring back what the other removes, so asking for both is an error.
inline constexpr auto opposed_passes = std::to_array<std::array<OptIn, 2>>({
    {OptIn::local_id_from_index, OptIn::local_index_from_id},
});

constexpr std::string_view name_of(OptIn pass) {
  return opt_in_passes.at(static_cast<size_t>(pass)).name;
}

}  // namespace downshift
