// A maintainer's day: lavapipe stands in for SwiftShader, known only by its `vulkaninfo` dump.

#include <gmock/gmock.h>

#include <numeric>

#include "passes/ir/binary/tools.h"
#include "samples/runtime/graphics.h"
#include "tests/support/gpu.h"
#include "tests/support/process.h"
#include "tests/support/subgroup_glsl.h"

namespace downshift::test {
namespace {

using runtime::compile_glsl;
using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

#define DOWNSHIFT_FACT(member) {#member, device.member}

std::map<std::string, uint32_t> shader_facts_of(const runtime::Abilities& device) {
  std::map<std::string, uint32_t> facts = {
      DOWNSHIFT_FACT(subgroup.subgroupSize),
      DOWNSHIFT_FACT(subgroup.supportedStages),
      DOWNSHIFT_FACT(subgroup.supportedOperations),
      DOWNSHIFT_FACT(subgroup.quadOperationsInAllStages),
      DOWNSHIFT_FACT(size_control.minSubgroupSize),
      DOWNSHIFT_FACT(size_control.maxSubgroupSize),
      DOWNSHIFT_FACT(size_control.maxComputeWorkgroupSubgroups),
      DOWNSHIFT_FACT(size_control.requiredSubgroupSizeStages),
      DOWNSHIFT_FACT(properties.limits.maxComputeSharedMemorySize),
      DOWNSHIFT_FACT(properties.limits.maxComputeWorkGroupInvocations),
      DOWNSHIFT_FACT(properties.limits.maxComputeWorkGroupSize[0]),
      DOWNSHIFT_FACT(properties.limits.maxComputeWorkGroupSize[1]),
      DOWNSHIFT_FACT(properties.limits.maxComputeWorkGroupSize[2]),
      DOWNSHIFT_FACT(properties.limits.maxComputeWorkGroupCount[0]),
      DOWNSHIFT_FACT(features.features.shaderInt16),
      DOWNSHIFT_FACT(features.features.shaderInt64),
      DOWNSHIFT_FACT(features.features.shaderFloat64),
      DOWNSHIFT_FACT(features11.storageBuffer16BitAccess),
      DOWNSHIFT_FACT(features11.uniformAndStorageBuffer16BitAccess),
      DOWNSHIFT_FACT(features11.storagePushConstant16),
      DOWNSHIFT_FACT(features11.storageInputOutput16),
      DOWNSHIFT_FACT(features11.shaderDrawParameters),
      DOWNSHIFT_FACT(features12.storageBuffer8BitAccess),
      DOWNSHIFT_FACT(features12.uniformAndStorageBuffer8BitAccess),
      DOWNSHIFT_FACT(features12.storagePushConstant8),
      DOWNSHIFT_FACT(features12.shaderInt8),
      DOWNSHIFT_FACT(features12.shaderFloat16),
      DOWNSHIFT_FACT(features12.shaderBufferInt64Atomics),
      DOWNSHIFT_FACT(features12.shaderSharedInt64Atomics),
      DOWNSHIFT_FACT(features12.shaderSubgroupExtendedTypes),
      DOWNSHIFT_FACT(features12.subgroupBroadcastDynamicId),
      DOWNSHIFT_FACT(features13.subgroupSizeControl),
      DOWNSHIFT_FACT(features13.computeFullSubgroups),
      DOWNSHIFT_FACT(features14.shaderSubgroupRotate),
      DOWNSHIFT_FACT(features14.shaderSubgroupRotateClustered),
  };
  for (const VkExtensionProperties& extension : device.extensions) {
    const std::string name = extension.extensionName;
    for (const char* topic :
         {"subgroup", "bit_storage", "float16", "int64", "quad", "draw_param"}) {
      if (name.find(topic) != std::string::npos) {
        facts[name] = 1;
      }
    }
  }
  return facts;
}

constexpr uint32_t invocations = 2 * 30;
constexpr uint32_t results_each = 10;

Words size_dependent_kernel() {
  return compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, subgroup_glsl_header + std::string(R"(
      layout(local_size_x = 10, local_size_y = 3) in;
      layout(binding = 0) readonly buffer In { uint given[]; };
      layout(binding = 1) buffer Out { uint result[][10]; };
      shared uint totals[30];
      void main() {
        const uint id = gl_WorkGroupID.x * 30 + gl_LocalInvocationIndex;
        const uint x = given[id] * 2654435761u >> 20;
        result[id][0] = gl_SubgroupSize << 16 | gl_NumSubgroups;
        result[id][1] = gl_SubgroupID << 16 | gl_SubgroupInvocationID;
        result[id][2] = subgroupExclusiveAdd(x);
        result[id][3] = subgroupShuffleXor(x, 1);
        result[id][4] = subgroupQuadBroadcast(x, 1);
        if (x % 3 != 0) {
          result[id][5] = subgroupBallot(x % 2 == 0).x | gl_SubgroupGtMask.x << 16;
          result[id][6] = subgroupBroadcastFirst(x);
          result[id][7] = uint(subgroupAll(x > 900));
        }
        for (uint turn = 0; turn < x % 4; ++turn) {
          result[id][8] += subgroupMax(x + turn);
        }
        const uint total = subgroupAdd(x);
        if (subgroupElect()) totals[gl_SubgroupID] = total;
        barrier();
        result[id][9] = totals[gl_NumSubgroups - 1];
      })"));
}

Words run_kernel(const runtime::Device& device) {
  Words input(invocations);
  std::iota(input.begin(), input.end(), 1);
  const runtime::Buffer in(device, input);
  const runtime::Buffer out(device, size_t{invocations} * results_each * sizeof(uint32_t));
  runtime::Kernel(device, {size_dependent_kernel()}, {.buffers = {in, out}}).dispatch({2});
  return out.read();
}

// Which vertices share a subgroup is up to the driver, so this draws only one.
runtime::Pixel draw_vertex(const runtime::Device& device) {
  const runtime::GraphicsState state = {
      .vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, subgroup_glsl_header + std::string(R"(
          layout(location = 0) flat out uvec4 values;
          void main() {
            const uint x = gl_InstanceIndex + 7;
            values = uvec4(gl_SubgroupSize, gl_SubgroupGeMask.x | gl_SubgroupLeMask.x,
                           subgroupMax(x) + subgroupShuffle(x, gl_SubgroupInvocationID),
                           uint(subgroupAllEqual(x)) + uint(subgroupBallot(x == 7).x != 0));
            gl_Position = vec4(0, 0, 0, 1);
            gl_PointSize = 1;
          })"))},
      .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, R"(#version 460
          layout(location = 0) flat in uvec4 values;
          layout(location = 0) out uvec4 color;
          void main() { color = values; })")},
      .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
  const runtime::Canvas canvas(device, {1, 1});
  const runtime::GraphicsPipeline pipeline(device, canvas, state);
  const auto draw = [&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 1, 1, 0, 0);
  };
  return canvas.render(draw).front();
}

// What bare SwiftShader says and does.
struct Original {
  Original() {
    const std::string_view own_driver = current_driver().name;
    select_driver("swiftshader");
    run_program({require_installed(DOWNSHIFT_VULKANINFO, "DOWNSHIFT_VULKANINFO"), "--json",
                 "--output", dump},
                {{"DISPLAY", ""}});
    const runtime::Instance instance;
    select_driver(own_driver);
    const runtime::Device device(instance);
    facts = shader_facts_of(device.abilities());
    results = run_kernel(device);
    pixel = draw_vertex(device);
  }

