// The passes over the other built-ins, and the builder's helpers for them.

#include <gmock/gmock.h>

#include "passes/ir/binary/binary.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/lower.h"
#include "samples/runtime/graphics.h"
#include "tests/support/features.h"
#include "tests/support/gpu.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using runtime::compile_glsl;
using runtime::Pixel;
using runtime::SpirvVersion;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Words compile_compute(const std::string& source, SpirvVersion version = SpirvVersion::v1_5) {
  return compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source, version);
}

// Why the passes leave `code` alone.
std::vector<std::string> reasons_to_keep(const Words& code, const passes::Options& options) {
  return std::get<passes::Unchanged>(passes::lower(code, options)).notes;
}

TEST(ConstantSize, FollowsEachPipelineAndKeepsOtherConstants) {
  const Gpu gpu({.passes = {OptIn::workgroup_size_constant}});
  const Words code = compile_compute(R"(#version 460
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const uint scale = 1;
    layout(binding = 1) buffer Out { uint results[]; };
    shared uint mirror[gl_WorkGroupSize.x];
    void main() {
      mirror[gl_WorkGroupSize.x - 1 - gl_LocalInvocationIndex] = gl_LocalInvocationIndex * scale;
      barrier();
      results[gl_LocalInvocationIndex] = mirror[gl_LocalInvocationIndex] + 1;
    })");
  using runtime::bytes_of;
  EXPECT_EQ(gpu.compute({code}, {}, 4), (Words{1, 0, 0, 0}));
  EXPECT_EQ(gpu.compute({code, {{0, bytes_of(3)}}}, {}, 4), (Words{3, 2, 1, 0}));
  EXPECT_EQ(gpu.compute({code, {{0, bytes_of(4)}, {1, bytes_of(10)}}}, {}, 4),
            (Words{31, 21, 11, 1}));
  EXPECT_EQ(gpu.lowered(code).size(), 3);
}

Words derivatives_in(const std::string& group) {
  return compile_compute(substitute(R"(#version 460
    #extension GL_KHR_compute_shader_derivatives : require
    layout(local_size_x = 6, local_size_y = 4, derivative_group_${group}KHR) in;
    layout(binding = 1) buffer Out { uvec2 slopes[]; };
    void main() {
      float product = (gl_LocalInvocationID.x + 1) * (gl_LocalInvocationID.y + 1);
      slopes[gl_LocalInvocationIndex] = uvec2(dFdxFine(product), dFdyFine(product));
    })",
                                    {{"group", group}}));
}

class Derivatives : public testing::TestWithParam<OptInSet> {};

TEST_P(Derivatives, OfAQuadsGroupSurviveInALinearOne) {
  const Gpu gpu({.passes = GetParam()});
  const Words code = derivatives_in("quads");
  Words slopes;
  for (uint32_t index = 0; index < 24; ++index) {
    slopes.insert(slopes.end(), {index / 6 + 1, index % 6 + 1});
  }
  EXPECT_EQ(gpu.compute({code}, {}, slopes.size()), slopes);
  EXPECT_THAT(gpu.lowered_assembly(code),
              AllOf(HasSubstr("DerivativeGroupLinear"), Not(HasSubstr("DerivativeGroupQuads"))));
}

// The validation layer beneath would refuse a linear group that the device has not enabled.
TEST_P(Derivatives, NeedOnlyTheQuadsFeatureOfTheApplication) {
  const Gpu gpu({.passes = GetParam()});
  const VkPhysicalDeviceComputeShaderDerivativesFeaturesKHR quads_only{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR,
      .computeDerivativeGroupQuads = VK_TRUE};
  const char* extension = VK_KHR_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &quads_only,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = 1,
                                .ppEnabledExtensionNames = &extension};
  VkDevice device = VK_NULL_HANDLE;
  ASSERT_EQ(vkCreateDevice(gpu.presented().physical_device, &info, nullptr, &device), VK_SUCCESS);

  const Words code = derivatives_in("quads");
  const VkShaderModuleCreateInfo module{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size() * sizeof(uint32_t),
                                        .pCode = code.data()};
  runtime::create(device, module, vkCreateShaderModule, vkDestroyShaderModule, "create a module");
  vkDestroyDevice(device, nullptr);
  EXPECT_TRUE(gpu.rewrote(code));
}

