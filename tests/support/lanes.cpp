#include "tests/support/lanes.h"

namespace downshift::test {

LaneMask lanes_below(uint32_t end) {
  return ~(~LaneMask() << end);
}

LaneMask cluster_of(uint32_t lane, uint32_t cluster_size) {
  return lanes_below(cluster_size) << (lane - lane % cluster_size);
}

std::vector<uint32_t> lanes_in(const LaneMask& mask) {
  std::vector<uint32_t> lanes;
  for (uint32_t lane = 0, left = count_of(mask); left != 0; ++lane) {
    if (mask[lane]) {
      lanes.push_back(lane);
      --left;
    }
  }
  return lanes;
}

uint32_t rotated_lane(uint32_t lane, uint32_t delta, uint32_t cluster_size) {
  return lane - lane % cluster_size + (lane + delta) % cluster_size;
}

Ballot to_ballot(const LaneMask& mask) {
  Ballot ballot{};
  for (const uint32_t lane : lanes_in(mask)) {
    ballot[lane / 32] |= 1U << lane % 32;
  }
  return ballot;
}

LaneMask to_mask(const Ballot& ballot) {
  LaneMask mask;
  for (size_t word = 0; word < ballot.size(); ++word) {
    mask |= LaneMask(ballot[word]) << 32 * word;
  }
  return mask;
}

}  // namespace downshift::test
