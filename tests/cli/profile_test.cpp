#include <gmock/gmock.h>

#include "samples/runtime/glsl.h"
#include "tests/cli/command.h"
#include "tests/support/environment.h"
#include "tests/support/features.h"
#include "tests/support/subgroup_glsl.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Finished lower_for(const std::string& device, const std::string& source) {
  write_words("in.spv",
              runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, subgroup_glsl_header + source,
                                    runtime::SpirvVersion::v1_3));
  return downshift({"lower", "in.spv", "-o", "out.spv", "--device", device});
}

TEST(Presets, AreListedWithTheirSourcesAndOfferedInTheManifest) {
  const Finished finished = downshift({"presets"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, ContainsRegex("raspberry-pi-5 +Raspberry Pi 5[^\n]*\n.*Mesa 25.0.7"));
  EXPECT_THAT(read_text(layer_folder() / "VkLayer_downshift_lowering.json"),
              ContainsRegex("\"key\": \"profile\",\\s+\"value\": \"raspberry-pi-5\""));
}

TEST(Profile, ReachesTheProgramAsANameOrAnAbsolutePath) {
  EXPECT_THAT(downshift({"run", "--profile", "mali-g57", "--", "env"}).out,
              HasSubstr("VK_DOWNSHIFT_PROFILE=mali-g57\n"));
  write_text("a, b.json",
             R"({"profiles": {"VP_A": {"api-version": "1.1.0", "capabilities": []}}})");
  EXPECT_THAT(downshift({"run", "--profile", "a, b.json", "--", "env"}).out,
              HasSubstr("VK_DOWNSHIFT_PROFILE=" +
                        (std::filesystem::current_path() / "a, b.json").string() + "\n"));
}

TEST(Profile, ThatIsMalformedIsMisuse) {
  write_text("broken.json", "{\n\"profiles\" {}}");
  const Finished finished = downshift({"run", "--profile", "broken.json", "--", "true"});
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("broken.json:2: this is not valid JSON"));
}

TEST(Info, SaysWhatAProfileCouldNotMatch) {
  EXPECT_THAT(downshift({"info", "--profile", "adreno-650"}).out,
              AllOf(ContainsRegex("profile: +Adreno 650"), ContainsRegex("subgroup size: +64\n"),
                    ContainsRegex("int64 +unavailable +the profile lacks it"),
                    HasSubstr("Not matched: maxSubgroupSize: the profile has 128")));
  EXPECT_THAT(downshift({"info", "--json", "--profile", "adreno-650"}).out,
              AllOf(HasSubstr("\"profile\": \"Adreno 650\""),
                    ContainsRegex("\"unmatched\": \\[[^]]*\"name\": \"maxSubgroupSize\"")));
}

TEST(LowerForADevice, EmulatesWhatItLacks) {
  const std::string source = R"(layout(binding = 0) buffer B { uint x; };
                                void main() { x = subgroupAdd(x) + uint(uint64_t(x) * 3ul >> 33); })";
  ASSERT_EQ(lower_for("apple-m1", source).status, 0);
  EXPECT_EQ(read_words("out.spv"), read_words("in.spv"));
  for (const char* weak : {"raspberry-pi-4", "vulkan-1.1-minimum"}) {
    const Finished finished = lower_for(weak, source);
    ASSERT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(to_list(features_used_by(read_words("out.spv"))), "") << weak;
  }
}

TEST(As, IsAProfileThatIsImitatedWhole) {
  EXPECT_THAT(
      downshift({"run", "--as", "mali-g57", "--", "env"}).out,
      AllOf(HasSubstr("VK_DOWNSHIFT_PROFILE=mali-g57\n"), HasSubstr("VK_DOWNSHIFT_IMITATE=all\n")));
  EXPECT_THAT(downshift({"info", "--as", "nvidia-rtx-4070"}).out,
              AllOf(HasSubstr("Not matched: VK_NV_clip_space_w_scaling: the driver lacks it"),
                    HasSubstr("Not imitated: memory heaps")));
  EXPECT_EQ(downshift({"info", "--as", "mali-g57", "--profile", "apple-m1"}).status, 2);
}

TEST(LowerForADevice, WritesToTheStandardOutput) {
  ASSERT_EQ(lower_for("apple-m1", "void main() {}").status, 0);
  for (const std::string name : {"-", "/dev/stdout"}) {
    const Finished finished =
        run_program({"sh", "-c", R"({ printf head; "$0" lower in.spv -o "$1"; } > stream)",
                     DOWNSHIFT_COMMAND, name});
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_EQ(read_text("stream"), "head" + read_text("in.spv")) << name;
  }
  EXPECT_FALSE(std::filesystem::exists("-"));
}

TEST(LowerForADevice, KnowsTheLimitsThatEmulationNeeds) {
  write_words("in.spv", runtime::compile_glsl(
                            VK_SHADER_STAGE_VERTEX_BIT,
                            "#version 460\nvoid main() { gl_Position = vec4(gl_DrawID); }"));
  const Finished finished =
      downshift({"lower", "in.spv", "-o", "out.spv", "--device", "raspberry-pi-5"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_NE(read_words("out.spv"), read_words("in.spv"));
}

TEST(LowerForADevice, RefusesWhatCannotBeEmulated) {
  const Finished finished =
      lower_for("raspberry-pi-5", "shared uint a[8192]; void main() { a[0] = 1; }");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("32768 bytes of workgroup memory"));
}

TEST(LowerForADevice, HoldsAShaderToAsMuchAsAProfileDoes) {
  write_words("in.spv", runtime::compile_glsl(VK_SHADER_STAGE_GEOMETRY_BIT, R"(#version 450
      layout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); })"));
  for (const char* option : {"--device", "--profile"}) {
    const Finished plain = downshift({"lower", "in.spv", "-o", "out.spv", option, "swiftshader"});
    EXPECT_EQ(plain.status, 0) << plain.err;

    const Finished whole =
        downshift({"lower", "in.spv", "-o", "out.spv", option, "swiftshader", "--imitate", "all"});
    EXPECT_EQ(whole.status, 1) << option;
    EXPECT_THAT(whole.err, AllOf(HasSubstr("lacks geometryShader"), Not(HasSubstr("is ignored"))));
  }
  EXPECT_THAT(downshift({"lower", "in.spv", "-o", "out.spv", "--device", "swiftshader"}).err,
              ContainsRegex("warning: .*lacks geometryShader"));
}

}  // namespace
}  // namespace downshift::test
