#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "tests/passes/subgroup/batch.h"
#include "tests/support/features.h"

namespace downshift::test {
namespace {

using testing::ContainsRegex;
using testing::Not;

struct Rewrite {
  OptIn pass;
  Cases cases;
  std::string removed;  // A regular expression that matches the assembly before but not after.
};

void PrintTo(const Rewrite& rewrite, std::ostream* out) {
  *out << name_of(rewrite.pass);
}

std::vector<Rewrite> rewrites() {
  using enum OptIn;
  const uint32_t lanes = current_driver().lanes;
  const Cases ballots = ballot_cases();
  const Cases vectors = typed_cases({Kind::floating, 32, 3}, 1);
  const Cases scalars = typed_cases(uint_type, 1);
  std::vector<Rewrite> all = {
      {subgroup_scalarize,
       matching(vectors, "Add") + matching(vectors, "subgroupShuffle(") +
           matching(vectors, "First"),
       "OpGroupNonUniform[A-Za-z]* %v3float"},
      {all_equal_from_ballot, matching(vectors + scalars, "AllEqual"), "OpGroupNonUniformAllEqual"},
      {masks_from_lane, matching(ballots, "Mask"), "BuiltIn Subgroup..Mask"},
      {ballot_bit_extract, matching(ballots, "BitExtract"), "OpGroupNonUniformBallotBitExtract"},
      {ballot_bit_count, matching(ballots, "BitCount"), "OpGroupNonUniformBallotBitCount"},
      {ballot_find_lsb, matching(ballots, "FindLSB"), "OpGroupNonUniformBallotFindLSB"},
      {ballot_find_msb, matching(ballots, "FindMSB"), "OpGroupNonUniformBallotFindMSB"},
      {inverse_ballot, matching(ballots, "Inverse"), "OpGroupNonUniformInverseBallot"},
      {elect_from_ballot, matching(ballots, "Elect"), "OpGroupNonUniformElect"},
      {shuffle_xor_indexed, matching(vectors + scalars, "ShuffleXor"),
       "OpGroupNonUniformShuffleXor"},
      {quad_broadcast_constant, matching(vectors + scalars, "QuadBroadcast"),
       "OpGroupNonUniformQuadBroadcast %[a-z0-9]+ %uint_3 %[0-9]+ %[0-9]+"},
      {subgroup_size_constant, matching(ballots, "gl_SubgroupSize"), "BuiltIn SubgroupSize"},
      {whole_cluster_as_reduce, matching(arithmetic_cases(float_type, lanes), "ClusteredAdd"),
       "ClusteredReduce"},
      // Not floats: SwiftShader's own all-equal tells the two zeros apart.
      {all_equal_per_component, matching(move_cases(ballot_type, 1), "AllEqual"),
       "OpLoad %v4uint %x\n[^\n]*OpGroupNonUniformAllEqual"},
  };
  if (driver_features().contains_all(type_features)) {
    const Cases wide =
        move_cases({Kind::floating, 64}, 2) + move_cases({Kind::signed_integer, 64, 2}, 2);
    all.push_back(
        {subgroup_split_64bit,
         matching(wide, "Shuffle") + matching(wide, "Broadcast") + matching(wide, "Rotate"),
         "OpGroupNonUniform[A-Za-z]* %(double|long|v2long)"});
  }
  return all;
}

class OptInPasses : public testing::TestWithParam<Rewrite> {};

TEST_P(OptInPasses, ChangeTheCodeButNotTheResult) {
  const Rewrite& rewrite = GetParam();
  const Gpu gpu({.passes = {rewrite.pass}});
  const Words code = check_in_compute(gpu, rewrite.cases);

  const std::vector<Words> lowered = gpu.lowered(code);
  ASSERT_EQ(lowered.size(), 1);
  EXPECT_THAT(ir::disassemble(code), ContainsRegex(rewrite.removed));
  EXPECT_THAT(ir::disassemble(lowered.front()), Not(ContainsRegex(rewrite.removed)));
}

INSTANTIATE_TEST_SUITE_P(, OptInPasses, testing::ValuesIn(rewrites()),
                         testing::PrintToStringParamName());

TEST(TrivialVotes, AreNotAssumedInWiderSubgroups) {
  const Gpu gpu({.passes = {OptIn::vote_trivial}});
  const Cases votes = matching(ballot_cases() + move_cases(uint_type, 1), "subgroupA");
  EXPECT_FALSE(gpu.rewrote(check_in_compute(gpu, votes)));
}

TEST(AllOptInPasses, ComposeWithEmulation) {
  GpuOptions options{.force_lower = {Feature::subgroup_arithmetic, Feature::subgroup_clustered,
                                     Feature::subgroup_rotate, Feature::subgroup_vote}};
  for (const OptInPass& named : opt_in_passes) {
    if (named.pass <= OptIn::whole_cluster_as_reduce) {
      options.passes.insert(named.pass);
    }
  }
  const Cases cases = typed_cases(operand_types().back(), 2);
  check_lowered_in_compute(Gpu(options),
                           matching(cases, "Add") + move_cases(operand_types().back(), 2));
}

}  // namespace
}  // namespace downshift::test
