// `only_shaders` and `skip_shaders`.

#include <gmock/gmock.h>

#include "base/text.h"
#include "plan/plan.h"
#include "plan/settings/sources.h"
#include "tests/rewriter/shaders.h"

namespace downshift::test {
namespace {

plan::Settings settings_from(const std::string& file) {
  return plan::resolve(std::array{plan::from_file_text(file, "file")}).settings;
}

// Validation objects if the shader that is left alone uses a feature that was never enabled.
TEST(Selection, LeavesTheOtherShadersToTheDriver) {
  const Words chosen = shader_storing("subgroupClusteredRotate(i, 1, 4)");
  const Words other = shader_storing("subgroupClusteredRotate(i, 2, 4)");
  using Settings = std::map<std::string, std::string>;
  for (const Settings& settings : {
           Settings{{"only_shaders", base::shader_hash(chosen)}},
           Settings{{"skip_shaders", "0x" + base::to_upper(base::shader_hash(other))}},
           Settings{{"only_shaders", base::shader_hash(chosen) + ", " + base::shader_hash(other)},
                    {"skip_shaders", base::shader_hash(other)}},
       }) {
    const Gpu gpu({.force_lower = {Feature::subgroup_rotate}, .settings = settings});
    EXPECT_EQ(result_of(gpu, chosen), (Words{1, 2, 3, 0}));
    EXPECT_EQ(result_of(gpu, other), (Words{2, 3, 0, 1}));
    EXPECT_TRUE(gpu.rewrote(chosen));
    EXPECT_FALSE(gpu.rewrote(other));
  }
}

TEST(Selection, KeepsTheDriversOwnTypesForTheOtherShaders) {
  const Words chosen = shader_storing("uint((uint64_t(i) << 40) / 3 >> 38)");
  const Words other = shader_storing("uint((uint64_t(i) << 40) / 5 >> 38)");
  const Gpu gpu(
      {.force_lower = {Feature::int64}, .settings = {{"skip_shaders", base::shader_hash(other)}}});
  EXPECT_EQ(result_of(gpu, chosen), (Words{0, 1, 2, 4}));
  EXPECT_EQ(result_of(gpu, other), (Words{0, 0, 1, 2}));
  EXPECT_TRUE(gpu.rewrote(chosen));
  EXPECT_FALSE(gpu.rewrote(other));
}

TEST(Selection, LimitsOptInPasses) {
  const Words chosen = shader_storing("gl_SubgroupSize");
  const Words other = shader_storing("gl_SubgroupSize + i");
  const Gpu gpu({.passes = {OptIn::subgroup_size_constant},
                 .settings = {{"only_shaders", base::shader_hash(chosen)}}});
  EXPECT_EQ(result_of(gpu, chosen), (Words{8, 8, 8, 8}));
  EXPECT_EQ(result_of(gpu, other), (Words{8, 9, 10, 11}));
  EXPECT_TRUE(gpu.rewrote(chosen));
  EXPECT_FALSE(gpu.rewrote(other));
}

TEST(Selection, LimitsTheSubgroupSizeOnlyIfAskedTo) {
  const Words chosen = shader_storing("gl_SubgroupSize");
  const Words other = shader_storing("gl_SubgroupSize * 10");
  for (const auto& [limit, expected] : {std::pair("false", 20u), std::pair("true", 80u)}) {
    const Gpu gpu({.subgroup_size = 2,
                   .settings = {{"only_shaders", base::shader_hash(chosen)},
                                {"resize_selected_only", limit}}});
    EXPECT_EQ(result_of(gpu, chosen).front(), 2u);
    EXPECT_EQ(result_of(gpu, other).front(), expected);
  }
}

TEST(Selection, GivesSkippedShadersASizeOfTheirOwn) {
  const Words chosen = shader_storing("gl_SubgroupSize");
  const Words other = shader_storing("gl_SubgroupSize * 10");
  const Gpu gpu(
      {.subgroup_size = 2,
       .settings = {{"only_shaders", base::shader_hash(chosen)}, {"skipped_subgroup_size", "32"}}});
  EXPECT_EQ(result_of(gpu, chosen).front(), 2u);
  EXPECT_EQ(result_of(gpu, other).front(), 320u);
}

TEST(Selection, ChangesTheFingerprint) {
  std::vector<base::Fingerprint> fingerprints;
  for (const char* line :
       {"only_shaders =", "only_shaders = 0123456789abcdef", "only_shaders = 1123456789abcdef",
        "skip_shaders = 0123456789abcdef",
        "skip_shaders = 0123456789abcdef\ndownshift_lowering.resize_selected_only = on"}) {
    const plan::Settings settings = settings_from(
        std::string("downshift_lowering.force_lower = subgroup_vote\ndownshift_lowering.") + line);
    const base::Fingerprint own = *plan::make_plan(plan::complete_device(), settings).fingerprint;
    EXPECT_EQ(std::ranges::count(fingerprints, own), 0) << line;
    fingerprints.push_back(own);
  }
}

TEST(Selection, RefusesWhatIsNotAHash) {
  for (const std::string value : {"0123", "0123456789abcdeg", "0123456789abcdef.original.spv"}) {
    EXPECT_THAT([&] { settings_from("downshift_lowering.skip_shaders = " + value); },
                testing::ThrowsMessage<plan::SettingError>(testing::AllOf(
                    testing::HasSubstr(value), testing::HasSubstr("16 hexadecimal digits"))));
  }
}

}  // namespace
}  // namespace downshift::test
