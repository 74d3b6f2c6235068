#include <gmock/gmock.h>

#include "plan/profile/json.h"
#include "plan/profile/presets.h"
#include "plan/profile/profile.h"
#include "plan/profile/shader_facts.h"
#include "plan/settings/sources.h"
#include "tests/plan/vocabulary.h"
#include "tests/support/files.h"

namespace downshift::plan {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr uint32_t basic = VK_SUBGROUP_FEATURE_BASIC_BIT;
constexpr uint32_t vote = VK_SUBGROUP_FEATURE_VOTE_BIT;
constexpr uint32_t ballot = VK_SUBGROUP_FEATURE_BALLOT_BIT;
constexpr Member shader_int8 = DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan12Features, shaderInt8);
constexpr Member shader_int16 = DOWNSHIFT_MEMBER(VkPhysicalDeviceFeatures2, features.shaderInt16);
constexpr Member shader_rotate =
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan14Features, shaderSubgroupRotate);
constexpr Member shader_draw_parameters =
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Features, shaderDrawParameters);

// The block starts on line 2.
std::string with_block(const std::string& block, const std::string& version = "1.1.0") {
  return R"({"profiles": {"VP_A": {"api-version": ")" + version + R"(", "capabilities": ["a"]}},
             "capabilities": {"a": {)" +
         block + "}}}";
}

std::string with_subgroups(const std::string& members) {
  return with_block(R"("properties": {"VkPhysicalDeviceSubgroupProperties": {)" + members + "}}");
}

class ProfileReader : public testing::Test {
 protected:
  std::string write(const std::string& text, const std::string& name = "gpu.json") const {
    test::write_text(folder_.path() / name, text);
    return folder_.path() / name;
  }

  DeviceDescription read(const std::string& text, const std::string& name = "") const {
    return load_profile(write(text), name).device;
  }

  std::string refusal_of(const std::string& text, const std::string& name = "") const {
    return refusal_of_source(write(text), name);
  }

  static std::string refusal_of_source(const std::string& source, const std::string& name = "") {
    try {
      load_profile(source, name);
    } catch (const SettingError& error) {
      return error.what();
    }
    return "it was accepted";
  }

 private:
  test::TemporaryFolder folder_;
};

TEST_F(ProfileReader, ReadsOldAndNewDumpsAlike) {
  const DeviceDescription old_form = read(with_block(R"(
      "features": {"VkPhysicalDeviceFloat16Int8FeaturesKHR": {"shaderInt8": 1},
                   "VkPhysicalDeviceShaderDrawParameterFeatures": {"shaderDrawParameters": true}},
      "properties": {
        "VkPhysicalDeviceSubgroupProperties": {
          "subgroupSize": 16,
          "supportedStages": ["SHADER_STAGE_FRAGMENT_BIT", "SHADER_STAGE_COMPUTE_BIT",
                              "SHADER_STAGE_ALL_GRAPHICS", "SHADER_STAGE_ALL"],
          "supportedOperations": ["SUBGROUP_FEATURE_BASIC_BIT", "SUBGROUP_FEATURE_BALLOT_BIT"]},
        "VkPhysicalDeviceSubgroupSizeControlPropertiesEXT": {"minSubgroupSize": "8"},
        "VkPhysicalDeviceProperties": {"limits": {"maxComputeWorkGroupSize": [512, "0x100", 96]}}})"));
  const DeviceDescription new_form = read(with_block(R"(
      "features": {"VkPhysicalDeviceVulkan11Features": {"shaderDrawParameters": true},
                   "VkPhysicalDeviceVulkan12Features": {"shaderInt8": true}},
      "properties": {
        "VkPhysicalDeviceVulkan11Properties": {
          "subgroupSize": 16,
          "subgroupSupportedStages": ["VK_SHADER_STAGE_FRAGMENT_BIT", "VK_SHADER_STAGE_COMPUTE_BIT"],
          "subgroupSupportedOperations": ["VK_SUBGROUP_FEATURE_BALLOT_BIT"]},
        "VkPhysicalDeviceVulkan13Properties": {"minSubgroupSize": 8},
        "VkPhysicalDeviceProperties2": {
          "properties": {"limits": {"maxComputeWorkGroupSize": [512, 256, 96]}}}})"));
  for (const DeviceDescription* device : {&old_form, &new_form}) {
    EXPECT_EQ(device->get(facts::subgroup_size), 16);
    EXPECT_EQ(device->get(facts::min_subgroup_size), 8);
    EXPECT_EQ(device->get(facts::subgroup_stages), fragment | compute);
    EXPECT_EQ(device->get(facts::subgroup_operations), basic | ballot);
    EXPECT_EQ(device->get(facts::max_workgroup_size[1]), 256);
    EXPECT_EQ(device->get(facts::max_workgroup_size[2]), 96);
    EXPECT_TRUE(device->get(shader_int8));
    EXPECT_TRUE(device->get(shader_draw_parameters));
    EXPECT_FALSE(device->get(shader_int16));
  }
}

TEST_F(ProfileReader, TakesAGroupOfStagesOnlyWhereItStandsAlone) {
  EXPECT_EQ(read(with_subgroups(R"("supportedStages": ["VK_SHADER_STAGE_ALL_GRAPHICS"])"))
                .get(facts::subgroup_stages),
            VK_SHADER_STAGE_ALL_GRAPHICS | compute);
}

TEST_F(ProfileReader, AddsWhatTheSpecificationRequires) {
  const DeviceDescription oldest = read(with_block("", "1.0.68"));
  EXPECT_EQ(oldest.get(facts::subgroup_operations), 0);
  EXPECT_EQ(oldest.get(facts::max_workgroup_invocations), 128);
  EXPECT_EQ(oldest.get(facts::max_workgroup_memory), 16384);

  const DeviceDescription newest = read(with_block("", "1.4.304"));
  EXPECT_EQ(newest.get(facts::subgroup_size), 0) << "it is left open";
  EXPECT_EQ(newest.get(facts::subgroup_operations), 0x641u) << "basic, clustered and both rotates";
  EXPECT_EQ(newest.get(facts::max_workgroup_invocations), 256);
  EXPECT_TRUE(newest.get(shader_int16));

  const DeviceDescription extended =
      read(with_block(R"("extensions": {"VK_KHR_shader_subgroup_rotate": 1})"));
  EXPECT_TRUE(extended.get(shader_rotate));
  EXPECT_FALSE(
      read(with_block(R"("features": {"VkPhysicalDeviceFeatures": {"shaderInt16": false}})",
                      "1.4.0"))
          .get(shader_int16));
}

constexpr const char* several = R"({
  "capabilities": {
    "vote": {"properties": {"VkPhysicalDeviceSubgroupProperties": {
      "subgroupSize": 4, "supportedOperations": ["VK_SUBGROUP_FEATURE_VOTE_BIT"]}}},
    "ballot": {"properties": {"VkPhysicalDeviceSubgroupProperties": {
      "subgroupSize": 8, "supportedOperations": ["VK_SUBGROUP_FEATURE_BALLOT_BIT"]}}}},
  "profiles": {
    "VP_both": {"api-version": "1.1.0", "capabilities": ["ballot", "vote"]},
    "VP_either": {"api-version": "1.1.0", "capabilities": [["ballot", "vote"]]},
    "VP_vote": {"api-version": "1.1.0", "capabilities": ["vote"], "optionals": ["ballot"]},
    "VP_more": {"api-version": "1.1.0", "capabilities": ["ballot"],
                "profiles": ["VP_vote", "VP_more"]}}})";

TEST_F(ProfileReader, CombinesBlocksAlternativesAndIncludedProfiles) {
  const auto subgroups_of = [&](const std::string& name) {
    const DeviceDescription device = read(several, name);
    return std::pair(device.get(facts::subgroup_size), device.get(facts::subgroup_operations));
  };
  EXPECT_EQ(subgroups_of("VP_both"), std::pair(8u, basic | vote | ballot));
  EXPECT_EQ(subgroups_of("VP_either"), std::pair(4u, basic));
  EXPECT_EQ(subgroups_of("VP_vote"), std::pair(4u, basic | vote));
  EXPECT_EQ(subgroups_of("VP_more"), std::pair(8u, basic | vote | ballot));
}

TEST_F(ProfileReader, AsksWhichOfSeveralProfilesIsMeant) {
  EXPECT_THAT(refusal_of(several),
              AllOf(HasSubstr("gpu.json:7: there are several profiles"),
                    HasSubstr("profile_name to one of VP_both, VP_either, VP_more, VP_vote")));
  EXPECT_THAT(refusal_of(several, "VP_bot"), HasSubstr("there is no 'VP_bot'"));
}

TEST_F(ProfileReader, FindsIncludedProfilesInNeighbouringFiles) {
  const std::string includer =
      R"({"profiles": {"VP_top": {"api-version": "1.1.0", "capabilities": [],
                                  "profiles": ["VP_more"]}}})";
  EXPECT_THAT(refusal_of(includer), HasSubstr("gpu.json:2: the included profile VP_more is not"));
  write("{ not JSON, and not ours", "notes.json");
  write(several, "base.JSON");
  EXPECT_EQ(read(includer).get(facts::subgroup_operations), basic | vote | ballot);
  write(several, "base (1).json");
  EXPECT_THAT(refusal_of(includer),
              AllOf(HasSubstr("base.JSON:11"), HasSubstr("base (1).json:11")));
}

