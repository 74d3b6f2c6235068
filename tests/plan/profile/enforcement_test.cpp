#include "plan/enforcement.h"

#include <gmock/gmock.h>

#include "passes/enforce/rules.h"
#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "plan/plan.h"
#include "plan/profile/profile.h"
#include "plan/settings/sources.h"
#include "samples/runtime/glsl.h"
#include "samples/runtime/shader.h"
#include "tests/support/subgroup_glsl.h"

namespace downshift::plan {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Words = std::vector<uint32_t>;

Words shader(const std::string& source, VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT) {
  return runtime::compile_glsl(
      stage, test::subgroup_glsl_header + ("layout(binding = 0) buffer B { uint x; };" + source));
}

Words with_body(const std::string& body) {
  return shader("void main() {" + body + "}");
}

passes::Options options_for(const std::map<std::string, std::string>& values) {
  Source source;
  for (const auto& [name, value] : values) {
    source.assignments.push_back({name, value, "a test"});
  }
  return make_plan(complete_device(), resolve(std::array{source}).settings).lowering;
}

// With the size of the complete device, so that only enforcement has work to do.
passes::Options under(const std::string& preset) {
  return options_for({{"profile", preset}, {"subgroup_size", "32"}});
}

std::string verdict(const passes::Outcome& outcome) {
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    return failure->message;
  }
  if (std::holds_alternative<passes::NeedsStage>(outcome)) {
    return "waits";
  }
  return std::holds_alternative<passes::Lowered>(outcome) ? "rewritten" : "untouched";
}

TEST(Enforcement, NamesTheNeedAndTheSettingThatEmulatesIt) {
  struct Case {
    const char* body;
    const char* need;
    const char* feature;
  };
  const passes::Options options = under("vulkan-1.1-minimum");
  for (const auto& [body, need, feature] : std::to_array<Case>({
           {"x = uint(subgroupAny(x > 0));", "OpGroupNonUniformAny", "subgroup_vote"},
           {"x = subgroupBallot(x > 0).x;", "OpGroupNonUniformBallot", "subgroup_ballot"},
           {"x = subgroupAdd(x);", "OpGroupNonUniformIAdd", "subgroup_arithmetic"},
           {"x = subgroupShuffle(x, 1);", "OpGroupNonUniformShuffle", "subgroup_shuffle"},
           {"x = subgroupShuffleUp(x, 1);", "ShuffleUp", "subgroup_shuffle_relative"},
           {"x = subgroupClusteredOr(x, 2);", "BitwiseOr", "subgroup_clustered"},
           {"x = subgroupQuadSwapVertical(x);", "QuadSwap", "subgroup_quad"},
           {"x = subgroupRotate(x, 1);", "Rotate", "subgroup_rotate"},
           {"x = uint(uint8_t(x) / uint8_t(3));", "shaderInt8", "int8"},
           {"x = uint(uint16_t(x) / 3us);", "shaderInt16", "int16"},
           {"x = uint(uint64_t(x) / 3ul);", "shaderInt64", "int64"},
           {"x = uint(float16_t(x) / 3.hf);", "shaderFloat16", "float16"},
           {"x = uint(double(x) / 3.lf);", "shaderFloat64", "float64"},
       })) {
    const Words code = with_body(body);
    EXPECT_THAT(verdict(passes::lower(code, options)),
                AllOf(HasSubstr(need), HasSubstr(" needs the capability "),
                      HasSubstr("but the profile 'Vulkan 1.1 minimum' lacks"),
                      HasSubstr("`force_lower = " + std::string(feature) + "` would emulate it")));
    const passes::Options amended = options_for(
        {{"profile", "vulkan-1.1-minimum"}, {"subgroup_size", "32"}, {"force_lower", feature}});
    EXPECT_EQ(verdict(passes::lower(code, amended)), "rewritten") << feature;
  }
}

TEST(Enforcement, RefusesDrawParameters) {
  const Words code = shader("void main() { x = gl_DrawID; }", VK_SHADER_STAGE_VERTEX_BIT);
  EXPECT_THAT(verdict(passes::lower(code, under("raspberry-pi-5"))),
              AllOf(HasSubstr("OpLoad needs the capability DrawParameters"),
                    HasSubstr("force_lower = draw_parameters")));
  EXPECT_EQ(verdict(passes::lower(code, under("mali-g57"))), "untouched");
}

