#include "tests/support/divergent/operations.h"

#include <algorithm>

namespace downshift::test::divergent {
namespace {

using Combine = std::function<uint32_t(uint32_t, uint32_t)>;

Operation fold(std::string glsl, const Combine& combine, uint32_t identity,
               const std::function<LaneMask(uint32_t lane)>& span) {
  return {std::move(glsl), [=](const Operands& in, uint32_t lane) {
            uint32_t total = identity;
            for (const uint32_t other : lanes_in(in.active & span(lane))) {
              total = combine(total, in.x[other]);
            }
            return total;
          }};
}

// Reading an inactive lane is undefined, so the shader replaces what it got from one with zero.
Operation move(const std::string& glsl, const std::string& source_glsl,
               const std::function<uint32_t(const Operands&, uint32_t lane)>& source) {
  return {"if_active(" + source_glsl + ", " + glsl + ")", [=](const Operands& in, uint32_t lane) {
            const uint32_t from = source(in, lane);
            return from < in.size && in.active[from] ? in.x[from] : 0;
          }};
}

LaneMask odd_lanes(const Operands& in) {
  LaneMask odd;
  for (const uint32_t lane : lanes_in(in.active)) {
    odd[lane] = in.x[lane] % 2 == 1;
  }
  return odd;
}

std::vector<Operation> folds(uint32_t size) {
  const auto everyone = [](uint32_t) { return ~LaneMask(); };
  const auto up_to = [](uint32_t lane) { return lanes_below(lane + 1); };
  const auto min = [](uint32_t a, uint32_t b) { return std::min(a, b); };
  const auto max = [](uint32_t a, uint32_t b) { return std::max(a, b); };
  const auto clustered_add = [](uint32_t cluster) {
    return fold("subgroupClusteredAdd(${x}, " + std::to_string(cluster) + "u)", std::plus<>(), 0,
                [=](uint32_t lane) { return cluster_of(lane, cluster); });
  };
  return {
      fold("subgroupAdd(${x})", std::plus<>(), 0, everyone),
      fold("subgroupMax(${x})", max, 0, everyone),
      fold("subgroupInclusiveAdd(${x})", std::plus<>(), 0, up_to),
      fold("subgroupInclusiveXor(${x})", std::bit_xor<>(), 0, up_to),
      fold("subgroupExclusiveAdd(${x})", std::plus<>(), 0, lanes_below),
      fold("subgroupExclusiveMin(${x})", min, UINT32_MAX, lanes_below),
      clustered_add(std::min(size, 2U)),
      clustered_add(std::max(size / 2, 1U)),
  };
}

std::vector<Operation> votes() {
  return {
      {"uint(subgroupElect())",
       [](const Operands& in, uint32_t lane) { return lane == lanes_in(in.active).front(); }},
      {"uint(subgroupAny(is_odd(${x})))",
       [](const Operands& in, uint32_t) { return odd_lanes(in).any(); }},
      {"uint(subgroupAll(is_odd(${x})))",
       [](const Operands& in, uint32_t) { return odd_lanes(in) == in.active; }},
      {"uint(subgroupAllEqual(${x} & 1u))",
       [](const Operands& in, uint32_t) {
         return odd_lanes(in).none() || odd_lanes(in) == in.active;
       }},
      {"digest(subgroupBallot(is_odd(${x})))",
       [](const Operands& in, uint32_t) {
         const Ballot words = to_ballot(odd_lanes(in));
         return words[0] + 3 * words[1] + 5 * words[2] + 7 * words[3];
       }},
      {"subgroupBallotExclusiveBitCount(subgroupBallot(true))",
       [](const Operands& in, uint32_t lane) { return count_of(in.active & lanes_below(lane)); }},
      {"subgroupBroadcastFirst(${x})",
       [](const Operands& in, uint32_t) { return in.x[lanes_in(in.active).front()]; }},
  };
}

std::vector<Operation> moves(uint32_t size) {
  std::vector<Operation> all = {
      move("subgroupShuffle(${x}, ${x} % SIZE)", "${x} % SIZE",
           [](const Operands& in, uint32_t lane) { return in.x[lane] % in.size; }),
      move("subgroupShuffleXor(${x}, SIZE / 2u)", "LANE ^ (SIZE / 2u)",
           [](const Operands& in, uint32_t lane) { return lane ^ (in.size / 2); }),
      move("subgroupShuffleXor(${x}, 1u % SIZE)", "LANE ^ (1u % SIZE)",
           [](const Operands& in, uint32_t lane) { return lane ^ (1 % in.size); }),
      move("subgroupShuffleUp(${x}, 1u)", "LANE - 1u",
           [](const Operands&, uint32_t lane) { return lane - 1; }),
      move("subgroupShuffleDown(${x}, 2u)", "LANE + 2u",
           [](const Operands&, uint32_t lane) { return lane + 2; }),
      move("subgroupRotate(${x}, 3u)", "(LANE + 3u) % SIZE",
           [](const Operands& in, uint32_t lane) { return rotated_lane(lane, 3, in.size); }),
      move("subgroupBroadcast(${x}, SIZE - 1u)", "SIZE - 1u",
           [](const Operands& in, uint32_t) { return in.size - 1; }),
  };
  if (size >= 4) {
    all.push_back(move("subgroupQuadSwapDiagonal(${x})", "LANE ^ 3u",
                       [](const Operands&, uint32_t lane) { return lane ^ 3; }));
  }
  return all;
}

}  // namespace

std::vector<Operation> operations_for(uint32_t size) {
  std::vector<Operation> all;
  for (const auto& family : {folds(size), votes(), moves(size)}) {
    all.insert(all.end(), family.begin(), family.end());
  }
  return all;
}

std::string operation_helpers() {
  return R"(
#define LANE gl_SubgroupInvocationID
bool is_odd(uint x) { return (x & 1u) == 1u; }
uint digest(uvec4 words) { return words.x + 3u * words.y + 5u * words.z + 7u * words.w; }
uint if_active(uint lane, uint value) {
  bool is_active = subgroupBallotBitExtract(subgroupBallot(true), lane % SIZE);
  return lane < SIZE && is_active ? value : 0u;
}
)";
}

}  // namespace downshift::test::divergent