TEST_F(ProfileReader, TakesFilesAsEditorsSaveThem) {
  const std::string saved =
      "\xEF\xBB\xBF// From the bug report.\r\n" +
      with_subgroups(
          "\r\n\t\"subgroupSize\": 32.0, \"subgroupSize\": 32.0, \"supportedStages\": null") +
      "\r\n\r\n";
  EXPECT_EQ(read(saved).get(facts::subgroup_size), 32);
}

TEST_F(ProfileReader, NamesThePlaceAndTheCauseOfAMistake) {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"", "gpu.json: this is empty"},
      {"==========\nVULKANINFO\n", "text report"},
      {std::string("\xFF\xFE{\0}\0", 6), "UTF-16"},
      {"[]", "gpu.json:1: the file has an array where an object belongs"},
      {R"({"VkPhysicalDeviceFeatures": {}})", "this is not a Vulkan Profiles file"},
      {with_subgroups("\n\"subgroupSize\": 4,\n"), "gpu.json:4: this is not valid JSON"},
      {with_subgroups("\n\"subgroupSize\": 24\n"),
       "gpu.json:3: \"subgroupSize\" has 24 where a power of two"},
      {with_subgroups(R"("subgroupSize": -4)"), "has -4 where a whole number"},
      {with_subgroups(R"("subgroupSize": 4.5)"), "has 4.5 where a whole number"},
      {with_subgroups(R"("subgroupSize": "4.000")"), "has \"4.000\" where a whole number"},
      {with_subgroups("\"subgroupSize\": 4,\n\"subgroupSize\": 8"),
       "gpu.json:3: \"subgroupSize\" was given another value on line 2"},
      {with_subgroups(R"("supportedStages": ["compute"])"), "starts with VK_SHADER_STAGE_"},
      {with_subgroups(R"("quadOperationsInAllStages": "maybe")"), "true or false"},
      {with_block(R"("properties": {"VkPhysicalDeviceProperties": {
                       "limits": {"maxComputeWorkGroupSize": [64, 64]}}})"),
       "gpu.json:3: \"maxComputeWorkGroupSize\" must have three numbers"},
      {with_block("", "one"), "where a Vulkan version"},
      {R"({"profiles": {"VP_A": {"capabilities": []}}})", "VP_A has no \"api-version\""},
      {R"({"profiles": {"VP_A": {"api-version": "1.1", "capabilities": ["b"]}},
           "capabilities": {}})",
       "have no block \"b\""},
  };
  for (const auto& [text, message] : mistakes) {
    EXPECT_THAT(refusal_of(text), HasSubstr(message));
  }
  EXPECT_THAT(refusal_of_source("raspberry"), HasSubstr("raspberry-pi-5"));
  EXPECT_THAT(refusal_of_source("."), HasSubstr("cannot read '.'"));
}