TEST(Enforcement, TellsThePartsOfAFeatureApart) {
  const passes::Options options = under("adreno-650");
  const std::string use = " S { uint16_t h; }; void main() { x = uint(h); }";
  EXPECT_EQ(verdict(passes::lower(shader("layout(binding = 1) buffer" + use), options)),
            "untouched");
  EXPECT_THAT(verdict(passes::lower(shader("layout(push_constant) uniform" + use), options)),
              AllOf(HasSubstr("OpAccessChain"), HasSubstr("lacks storagePushConstant16")));
}

TEST(Enforcement, RefusesUsesThatTakeNoCapability) {
  EXPECT_THAT(
      verdict(passes::lower(with_body("x = subgroupBroadcast(x, x);"), under("adreno-650"))),
      HasSubstr("OpGroupNonUniformBroadcast needs subgroupBroadcastDynamicId"));
  EXPECT_THAT(verdict(passes::lower(with_body("x = subgroupClusteredRotate(x, 1, 2);"),
                                    under("android-16"))),
              HasSubstr("needs shaderSubgroupRotateClustered"));
  EXPECT_EQ(verdict(passes::lower(with_body("x = subgroupRotate(x, 1);"), under("android-16"))),
            "untouched");

  const passes::Options with_add =
      options_for({{"profile", "android-2022"}, {"force_lower", "subgroup_arithmetic"}});
  EXPECT_THAT(verdict(passes::lower(with_body("x = subgroupAdd(uint16_t(x));"), with_add)),
              HasSubstr("needs shaderSubgroupExtendedTypes"));

  const Words quads =
      shader("void main() { x = subgroupQuadSwapDiagonal(x); }", VK_SHADER_STAGE_VERTEX_BIT);
  EXPECT_THAT(verdict(passes::lower(quads, under("swiftshader"))),
              HasSubstr("needs subgroupQuadOperationsInAllStages"));
}

TEST(Enforcement, RefusesStagesWithoutSubgroups) {
  const Words code = shader("void main() { x = subgroupAdd(x); }", VK_SHADER_STAGE_FRAGMENT_BIT);
  EXPECT_THAT(verdict(passes::lower(code, under("adreno-650"))),
              HasSubstr("needs subgroup operations in the Fragment stage"));
  EXPECT_EQ(verdict(passes::lower(code, under("mali-g57"))), "untouched");
}

TEST(Enforcement, RefusesLargeWorkgroups) {
  const auto verdict_on = [](const std::string& layout) {
    return verdict(passes::lower(shader("layout(" + layout + ") in; void main() { x = 1; }"),
                                 under("swiftshader")));
  };
  EXPECT_EQ(verdict_on("local_size_x = 16, local_size_y = 16"), "untouched");
  EXPECT_THAT(verdict_on("local_size_x = 16, local_size_y = 17"),
              AllOf(HasSubstr("16x17x1 has 272 invocations"),
                    HasSubstr("maxComputeWorkGroupInvocations of 256"),
                    HasSubstr("force_lower = large_workgroups")));
  EXPECT_THAT(verdict_on("local_size_x = 257"), HasSubstr("maxComputeWorkGroupSize of 256x256x64"));
}

TEST(Enforcement, CountsTheWorkgroupMemoryThatIsUsed) {
  const auto verdict_on = [](const std::string& declarations, const std::string& body) {
    return verdict(passes::lower(shader(declarations + "void main() {" + body + "}"),
                                 under("raspberry-pi-4")));
  };
  EXPECT_EQ(verdict_on("shared uint a[4096]; shared uint unused[64];", "a[x] = 1;"), "untouched");
  EXPECT_THAT(verdict_on("shared vec3 a[1024]; shared bool b;", "a[x].x = 1; b = true;"),
              AllOf(HasSubstr("16388 bytes of workgroup memory, 16384 of them for 'a'"),
                    HasSubstr("maxComputeSharedMemorySize of 16384")));
  EXPECT_THAT(verdict_on("struct S { float f; mat3 m; }; shared S a[2][129];", "a[x][x].f = 1;"),
              HasSubstr("16512 bytes"));

  const std::string blocks =
      "\n#extension GL_EXT_shared_memory_block : require\n"
      "shared A { uint a[4096]; }; shared C { layout(offset = ";
  EXPECT_EQ(verdict_on(blocks + "16380) uint c; };", "a[x] = c;"), "untouched");
  EXPECT_THAT(verdict_on(blocks + "16384) uint c; };", "a[x] = c;"), HasSubstr("16388 bytes"));
}

