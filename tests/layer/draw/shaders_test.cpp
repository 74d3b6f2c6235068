// The forms that shaders take, and those that cannot be served.

#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "tests/layer/draw/scene.h"

namespace downshift::test::draw {
namespace {

using runtime::compile_glsl;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

runtime::Shader witness(const std::string& input, Reads reads = {},
                        runtime::SpirvVersion version = runtime::SpirvVersion::v1_5) {
  return {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, witness_glsl(reads, input), version)};
}

void expect_right_values(Scene& scene, const Program& program) {
  scene.device().run([&](VkCommandBuffer commands) {
    Scene::render(commands, [&](VkCommandBuffer) {
      Recorder recorder(scene, commands);
      const uint32_t count = scene.device().abilities().properties.limits.maxVertexInputBindings;
      for (uint32_t binding = 0; binding < count; ++binding) {
        recorder.bind_vertices(binding, binding);
      }
      recorder.bind(program);
      recorder.draw(Call::indexed_indirect, {{-2, 3}, {8, 1}});
    });
  });
  scene.check();
}

// Fills `count` locations from `first`, and reads the first.
std::string array_input(uint32_t first, const std::string& count) {
  return "layout(location = " + std::to_string(first) + ") in uint own[" + count +
         "];\nuint attribute_value() { return own[0]; }";
}

TEST(Shaders, OfTheOldestAndNewestSpirv) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  for (const auto version : {runtime::SpirvVersion::v1_0, runtime::SpirvVersion::v1_6}) {
    const Program program(gpu.device(), scene.bindings(), {},
                          witness(array_input(0, "1"), {}, version));
    expect_right_values(scene, program);
    EXPECT_TRUE(gpu.rewrote(program.code()));
  }
}

TEST(Shaders, ThatNeedOtherLoweringsToo) {
  const Gpu gpu(emulating({.force_lower = {Feature::int64}}));
  Scene scene(gpu.device());
  std::string source = witness_glsl({}, R"(layout(constant_id = 0) const int shift = 32;
layout(location = 0) in uint own;
uint attribute_value() { return uint((uint64_t(own) << shift | uint64_t(gl_DrawID)) >> shift); })");
  source.insert(source.find('\n'),
                "\n#extension GL_EXT_shader_explicit_arithmetic_types : require");
  expect_right_values(scene, Program(gpu.device(), scene.bindings(), {},
                                     {{compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, source)}}));
}

TEST(Shaders, ThatFillAllButTheLocationsThatTheyNeed) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  const uint32_t count = gpu.presented().properties.limits.maxVertexInputAttributes;
  for (const auto& [reads, needed] :
       {std::pair{Reads{}, 2U}, {{.bases = false}, 1}, {{.index = false}, 1}}) {
    const ProgramSpec spec{.reads = reads, .location = needed, .describes_all_locations = true};
    const auto shader = witness(array_input(needed, std::to_string(count - needed)), reads);
    expect_right_values(scene, Program(gpu.device(), scene.bindings(), spec, shader));
  }
}

TEST(Shaders, WhoseInputsAreSizedBySpecialization) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  const uint32_t count = gpu.presented().properties.limits.maxVertexInputAttributes;
  runtime::Shader shader =
      witness("layout(constant_id = 4) const int size = 1;\n" + array_input(3, "size"));
  shader.specialization[4] = runtime::bytes_of(count - 3);
  const ProgramSpec spec{.location = 3, .describes_all_locations = true};
  expect_right_values(scene, Program(gpu.device(), scene.bindings(), spec, shader));
}

TEST(Shaders, ThatLeaveNoRoomAreRefusedWhereTheDeviceHasNoneToSpare) {
  Gpu gpu(emulating());
  Scene scene(gpu.device());
  const uint32_t count = gpu.presented().properties.limits.maxVertexInputAttributes;
  const auto create = [&] {
    return Program(gpu.device(), scene.bindings(), {.describes_all_locations = true},
                   witness(array_input(0, std::to_string(count))));
  };
  if (count < runtime::Abilities(runtime::Instance()).properties.limits.maxVertexInputAttributes) {
    expect_right_values(scene, create());
  } else {
    EXPECT_THROW(create(), runtime::VulkanError);
    EXPECT_THAT(gpu.take_messages(),
                ElementsAre(AllOf(HasSubstr("shader "), HasSubstr("16 vertex input locations"),
                                  HasSubstr("draw_parameters"))));
  }
}