TEST_F(ProfileReader, WarnsOfAFlagThatItDoesNotKnow) {
  const std::string path =
      write(with_subgroups(R"("supportedOperations": ["VK_SUBGROUP_FEATURE_BALOT_BIT"])"));
  const Source source = {
      .assignments = {{"profile", path, "a test"}, {"imitate", "shaders", "a test"}}};
  EXPECT_THAT(resolve(std::array{source}).warnings,
              ElementsAre(HasSubstr("gpu.json:2: unknown flag VK_SUBGROUP_FEATURE_BALOT_BIT")));
}

TEST_F(ProfileReader, TakesTheWeakerOfTwoValuesThatContradictEachOther) {
  const Profile profile = load_profile(write(with_block(R"("properties": {
      "VkPhysicalDeviceVulkan12Properties": {"shaderDenormPreserveFloat16": false},
      "VkPhysicalDeviceFloatControlsPropertiesKHR": {"shaderDenormPreserveFloat16": true},
      "VkPhysicalDeviceVulkan13Properties": {"uniformTexelBufferOffsetAlignmentBytes": 16},
      "VkPhysicalDeviceTexelBufferAlignmentProperties": {
        "uniformTexelBufferOffsetAlignmentBytes": 64}})")),
                                       "");
  EXPECT_FALSE(profile.device.has({fact_named("shaderDenormPreserveFloat16")}));
  EXPECT_EQ(profile.device.get(fact_named("uniformTexelBufferOffsetAlignmentBytes")), 64);
  EXPECT_THAT(profile.warnings,
              ElementsAre(AllOf(HasSubstr("gpu.json:3: \"shaderDenormPreserveFloat16\" is false"),
                                HasSubstr("gpu.json:4; the weaker is taken"))));
  EXPECT_EQ(abridged_warnings(profile).size(), 2);
}