  TemporaryFolder folder;
  std::string dump = folder.path() / "VP_VULKANINFO_SwiftShader_(a, b).json";
  std::map<std::string, uint32_t> facts;
  Words results;
  runtime::Pixel pixel{};
};

TEST(SwiftShadersDump, MakesLavapipeReportAndComputeTheSame) {
  const Original original;
  {
    const Gpu itself;
    EXPECT_NE(shader_facts_of(itself.presented()), original.facts);
    EXPECT_EQ(run_kernel(itself.device()) == original.results, current_driver().lanes == 4);
  }
  for (const std::string& profile : {original.dump, std::string("swiftshader")}) {
    const Gpu gpu({.settings = {{"profile", profile}}});
    EXPECT_EQ(shader_facts_of(gpu.presented()), original.facts) << profile;
    EXPECT_EQ(run_kernel(gpu.device()), original.results) << profile;
    EXPECT_EQ(gpu.rewrote(size_dependent_kernel()), current_driver().lanes != 4);
    EXPECT_EQ(draw_vertex(gpu.device()), original.pixel) << profile;
  }
  EXPECT_THAT(original.pixel, ElementsAre(4, 0xF, 14, 2));
}

TEST(Profile, WarnsOnceOfWhatItCannotMatch) {
  Gpu gpu({.settings = {{"profile", "adreno-650"}}});
  EXPECT_EQ(gpu.lanes(), 64);
  EXPECT_THAT(gpu.take_messages(), ElementsAre(AllOf(HasSubstr("'Adreno 650' is not matched in"),
                                                     HasSubstr("maxSubgroupSize"))));
}

TEST(Profile, RefusesAShaderThatTheDriverWouldRun) {
  const Words code = ir::assemble(R"(
             OpCapability Shader
             OpCapability Int64
             OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %main "blur"
             OpExecutionMode %main LocalSize 1 1 1
     %file = OpString "filters.comp"
             OpSource GLSL 450 %file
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
                                  0x10300);
  const runtime::Shader shader = {.code = code, .entry_point = "blur"};
  EXPECT_NO_THROW(Gpu().compute(shader, {}, 1));

  Gpu gpu({.settings = {{"profile", "swiftshader"}}});
  EXPECT_THROW(gpu.compute(shader, {}, 1), runtime::VulkanError);
  EXPECT_THAT(gpu.take_messages(),
              ElementsAre(AllOf(ContainsRegex("shader [0-9a-f]{16}[^:]*filters.comp[^:]*'blur'"),
                                HasSubstr("OpIAdd at filters.comp:42 needs the capability Int64"),
                                HasSubstr("the profile 'SwiftShader' lacks shaderInt64"),
                                HasSubstr("int64` would emulate it"))));

  const Gpu amended({.force_lower = {Feature::int64}, .settings = {{"profile", "swiftshader"}}});
  amended.compute(shader, {}, 1);
  EXPECT_TRUE(amended.rewrote(code));
}

TEST(Profile, RefusesASpecializationAtItsPipeline) {
  const Words code = compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      layout(local_size_x_id = 0) in;
      layout(binding = 1) buffer Out { uint count; };
      void main() { atomicAdd(count, 1); })");
  Gpu gpu({.settings = {{"profile", "swiftshader"}}});
  EXPECT_THAT(gpu.compute({code, {{0, runtime::bytes_of(256u)}}}, {}, 1), ElementsAre(256));
  EXPECT_FALSE(gpu.rewrote(code));
  EXPECT_THROW(gpu.compute({code, {{0, runtime::bytes_of(512u)}}}, {}, 1), runtime::VulkanError);
  EXPECT_THAT(gpu.take_messages(), ElementsAre(HasSubstr("its workgroup of 512x1x1")));
}

}  // namespace
}  // namespace downshift::test