TEST(Enforcement, WaitsForSpecializationOnlyWhereItMatters) {
  const passes::Options options = under("raspberry-pi-4");
  const std::string constant = "layout(constant_id = 1) const uint n = 9000;";
  EXPECT_EQ(verdict(passes::lower(shader(constant + "void main() { x = n; }"), options)),
            "untouched");

  const Words code = shader(constant + R"(layout(local_size_x_id = 0) in;
                                          shared uint a[2 * n];
                                          void main() { a[x] = 1; })");
  EXPECT_EQ(verdict(passes::lower(code, options)), "waits");
  const auto verdict_on = [&](uint32_t width, uint32_t n) {
    return verdict(passes::lower(
        code, options,
        {.specialization = {{0, runtime::bytes_of(width)}, {1, runtime::bytes_of(n)}}}));
  };
  EXPECT_EQ(verdict_on(256, 2048), "untouched");
  EXPECT_THAT(verdict_on(257, 2048), HasSubstr("257x1x1"));
  EXPECT_THAT(verdict_on(256, 2049), HasSubstr("16392 bytes"));
}

TEST(Enforcement, JudgesOnlyTheEntryPointThatIsUsed) {
  const Words code = ir::assemble(R"(
             OpCapability Shader
             OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %small "small"
             OpEntryPoint GLCompute %large "large"
             OpExecutionMode %small LocalSize 64 1 1
             OpExecutionMode %large LocalSize 32 32 1
     %void = OpTypeVoid
     %type = OpTypeFunction %void
    %small = OpFunction %void None %type
        %1 = OpLabel
             OpReturn
             OpFunctionEnd
    %large = OpFunction %void None %type
        %2 = OpLabel
             OpReturn
             OpFunctionEnd)",
                                  0x10300);
  const passes::Options options = under("swiftshader");
  EXPECT_EQ(verdict(passes::lower(code, options)), "waits");
  EXPECT_EQ(verdict(passes::lower(code, under("apple-m1"))), "untouched");
  EXPECT_EQ(verdict(passes::lower(code, options, {.entry_point = "small"})), "untouched");
  EXPECT_THAT(verdict(passes::lower(code, options, {.entry_point = "large"})), HasSubstr("1024"));
}

TEST(Enforcement, CoversWhatIsHiddenByItsVulkanName) {
  const Words clips = shader("void main() { gl_ClipDistance[0] = 1; }", VK_SHADER_STAGE_VERTEX_BIT);
  EXPECT_THAT(verdict(passes::lower(clips, options_for({{"hide", "shaderClipDistance"}}))),
              HasSubstr("lacks shaderClipDistance. Take shaderClipDistance out of `hide`"));
  EXPECT_EQ(verdict(passes::lower(clips, options_for({{"hide", "shaderCullDistance"}}))),
            "untouched");
  EXPECT_THAT(verdict(passes::lower(with_body("x = uint(uint64_t(x) / 3ul);"),
                                    options_for({{"hide", "shaderInt64"}}))),
              HasSubstr("Take shaderInt64 out of `hide`"));
}

TEST(Enforcement, LeavesTheRestOfTheDeviceToImitateAll) {
  const Words pushes =
      shader("layout(push_constant) uniform P { uint p[64]; }; void main() { x = p[x]; }");
  EXPECT_EQ(verdict(passes::lower(pushes, under("swiftshader"))), "untouched");
  EXPECT_THAT(
      verdict(passes::lower(pushes, options_for({{"profile", "swiftshader"}, {"imitate", "all"}}))),
      HasSubstr("push constants take 256 bytes"));
}

TEST(Enforcement, CoversWhatIsHiddenAndNoMore) {
  const Words votes = with_body("x = uint(subgroupAny(x > 0));");
  EXPECT_THAT(verdict(passes::lower(votes, options_for({{"hide", "subgroup_vote"}}))),
              HasSubstr("lacks vote operations. Take subgroup_vote out of `hide`"));
  EXPECT_EQ(verdict(passes::lower(votes, options_for({{"hide", "subgroup_quad"}}))), "untouched");

  const Words large = shader("layout(local_size_x = 129) in; void main() { x = 1; }");
  EXPECT_THAT(verdict(passes::lower(large, options_for({{"hide", "large_workgroups"}}))),
              HasSubstr("Take large_workgroups out of `hide`"));

  const Words beyond_the_driver = shader("shared uint a[65536]; void main() { a[x] = 1; }");
  EXPECT_EQ(verdict(passes::lower(beyond_the_driver, options_for({{"hide", "subgroup_quad"}}))),
            "untouched");
  EXPECT_FALSE(options_for({}).enforced->fingerprint) << "the rules only warn";
}

}  // namespace
}  // namespace downshift::plan