TEST_F(ProfileReader, LosesOnlyTheFactThatAMistakeOutsideShaderFactsIsIn) {
  const Profile profile = load_profile(write(with_block(R"("properties": {
      "VkPhysicalDeviceProperties": {"limits": {"maxViewports": "many", "maxTexelOffset": 31}}})")),
                                       "");
  EXPECT_THAT(profile.warnings, ElementsAre());
  EXPECT_THAT(profile.warnings_on_the_rest, ElementsAre(HasSubstr("maxViewports")));
  EXPECT_EQ(profile.device.get(DOWNSHIFT_LIMIT(maxViewports)), 1);
  EXPECT_EQ(profile.device.get(DOWNSHIFT_LIMIT(maxTexelOffset)), 31);
}

TEST_F(ProfileReader, ReadsARawReportOfGpuinfo) {
  const Profile profile = load_profile(write(R"({
    "properties": {"apiVersion": 4206592, "deviceName": "Imagined", "vendorID": 4660,
                   "limits": {"maxPushConstantsSize": 256, "bufferImageGranularity": "0x40"},
                   "subgroupProperties": {"subgroupSize": 16, "supportedOperations": 11,
                                          "supportedStages": 48}},
    "features": {"shaderInt16": 1, "geometryShader": 0},
    "core12": {"features": {"shaderInt8": true}, "properties": {"conformanceVersion": "1.3.8.2"}},
    "extensions": [{"extensionName": "VK_EXT_mesh_shader", "specVersion": 1}],
    "extended": {
      "devicefeatures2": [{"extension": "VK_EXT_mesh_shader", "name": "taskShader", "supported": true}],
      "deviceproperties2": [
        {"extension": "VK_EXT_mesh_shader", "name": "maxMeshWorkGroupSize", "value": [256, 64, 32]},
        {"extension": "VK_EXT_mesh_shader", "name": "prefersCompactVertexOutput", "value": "false"}]},
    "formats": [[37, {"optimalTilingFeatures": "3", "linearTilingFeatures": 0, "bufferFeatures": 64}]]
  })"),
                                       "");
  const DeviceDescription& device = profile.device;
  EXPECT_THAT(abridged_warnings(profile), ElementsAre());
  EXPECT_TRUE(profile.is_dump);
  EXPECT_EQ(device.name(), "Imagined");
  EXPECT_EQ(device.api_version(), VK_API_VERSION_1_3);
  EXPECT_EQ(device.get(facts::subgroup_operations), basic | vote | ballot);
  EXPECT_EQ(device.get(facts::subgroup_stages), fragment | compute);
  EXPECT_EQ(device.get(DOWNSHIFT_LIMIT(bufferImageGranularity)), 64);
  EXPECT_TRUE(device.get(shader_int8) && device.get(shader_int16));
  EXPECT_EQ(device.get(fact_named("conformanceVersion.subminor")), 8);
  EXPECT_TRUE(device.has(DOWNSHIFT_FLAG(MeshShaderFeaturesEXT, taskShader)));
  EXPECT_FALSE(device.has(DOWNSHIFT_FLAG(MeshShaderFeaturesNV, taskShader)));
  EXPECT_EQ(device.get(DOWNSHIFT_FACT(MeshShaderPropertiesEXT, maxMeshWorkGroupSize[2])), 32);
  EXPECT_FALSE(device.has({fact_named("prefersCompactVertexOutput")}));
  EXPECT_EQ(device.features_of(VK_FORMAT_R8G8B8A8_UNORM), (FormatFeatures{0, 3, 64}));
}

