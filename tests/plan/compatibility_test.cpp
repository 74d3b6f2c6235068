// Shaders against whole devices. `downshift check` and `imitate = all` share these rules.

#include "plan/compatibility.h"

#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "passes/ir/error.h"
#include "plan/profile/profile.h"
#include "samples/runtime/glsl.h"

namespace downshift::plan {
namespace {

using runtime::SpirvVersion;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Compatibility judge_on(const std::string& preset, std::vector<uint32_t> words) {
  static std::map<std::string, DeviceJudge> judges;
  if (!judges.contains(preset)) {
    judges.emplace(preset, load_profile(preset, ""));
  }
  return judges.at(preset).judge(AnalysedShader(std::move(words)));
}

Compatibility judge_on(const std::string& preset, VkShaderStageFlagBits stage,
                       const std::string& source, SpirvVersion version = SpirvVersion::v1_3) {
  return judge_on(preset, runtime::compile_glsl(stage, "#version 460\n" + source, version));
}

std::vector<std::string> names_in(const Compatibility& result) {
  std::vector<std::string> names;
  std::ranges::transform(result.causes, std::back_inserter(names), &Cause::name);
  return names;
}

constexpr const char* minimum = "vulkan-1.1-minimum";

// `source` is within the limit if its N is `most`, and beyond it at one more.
struct LimitCase {
  const char* limit;
  VkShaderStageFlagBits stage;
  int most;
  const char* source;
};

TEST(Compatibility, HoldsAShaderToEachLimitExactly) {
  for (const auto& [limit, stage, most, source] : std::to_array<LimitCase>({
           {"maxPushConstantsSize", VK_SHADER_STAGE_VERTEX_BIT, 16,
            "layout(push_constant) uniform P { mat4 m; float f[N]; };"
            "void main() { gl_Position = m[0]; }"},
           {"maxBoundDescriptorSets", VK_SHADER_STAGE_COMPUTE_BIT, 3,
            "layout(set = N, binding = 0) buffer B { int x; }; void main() { x = 1; }"},
           {"maxPerStageDescriptorStorageBuffers", VK_SHADER_STAGE_COMPUTE_BIT, 3,
            "layout(binding = 0) buffer A { int x; } a[N]; layout(binding = 1) buffer B { int y; };"
            "layout(binding = 2) buffer Unused { int z; }; void main() { a[0].x = y; }"},
           {"maxVertexInputAttributes", VK_SHADER_STAGE_VERTEX_BIT, 12,
            "layout(location = N) in mat4 m; void main() { gl_Position = m[0]; }"},
           {"maxVertexOutputComponents", VK_SHADER_STAGE_VERTEX_BIT, 16,
            "layout(location = 0) out vec4 v[N]; void main() { v[0] = vec4(1); }"},
           {"maxFragmentOutputAttachments", VK_SHADER_STAGE_FRAGMENT_BIT, 3,
            "layout(location = N) out vec4 c; void main() { c = vec4(1); }"},
       })) {
    const auto with = [&, stage = stage, source = source](int n) {
      return judge_on(minimum, stage, "#define N " + std::to_string(n) + "\n" + source);
    };
    EXPECT_EQ(with(most).runs, Runs::as_it_is) << limit;
    const Compatibility beyond = with(most + 1);
    EXPECT_EQ(beyond.runs, Runs::never) << limit;
    EXPECT_THAT(names_in(beyond), ElementsAre(limit));
  }
}

TEST(Compatibility, NamesTheFeatureThatAStageOrAnInstructionNeeds) {
  const std::string store = "layout(binding = 0) buffer B { int x; }; void main() { x = 1; }";
  EXPECT_THAT(names_in(judge_on(minimum, VK_SHADER_STAGE_COMPUTE_BIT, store)), IsEmpty());
  EXPECT_THAT(names_in(judge_on(minimum, VK_SHADER_STAGE_FRAGMENT_BIT, store)),
              ElementsAre("fragmentStoresAndAtomics"));
  EXPECT_THAT(names_in(judge_on(minimum, VK_SHADER_STAGE_VERTEX_BIT, store)),
              ElementsAre("vertexPipelineStoresAndAtomics"));

  const Compatibility clips =
      judge_on(minimum, VK_SHADER_STAGE_VERTEX_BIT, "void main() { gl_ClipDistance[0] = 1; }");
  ASSERT_THAT(names_in(clips), testing::Contains("shaderClipDistance"));
  EXPECT_THAT(clips.causes.front().text, HasSubstr("OpStore needs the capability ClipDistance"));
}

TEST(Compatibility, HoldsAModuleToTheVersionOfSpirv) {
  const auto on = [](const char* preset, SpirvVersion version) {
    return names_in(judge_on(preset, VK_SHADER_STAGE_COMPUTE_BIT, "void main() {}", version));
  };
  EXPECT_THAT(on("android-2021", SpirvVersion::v1_0), IsEmpty());
  EXPECT_THAT(on("android-2021", SpirvVersion::v1_3), ElementsAre("Vulkan 1.1"));
  EXPECT_THAT(on(minimum, SpirvVersion::v1_5), ElementsAre("Vulkan 1.2"));
  EXPECT_THAT(on("swiftshader", SpirvVersion::v1_6), IsEmpty());
}

TEST(Compatibility, ListsEveryCauseAndTellsWhichAreEmulated) {
  const Compatibility result = judge_on(minimum, VK_SHADER_STAGE_COMPUTE_BIT, R"(
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      #extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 16, local_size_y = 32) in;
      layout(binding = 0) buffer B { uint64_t v[]; };
      shared float s[8000];
      void main() { s[0] = 1; v[0] += subgroupAdd(uint(float16_t(s[3]))); })");
  EXPECT_THAT(names_in(result),
              UnorderedElementsAre("shaderFloat16", "shaderInt64", "arithmetic operations",
                                   "maxComputeWorkGroupInvocations", "maxComputeSharedMemorySize"));
  for (const Cause& cause : result.causes) {
    // To add workgroup memory takes buffer device addresses.
    EXPECT_EQ(cause.is_emulated, cause.name != "maxComputeSharedMemorySize") << cause.text;
  }
  EXPECT_EQ(result.runs, Runs::never);
}

TEST(Compatibility, CountsWhatOnlyForceLowerEmulates) {
  const Compatibility result = judge_on("raspberry-pi-4", VK_SHADER_STAGE_FRAGMENT_BIT, R"(
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(location = 0) out float16_t c;
      void main() { c = 1.0hf; })");
  EXPECT_EQ(result.runs, Runs::with_downshift);
  EXPECT_THAT(result.causes,
              testing::Contains(Field(&Cause::text, HasSubstr("`force_lower = storage16`"))));
}

TEST(Compatibility, SaysWhatDependsOnSpecialization) {
  const auto with_default = [](const std::string& count) {
    return judge_on(minimum, VK_SHADER_STAGE_COMPUTE_BIT,
                    "layout(constant_id = 0) const int n = " + count +
                        "; shared int s[n]; void main() { s[0] = 1; }");
  };
  EXPECT_EQ(with_default("4096").runs, Runs::as_it_is);
  EXPECT_THAT(with_default("4096").specialized, ElementsAre("maxComputeSharedMemorySize"));
  EXPECT_THAT(with_default("4097").causes,
              ElementsAre(Field(&Cause::depends_on_specialization, true)));
}

TEST(Compatibility, GivesTheLineOfAnInstructionAndTheWidthOfAFloatControl) {
  const Compatibility result = judge_on("swiftshader", ir::assemble(R"(
             OpCapability Shader
             OpCapability Int64
             OpCapability RoundingModeRTZ
             OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %main "main"
             OpExecutionMode %main LocalSize 1 1 1
             OpExecutionMode %main RoundingModeRTZ 32
     %file = OpString "blur.comp"
     %void = OpTypeVoid
     %type = OpTypeFunction %void
     %long = OpTypeInt 64 0
      %one = OpConstant %long 1
     %main = OpFunction %void None %type
    %entry = OpLabel
             OpLine %file 42 0
      %two = OpIAdd %long %one %one
             OpReturn
             OpFunctionEnd)",
                                                                    0x10400));
  ASSERT_THAT(names_in(result), ElementsAre("shaderInt64", "shaderRoundingModeRTZFloat32"));
  EXPECT_EQ(result.causes.front().file, "blur.comp");
  EXPECT_EQ(result.causes.front().line, 42);
}

TEST(Compatibility, RefusesADamagedModule) {
  std::vector<uint32_t> words =
      runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, "#version 460\nvoid main() {}");
  words.resize(words.size() - 3);
  EXPECT_THROW(AnalysedShader{words}, ir::Error);
}

}  // namespace
}  // namespace downshift::plan
