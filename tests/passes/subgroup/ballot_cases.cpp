#include "tests/passes/subgroup/cases.h"

namespace downshift::test {
namespace {

using enum Feature;

Value value_of(bool truth) {
  return {truth ? 1U : 0U};
}

Value value_of(const LaneMask& mask) {
  const Ballot words = to_ballot(mask);
  return {words[0], words[1], words[2], words[3]};
}

LaneMask true_lanes(const Lane& lane) {
  LaneMask mask;
  for (const uint32_t other : lanes_in(lane.active)) {
    mask[other] = lane.x[other][0] != 0;
  }
  return mask;
}

// The operand has random bits beyond the subgroup, which no operation may count.
LaneMask operand_lanes(const Lane& lane) {
  Ballot words{};
  for (size_t word = 0; word < words.size(); ++word) {
    words[word] = static_cast<uint32_t>(lane.x[lane.index][word]);
  }
  return to_mask(words) & lanes_below(lane.size);
}

Cases votes() {
  return {
      {{},
       "subgroupElect()",
       bool_type,
       bool_type,
       [](const Lane& lane) { return value_of(lane.index == lanes_in(lane.active).front()); }},
      {{subgroup_vote},
       "subgroupAll(x)",
       bool_type,
       bool_type,
       [](const Lane& lane) { return value_of(true_lanes(lane) == lane.active); },
       Operands::nearly_uniform},
      {{subgroup_vote},
       "subgroupAny(x)",
       bool_type,
       bool_type,
       [](const Lane& lane) { return value_of(true_lanes(lane).any()); },
       Operands::nearly_uniform},
      {{subgroup_ballot},
       "subgroupBallot(x)",
       bool_type,
       ballot_type,
       [](const Lane& lane) { return value_of(true_lanes(lane)); }},
  };
}

Cases ballot_queries() {
  const auto query = [](const std::string& glsl, Type result, const Model& model,
                        Operands operands = Operands::any) -> Case {
    return {{subgroup_ballot}, glsl, ballot_type, result, model, operands};
  };
  const auto count_below = [](const Lane& lane, uint32_t end) {
    return Value{count_of(operand_lanes(lane) & lanes_below(end))};
  };
  return {
      query(
          "subgroupInverseBallot(x)", bool_type,
          [](const Lane& lane) { return value_of(operand_lanes(lane).test(lane.index)); },
          Operands::uniform),
      query("subgroupBallotBitExtract(x, pick)", bool_type,
            [](const Lane& lane) { return value_of(operand_lanes(lane).test(lane.pick)); }),
      query("subgroupBallotBitCount(x)", uint_type,
            [=](const Lane& lane) { return count_below(lane, lane.size); }),
      query("subgroupBallotInclusiveBitCount(x)", uint_type,
            [=](const Lane& lane) { return count_below(lane, lane.index + 1); }),
      query("subgroupBallotExclusiveBitCount(x)", uint_type,
            [=](const Lane& lane) { return count_below(lane, lane.index); }),
      query("subgroupBallotFindLSB(x)", uint_type,
            [](const Lane& lane) {
              const std::vector<uint32_t> set = lanes_in(operand_lanes(lane));
              return set.empty() ? std::nullopt : std::optional(Value{set.front()});
            }),
      query("subgroupBallotFindMSB(x)", uint_type,
            [](const Lane& lane) {
              const std::vector<uint32_t> set = lanes_in(operand_lanes(lane));
              return set.empty() ? std::nullopt : std::optional(Value{set.back()});
            }),
  };
}

Cases built_ins() {
  const auto mask = [](const std::string& glsl, LaneMask (*of_lane)(uint32_t)) -> Case {
    return {{subgroup_ballot}, glsl, bool_type, ballot_type, [=](const Lane& lane) {
              return value_of(of_lane(lane.index) & lanes_below(lane.size));
            }};
  };
  return {
      {{},
       "gl_SubgroupSize",
       bool_type,
       uint_type,
       [](const Lane& lane) { return Value{lane.size}; }},
      {{},
       "gl_SubgroupInvocationID",
       bool_type,
       uint_type,
       [](const Lane& lane) { return Value{lane.index}; }},
      mask("gl_SubgroupEqMask", [](uint32_t lane) { return LaneMask().set(lane); }),
      mask("gl_SubgroupLtMask", lanes_below),
      mask("gl_SubgroupLeMask", [](uint32_t lane) { return lanes_below(lane + 1); }),
      mask("gl_SubgroupGeMask", [](uint32_t lane) { return ~lanes_below(lane); }),
      mask("gl_SubgroupGtMask", [](uint32_t lane) { return ~lanes_below(lane + 1); }),
  };
}

}  // namespace

Cases ballot_cases() {
  return votes() + ballot_queries() + built_ins();
}

}  // namespace downshift::test
