// What must not grow when types are emulated: payloads, and the code for deeply nested types.

#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "tests/passes/types/mixes.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using testing::ContainsRegex;

Words lowered(const Words& code) {
  const passes::Outcome outcome =
      passes::lower(code, {.target = {.features = all_features - type_features}, .validate = true});
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw std::runtime_error(failure->message);
  }
  return std::get<passes::Lowered>(outcome).words;
}

// Sixteen bytes, as a pipeline would declare.
constexpr const char* payload = R"(
#extension GL_EXT_ray_tracing : require
struct Payload { u8vec3 colour; uint8_t depth; f16vec2 uv; int16_t ids[2]; float t; };
)";

TEST(Payloads, KeepTheirSizeInEveryStage) {
  const std::map<VkShaderStageFlagBits, std::string> stages = {
      {VK_SHADER_STAGE_RAYGEN_BIT_KHR, R"(layout(location = 0) rayPayloadEXT Payload p;
        layout(binding = 0) uniform accelerationStructureEXT scene;
        void main() { p.depth++; traceRayEXT(scene, 0, 255, 0, 0, 0, vec3(0), 0, vec3(1), 1, 0); })"},
      {VK_SHADER_STAGE_MISS_BIT_KHR,
       "layout(location = 0) rayPayloadInEXT Payload p; void main() { p.t = 1; }"},
      {VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
       "hitAttributeEXT Payload p; void main() { p.uv.y = 1.0hf; reportIntersectionEXT(1, 0); }"},
      {VK_SHADER_STAGE_CALLABLE_BIT_KHR,
       "layout(location = 0) callableDataInEXT Payload p; void main() { p.ids[p.depth] = 2s; }"}};
  for (const auto& [stage, source] : stages) {
    const std::string text = ir::disassemble(
        lowered(compile_with_types(payload + source, runtime::SpirvVersion::v1_5, stage)));
    EXPECT_THAT(text, ContainsRegex("%p = OpVariable %_ptr_[A-Za-z]+__arr_uint_uint_4 "));
  }
}

// The tests have no ray tracing pipelines, so the lowered shader is made into a compute shader.
TEST(Payloads, HoldWhatWasStored) {
  std::string text = ir::disassemble(
      lowered(compile_with_types(std::string(payload) + R"(
    layout(location = 0) rayPayloadEXT Payload p;
    layout(binding = 0) readonly buffer In { uint one; };
    layout(binding = 1, scalar) buffer Out { Payload result; };
    void main() {
      p = Payload(u8vec3(1, 2, 3), uint8_t(4), f16vec2(1, 2), int16_t[](5s, 6s), 1.0);
      p.colour[one] = uint8_t(0xEE);
      p.ids[one] = -p.ids[0];
      result = p;
    })",
                                 runtime::SpirvVersion::v1_5, VK_SHADER_STAGE_RAYGEN_BIT_KHR)));
  text = replace_all(text, "OpCapability RayTracingKHR", "");
  text = replace_all(text, "OpExtension \"SPV_KHR_ray_tracing\"", "");
  text = replace_all(text, "OpDecorate %p Location 0", "");
  text = replace_all(text, "RayGenerationKHR", "GLCompute");
  text = replace_all(text, "RayPayloadKHR", "Private");
  text = replace_all(text, "OpSource GLSL", "OpExecutionMode %main LocalSize 1 1 1 OpSource GLSL");
  EXPECT_EQ(Gpu().compute({assemble(text)}, {1}, 4),
            (Words{0x0403EE01, 0x40003C00, 0xFFFB0005, 0x3F800000}));
}

