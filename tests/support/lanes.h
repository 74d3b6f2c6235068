#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

// Sets of lanes, for CPU models of subgroups of any size.
namespace downshift::test {

inline constexpr uint32_t max_lanes = 128;
using LaneMask = std::bitset<max_lanes>;
using Ballot = std::array<uint32_t, 4>;

LaneMask lanes_below(uint32_t end);
LaneMask cluster_of(uint32_t lane, uint32_t cluster_size);

inline uint32_t count_of(const LaneMask& mask) {
  return static_cast<uint32_t>(mask.count());
}

// In ascending order.
std::vector<uint32_t> lanes_in(const LaneMask& mask);

// Where a rotation within clusters makes `lane` read.
uint32_t rotated_lane(uint32_t lane, uint32_t delta, uint32_t cluster_size);

Ballot to_ballot(const LaneMask& mask);
LaneMask to_mask(const Ballot& ballot);

}  // namespace downshift::test