INSTANTIATE_TEST_SUITE_P(
    , Derivatives,
    testing::ValuesIn(driver_abilities().compute_derivatives.computeDerivativeGroupQuads == VK_TRUE
                          ? std::vector<OptInSet>{{OptIn::quad_local_ids},
                                                  {OptIn::quad_local_ids,
                                                   OptIn::local_index_from_id}}
                          : std::vector<OptInSet>()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Derivatives);

TEST(QuadIds, SayWhyTheyLeaveAShaderAlone) {
  passes::Options options{.opt_in = {OptIn::quad_local_ids}};
  EXPECT_THAT(reasons_to_keep(derivatives_in("linear"), options),
              ElementsAre(HasSubstr("linear derivative group depends")));
  EXPECT_THAT(reasons_to_keep(compile_compute(R"(#version 460
                                layout(local_size_x = 3, local_size_y = 2) in;
                                void main() {})"),
                              options),
              ElementsAre("quad_local_ids: entry point \"main\" keeps its ids: its workgroup's "
                          "width is odd"));
  options.target.has_linear_derivatives = false;
  EXPECT_THAT(reasons_to_keep(derivatives_in("quads"), options),
              ElementsAre(HasSubstr("the driver has no linear derivative groups")));
}

TEST(DeviceIndex, BecomesZeroOnlyWithOneGpu) {
  const Gpu gpu({.passes = {OptIn::device_index_zero}});
  const Words code = compile_compute(R"(#version 460
    #extension GL_EXT_device_group : require
    layout(binding = 1) buffer Out { int result; };
    void main() { result = gl_DeviceIndex + 7; })",
                                     SpirvVersion::v1_0);
  EXPECT_EQ(gpu.compute({code}, {}, 1), Words{7});
  EXPECT_THAT(gpu.lowered_assembly(code),
              AllOf(Not(HasSubstr("DeviceIndex")), Not(HasSubstr("DeviceGroup"))));
  EXPECT_THAT(
      reasons_to_keep(code, {.target = {.gpu_count = 2}, .opt_in = {OptIn::device_index_zero}}),
      ElementsAre(HasSubstr("has 2 GPUs")));
}

enum class Demotion { none, every_fifth_pixel };

// Draws a triangle whose edges cut through quads. Each pixel tells which of its two neighbours in
// the quad were helpers, and the picture itself shows which of them should have been.
void check_helpers(Demotion demotion, const std::string& question, SpirvVersion version) {
  constexpr uint32_t side = 16;
  const std::string demote =
      "if ((int(gl_FragCoord.x) + 16 * int(gl_FragCoord.y)) % 5 == 0) demote;";
  const Gpu gpu({.passes = {OptIn::helper_from_sample_mask}});
  const Words vertex = compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, R"(#version 460
    const vec2 corners[] = {{-0.9, -0.8}, {0.95, -0.3}, {-0.2, 0.9}};
    void main() { gl_Position = vec4(corners[gl_VertexIndex], 0, 1); })");
  const Words fragment = compile_glsl(
      VK_SHADER_STAGE_FRAGMENT_BIT,
      substitute(R"(#version 460
    #extension GL_EXT_demote_to_helper_invocation : require
    layout(location = 0) out uvec4 color;
    bool is_helper() { return ${question}; }
    void main() {
      ${demotion}
      float helper = float(is_helper());
      color = uvec4(1, helper, abs(dFdxFine(helper)), abs(dFdyFine(helper)));
    })",
                 {{"demotion", demotion == Demotion::none ? "" : demote}, {"question", question}}),
      version);
  const runtime::Canvas canvas(gpu.device(), {side, side});
  const runtime::GraphicsPipeline pipeline(gpu.device(), canvas, {{vertex}, {fragment}});
  const std::vector<Pixel> pixels = canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 3, 1, 0, 0);
  });

  // Vulkan only calls an empty mask "very likely" in a helper, and lavapipe fills it.
  const bool mask_shows_coverage = current_driver().family != DriverFamily::lavapipe;
  const auto is_drawn = [&](uint32_t at) { return pixels[at][0] == 1; };
  const auto is_helper = [&](uint32_t at) -> uint32_t {
    const bool is_demoted = demotion != Demotion::none && at % 5 == 0;
    return is_demoted || (mask_shows_coverage && !is_drawn(at)) ? 1 : 0;
  };
  uint32_t drawn = 0;
  for (uint32_t at = 0; at < pixels.size(); ++at) {
    if (is_drawn(at)) {
      EXPECT_EQ(pixels[at], (Pixel{1, 0, is_helper(at ^ 1), is_helper(at ^ side)})) << at;
      ++drawn;
    }
  }
  EXPECT_GT(drawn, 50);
  EXPECT_THAT(gpu.lowered_assembly(fragment),
              AllOf(HasSubstr("BuiltIn SampleMask"), Not(HasSubstr("BuiltIn HelperInvocation")),
                    Not(HasSubstr("OpIsHelper")), Not(HasSubstr("SampleId")),
                    Not(HasSubstr("SampleRateShading"))));
}

