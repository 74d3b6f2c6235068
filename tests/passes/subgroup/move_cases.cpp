#include <algorithm>

#include "tests/passes/subgroup/cases.h"

namespace downshift::test {

Cases move_cases(Type type, uint32_t cluster_size) {
  using enum Feature;
  const auto move = [=](Feature feature, const std::string& glsl,
                        const std::function<uint32_t(const Lane&)>& source) -> Case {
    return {{feature}, glsl, type, type, [=](const Lane& lane) -> std::optional<Value> {
              const uint32_t from = source(lane);
              if (from >= lane.size || !lane.active[from]) {
                return std::nullopt;
              }
              return lane.x[from];
            }};
  };
  const auto all_equal = [=](const Lane& lane) {
    const auto is_equal = [&](uint32_t other) {
      return type.equal(lane.x[other], lane.x[lane.index]);
    };
    return Value{std::ranges::all_of(lanes_in(lane.active), is_equal) ? 1U : 0U};
  };

  return {
      move(subgroup_ballot, "subgroupBroadcast(x, 2u)", [](const Lane&) { return 2U; }),
      move(subgroup_ballot, "subgroupBroadcast(x, common_pick)",
           [](const Lane& lane) { return lane.common_pick; }),
      move(subgroup_ballot, "subgroupBroadcastFirst(x)",
           [](const Lane& lane) { return lanes_in(lane.active).front(); }),
      move(subgroup_shuffle, "subgroupShuffle(x, pick)",
           [](const Lane& lane) { return lane.pick; }),
      move(subgroup_shuffle, "subgroupShuffleXor(x, pick)",
           [](const Lane& lane) { return lane.index ^ lane.pick; }),
      move(subgroup_shuffle_relative, "subgroupShuffleUp(x, pick)",
           [](const Lane& lane) { return lane.index - lane.pick; }),
      move(subgroup_shuffle_relative, "subgroupShuffleDown(x, pick)",
           [](const Lane& lane) { return lane.index + lane.pick; }),
      move(subgroup_rotate, "subgroupRotate(x, common_pick)",
           [](const Lane& lane) { return rotated_lane(lane.index, lane.common_pick, lane.size); }),
      move(subgroup_rotate,
           "subgroupClusteredRotate(x, common_pick, " + std::to_string(cluster_size) + "u)",
           [=](const Lane& lane) {
             return rotated_lane(lane.index, lane.common_pick, cluster_size);
           }),
      move(subgroup_quad, "subgroupQuadBroadcast(x, 1u)",
           [](const Lane& lane) { return lane.index / 4 * 4 + 1; }),
      move(subgroup_quad, "subgroupQuadBroadcast(x, common_pick % 4u)",
           [](const Lane& lane) { return lane.index / 4 * 4 + lane.common_pick % 4; }),
      move(subgroup_quad, "subgroupQuadSwapHorizontal(x)",
           [](const Lane& lane) { return lane.index ^ 1; }),
      move(subgroup_quad, "subgroupQuadSwapVertical(x)",
           [](const Lane& lane) { return lane.index ^ 2; }),
      move(subgroup_quad, "subgroupQuadSwapDiagonal(x)",
           [](const Lane& lane) { return lane.index ^ 3; }),
      {{subgroup_vote},
       "subgroupAllEqual(x)",
       type,
       bool_type,
       all_equal,
       Operands::nearly_uniform},
  };
}

}  // namespace downshift::test