TEST_F(ProfileReader, ReadsBackWhatItWrites) {
  for (const char* name : {"apple-m1", "android-16", "vulkan-1.4-minimum"}) {
    const Profile original = load_profile(name, "");
    const Profile copy = load_profile(write(to_json(original)), "");
    EXPECT_EQ(copy.is_dump, original.is_dump) << name;
    EXPECT_EQ(*copy.device.formats(), *original.device.formats()) << name;
    EXPECT_EQ(copy.device.extensions().size(), original.device.extensions().size()) << name;
    for (const Fact& fact : all_facts()) {
      EXPECT_EQ(copy.device.value(fact), original.device.value(fact)) << name << name_of(fact);
    }
  }
}

TEST_F(ProfileReader, RefusesWhatIsTooLargeOrTooDeep) {
  const std::string small = with_block("");
  EXPECT_NO_THROW(read(small + std::string(max_profile_bytes - small.size(), ' ')));
  EXPECT_THAT(refusal_of(small + std::string(max_profile_bytes, ' ')), HasSubstr("at most 4 MiB"));
  EXPECT_THAT(refusal_of_source("/dev/zero"), HasSubstr("at most 4 MiB"));

  const auto nested = [](size_t depth) {
    return with_block("\"x\": " + std::string(depth, '[') + std::string(depth, ']'));
  };
  EXPECT_NO_THROW(read(nested(Json::max_depth - 3)));
  EXPECT_THAT(refusal_of(nested(Json::max_depth - 2)), HasSubstr("nested more than 64 deep"));
  EXPECT_THAT(refusal_of(nested(1000000)), HasSubstr("nested more than 64 deep"));
}

TEST(Presets, LoadCleanlyAndNameTheirSource) {
  EXPECT_GE(presets().size(), 22);
  for (const Preset& preset : presets()) {
    const Profile profile = load_profile(std::string(preset.name), "");
    EXPECT_THAT(abridged_warnings(profile), ElementsAre()) << preset.name;
    EXPECT_THAT(profile.description, HasSubstr(profile.is_dump ? "Driver " : "so no driver"));
  }
}

TEST(DeviceToLowerFor, HasADumpsSizeButAnySizeForARequirement) {
  const DeviceDescription pi = device_to_lower_for(load_profile("Raspberry-Pi-4", ""));
  EXPECT_EQ(pi.get(facts::min_subgroup_size), 16);
  EXPECT_EQ(pi.get(facts::max_subgroup_size), 16);
  const DeviceDescription any = device_to_lower_for(load_profile("vulkan-1.1-minimum", ""));
  EXPECT_EQ(any.get(facts::min_subgroup_size), 1);
  EXPECT_EQ(any.get(facts::max_subgroup_size), 128);
}

}  // namespace
}  // namespace downshift::plan