TEST(HelpersWhileDrawing, AreThoseWithoutCoverage) {
  check_helpers(Demotion::none, "gl_HelperInvocation", SpirvVersion::v1_0);
  check_helpers(Demotion::none, "helperInvocationEXT() && gl_SampleMaskIn[0] == 0",
                SpirvVersion::v1_5);
}

TEST(HelpersWhileDrawing, IncludeTheDemoted) {
  check_helpers(Demotion::every_fifth_pixel, "helperInvocationEXT()", SpirvVersion::v1_3);
  check_helpers(Demotion::every_fifth_pixel, "gl_HelperInvocation", SpirvVersion::v1_6);
}

using Helper = std::function<ir::Value(ir::Builder&)>;

// Makes the shader's reads of some built-ins give what the builder's helpers emit.
Words with_helpers(const Words& code, const std::map<spv::BuiltIn, Helper>& helpers) {
  const auto module = ir::read(code);
  for (const auto& [built_in, helper] : helpers) {
    replace_built_in(*module, built_in, helper);
  }
  return ir::write(*module);
}

TEST(BuilderHelpers, NumberTheInvocationsOfADispatch) {
  const Words code = with_helpers(compile_compute(R"(#version 460
    layout(local_size_x = 3, local_size_y = 2) in;
    layout(binding = 1) buffer Out { uvec4 results[]; };
    void main() {
      uvec3 id = gl_GlobalInvocationID;
      results[gl_LocalInvocationIndex] = uvec4(gl_LocalInvocationID, id.x + 6 * id.y + 24 * id.z);
    })"),
                                  {{spv::BuiltIn::LocalInvocationIndex, ir::global_index},
                                   {spv::BuiltIn::LocalInvocationId, ir::global_size}});
  Words expected;
  for (uint32_t index = 0; index < 6 * 4 * 3; ++index) {
    expected.insert(expected.end(), {6, 4, 3, index});
  }
  EXPECT_EQ(Gpu().compute({code}, {}, expected.size(), {2, 2, 3}), expected);
}

TEST(BuilderHelpersWhileDrawing, CountVerticesAndInstancesFromZero) {
  const Words vertex = with_helpers(compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, R"(#version 460
    layout(location = 0) flat out uvec4 numbers;
    void main() {
      numbers = uvec4(gl_VertexIndex, gl_InstanceIndex, 0, 1);
      gl_Position = vec4(vec2(numbers.xy) - 0.5, 0, 1);
      gl_PointSize = 1;
    })",
                                                 SpirvVersion::v1_0),
                                    {{spv::BuiltIn::VertexIndex, ir::zero_based_vertex},
                                     {spv::BuiltIn::InstanceIndex, ir::zero_based_instance}});
  const Words fragment = compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, R"(#version 460
    layout(location = 0) flat in uvec4 numbers;
    layout(location = 0) out uvec4 color;
    void main() { color = numbers; })");
  const Gpu gpu;
  const runtime::Canvas canvas(gpu.device(), {2, 2});
  const runtime::GraphicsPipeline pipeline(
      gpu.device(), canvas, {{vertex}, {fragment}, VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
  EXPECT_THAT(
      canvas.render([&](VkCommandBuffer commands) {
        pipeline.bind(commands);
        vkCmdDraw(commands, 2, 2, 30, 500);
      }),
      ElementsAre(Pixel{0, 0, 0, 1}, Pixel{1, 0, 0, 1}, Pixel{0, 1, 0, 1}, Pixel{1, 1, 0, 1}));
}

}  // namespace
}  // namespace downshift::test