TEST(Shaders, ThatReadNoneAreLeftAlone) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  const uint32_t count = gpu.presented().properties.limits.maxVertexInputAttributes;
  const ProgramSpec spec{.reads = {false, false}, .describes_all_locations = true};
  const Program program(gpu.device(), scene.bindings(), spec,
                        witness(array_input(0, std::to_string(count)), spec.reads));
  expect_right_values(scene, program);
  EXPECT_FALSE(gpu.rewrote(program.code()));
}

// Each entry point stores a word. They read a block of built-ins, one through a shared function.
constexpr const char* two_entry_points = R"(
               OpCapability Shader
               OpCapability DrawParameters
               OpMemoryModel Logical GLSL450
               OpEntryPoint Vertex %bases "bases" %built_ins %size
               OpEntryPoint Vertex %index "index" %built_ins %size
               OpDecorate %size BuiltIn PointSize
               OpDecorate %BuiltIns Block
               OpMemberDecorate %BuiltIns 0 BuiltIn BaseVertex
               OpMemberDecorate %BuiltIns 1 BuiltIn DrawIndex
               OpMemberDecorate %BuiltIns 2 BuiltIn InstanceIndex
               OpDecorate %Log Block
               OpMemberDecorate %Log 0 Offset 0
               OpDecorate %log DescriptorSet 0
               OpDecorate %log Binding 0
       %void = OpTypeVoid
       %uint = OpTypeInt 32 0
      %float = OpTypeFloat 32
         %u0 = OpConstant %uint 0
         %u1 = OpConstant %uint 1
         %u2 = OpConstant %uint 2
         %f1 = OpConstant %float 1
   %BuiltIns = OpTypeStruct %uint %uint %uint
        %Log = OpTypeStruct %uint
 %BuiltInsIn = OpTypePointer Input %BuiltIns
     %UintIn = OpTypePointer Input %uint
   %FloatOut = OpTypePointer Output %float
  %LogBuffer = OpTypePointer StorageBuffer %Log
 %UintBuffer = OpTypePointer StorageBuffer %uint
  %built_ins = OpVariable %BuiltInsIn Input
       %size = OpVariable %FloatOut Output
        %log = OpVariable %LogBuffer StorageBuffer
       %Main = OpTypeFunction %void
       %Mark = OpTypeFunction %void %uint

       %mark = OpFunction %void None %Mark
      %value = OpFunctionParameter %uint
         %10 = OpLabel
         %11 = OpAccessChain %UintIn %built_ins %u2
   %instance = OpLoad %uint %11
        %sum = OpIAdd %uint %value %instance
        %bit = OpShiftLeftLogical %uint %u1 %sum
         %12 = OpAccessChain %UintBuffer %log %u0
         %13 = OpAtomicOr %uint %12 %u1 %u0 %bit
               OpStore %size %f1
               OpReturn
               OpFunctionEnd

      %bases = OpFunction %void None %Main
         %20 = OpLabel
         %21 = OpAccessChain %UintIn %built_ins %u0
         %22 = OpLoad %uint %21
         %23 = OpFunctionCall %void %mark %22
               OpReturn
               OpFunctionEnd

      %index = OpFunction %void None %Main
         %30 = OpLabel
         %31 = OpAccessChain %UintIn %built_ins %u1
         %32 = OpLoad %uint %31
         %33 = OpFunctionCall %void %mark %32
               OpReturn
               OpFunctionEnd)";

TEST(Shaders, WithTwoEntryPointsThatReadABlock) {
  const Gpu gpu(emulating());
  const runtime::Buffer log(gpu.device(), sizeof(uint32_t));
  const runtime::Bindings bindings(gpu.device(), {{log}});
  const runtime::Buffer arguments(gpu.device(), Words{1, 1, 5, 10, 1, 1, 7, 20});
  const Words code = ir::assemble(two_entry_points, 0x10300);
  const auto bits_set_by = [&](const char* entry_point) {
    const Program program(gpu.device(), bindings, {}, {{.code = code, .entry_point = entry_point}});
    std::ranges::fill(log.bytes(), std::byte{});
    gpu.device().run([&](VkCommandBuffer commands) {
      Scene::render(commands, [&](VkCommandBuffer) {
        program.bind(commands);
        bindings.bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
        vkCmdDrawIndirect(commands, arguments.handle(), 0, 2, sizeof(VkDrawIndirectCommand));
      });
    });
    return log.read().front();
  };
  EXPECT_EQ(bits_set_by("bases"), 1U << (5 + 10) | 1U << (7 + 20));
  EXPECT_EQ(bits_set_by("index"), 1U << (0 + 10) | 1U << (1 + 20));
}

}  // namespace
}  // namespace downshift::test::draw