TEST(Payloads, OfTaskShadersArePackedOnlyIfTheyMustBe) {
  const auto lowered_with = [](const char* size) {
    return ir::disassemble(
        lowered(compile_with_types(substitute(R"(
      #extension GL_EXT_mesh_shader : require
      taskPayloadSharedEXT uint8_t p[${size}];
      void main() { p[gl_LocalInvocationIndex] = uint8_t(1); EmitMeshTasksEXT(1, 1, 1); })",
                                              {{"size", size}}),
                                   runtime::SpirvVersion::v1_5, VK_SHADER_STAGE_TASK_BIT_EXT)));
  };
  EXPECT_THAT(lowered_with("4096"), ContainsRegex("%p = OpVariable %[A-Za-z_]+_uint_4096 "));
  EXPECT_THAT(lowered_with("8000"), ContainsRegex("%p = OpVariable %[A-Za-z_]+_uint_2000 "));
}

// Copies the first half of a buffer to the second. Each struct holds the one before it twice.
Words doubling_structs(uint32_t depth, const std::string& storage = "StorageBuffer") {
  std::string layouts =
      "OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 1 OpDecorate %S" +
      std::to_string(depth) + " Block\n";
  std::string types;
  for (uint32_t level = 1; level <= depth; ++level) {
    const std::map<std::string, std::string> names = {
        {"this", std::to_string(level)},
        {"part", std::to_string(level - 1)},
        {"offset", std::to_string(1U << (level - 1))}};
    layouts += substitute(
        "OpMemberDecorate %S${this} 0 Offset 0 OpMemberDecorate %S${this} 1 Offset ${offset}\n",
        names);
    types += substitute("%S${this} = OpTypeStruct %S${part} %S${part}\n", names);
  }
  return assemble(substitute(R"(
    OpCapability Shader
    OpCapability Int8
    OpCapability StorageBuffer8BitAccess
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %buffer
    OpExecutionMode %main LocalSize 1 1 1
    ${layouts}
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %S0 = OpTypeInt 8 0
    ${types}
    %to_whole = OpTypePointer ${storage} %S${whole}
    %to_half = OpTypePointer ${storage} %S${half}
    %buffer = OpVariable %to_whole ${storage}
    %main = OpFunction %void None %signature
    %entry = OpLabel
    %first = OpAccessChain %to_half %buffer %zero
    %second = OpAccessChain %to_half %buffer %one
    OpCopyMemory %second %first
    OpReturn
    OpFunctionEnd)",
                             {{"whole", std::to_string(depth)},
                              {"half", std::to_string(depth - 1)},
                              {"storage", storage},
                              {"layouts", storage == "StorageBuffer" ? layouts : ""},
                              {"types", types}}));
}

TEST(DoublingStructs, TakeCodeInProportionToTheirDepth) {
  for (const char* storage : {"StorageBuffer", "Workgroup", "Private"}) {
    EXPECT_LT(lowered(doubling_structs(25, storage)).size(), size_t{25} * 400) << storage;
  }
}

TEST(DoublingStructs, AreSaidToBeBeyondTheValidator) {
  const auto gaps = [](uint32_t depth) {
    return std::get<passes::Unchanged>(passes::lower(doubling_structs(depth), {.validate = true}))
        .unchecked;
  };
  EXPECT_THAT(gaps(10), testing::IsEmpty());
  EXPECT_THAT(gaps(25), testing::ElementsAre(testing::HasSubstr("`validate` skips it")));
}

TEST(DoublingStructs, AreCopiedWhole) {
  const Gpu gpu({.force_lower = type_features});
  std::vector<uint8_t> bytes = counting(256);
  std::ranges::reverse(std::span(bytes).first(100));
  const runtime::Buffer buffer(gpu.device(), bytes);
  const Words code = doubling_structs(8);
  runtime::Kernel(gpu.device(), {code}, {.buffers = {buffer, buffer}}).dispatch();
  std::copy_n(bytes.begin(), 128, bytes.begin() + 128);
  EXPECT_EQ(buffer.read<uint8_t>(), bytes);
  EXPECT_THAT(gpu.lowered_assembly(code), ContainsRegex("copy_aggregate"));
}

}  // namespace
}  // namespace downshift::test
