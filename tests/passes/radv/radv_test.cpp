// Lowered shaders on a real GPU's compiler. Nothing runs: RADV must take each of them, at both of
// its subgroup sizes.

#include "tests/support/radv.h"

#include <gtest/gtest.h>

#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/gpu.h"

namespace downshift::test {
namespace {

using enum Feature;

class OnRadv : public testing::TestWithParam<uint32_t> {
 protected:
  static uint32_t lanes() { return GetParam(); }

  static Words compile(const std::string& source) {
    return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source);
  }

  static std::vector<Words> random_programs(uint64_t seed, uint32_t size) {
    // One has full subgroups, and the other a partial last one.
    return {compile(to_glsl(divergent::generate_with_barriers(seed, {size, 2 * size}))),
            compile(to_glsl(divergent::generate(seed, {size, size + 3})))};
  }

  // Returns how many of the shaders the layer rewrote.
  static size_t compile_all(Radv::Settings settings, const std::vector<Words>& shaders,
                            uint32_t size) {
    const TemporaryFolder dump_dir;
    settings.insert({{"dump_dir", dump_dir.path()}, {"validate", "true"}});
    const Radv radv(settings);
    for (const Words& code : shaders) {
      const Statistics statistics = radv.compile({.code = code, .required_subgroup_size = size});
      EXPECT_EQ(statistics.lanes, lanes());
      EXPECT_GT(statistics.instructions, 1U);
    }
    const std::vector<Dump> dumps = read_dumps(dump_dir.path());
    return static_cast<size_t>(
        std::ranges::count_if(dumps, [](const Dump& dump) { return !dump.lowered.empty(); }));
  }
};

TEST_P(OnRadv, EmulatedSubgroupOperationsCompile) {
  uint64_t seed = lanes();
  for (const FeatureSet kept : {FeatureSet{subgroup_ballot, subgroup_shuffle},
                                {subgroup_ballot, subgroup_shuffle_relative},
                                {subgroup_ballot},
                                {subgroup_arithmetic, subgroup_shuffle},
                                {}}) {
    for (uint32_t round = 0; round < effort(); ++round) {
      EXPECT_GE(compile_all({{"force_lower", to_list(subgroup_features - kept)}},
                            random_programs(++seed, lanes()), lanes()),
                1U)
          << to_list(kept) << ", seed " << seed;
    }
  }
}

// RADV is asked for the size that is nearest to the presented one.
TEST_P(OnRadv, OtherSubgroupSizesCompile) {
  const uint32_t size = lanes() == 32 ? 8 : 128;
  for (uint32_t seed = 0; seed < effort(); ++seed) {
    EXPECT_EQ(
        compile_all({{"subgroup_size", std::to_string(size)}}, random_programs(seed, size), size),
        2U)
        << "seed " << seed;
  }
}

TEST_P(OnRadv, EmulatedTypesCompile) {
  std::vector<Words> shaders;
  for (const char* name : {"floats.comp", "integers.comp", "storage.comp"}) {
    shaders.push_back(compile(read_text(std::filesystem::path(DOWNSHIFT_SEED_SOURCES) / name)));
  }
  const FeatureSet storage = {storage8, storage16};
  for (const FeatureSet forced : {type_features, storage, type_features - storage}) {
    EXPECT_EQ(compile_all({{"force_lower", to_list(forced)}}, shaders, lanes()), shaders.size());
  }
}

INSTANTIATE_TEST_SUITE_P(, OnRadv, testing::Values(32, 64));

}  // namespace
}  // namespace downshift::test
