// The routes around vkCreateShaderModule that lavapipe offers, executed. It has no module
// identifiers or pipeline binaries, so only the mock driver meets those.

#include <gmock/gmock.h>

#include <bit>

#include "samples/runtime/graphics.h"
#include "tests/layer/faulty_shaders.h"
#include "tests/support/gpu.h"

namespace downshift::test {
namespace {

using runtime::Bytes;
using runtime::Owned;
using testing::Each;
using testing::SizeIs;

// The sum is lowered in the module, unless the size is too, which must wait for the stage.
GpuOptions lowering(bool waits_for_stage) {
  return {.force_lower = {Feature::subgroup_clustered},
          .passes = waits_for_stage ? OptInSet{OptIn::subgroup_size_constant} : OptInSet{}};
}

Words compile(VkShaderStageFlagBits stage, const std::string& body) {
  return runtime::compile_glsl(stage, R"(#version 450
      #extension GL_KHR_shader_subgroup_clustered : require
      )" + body);
}

Words compute_shader() {
  return compile(VK_SHADER_STAGE_COMPUTE_BIT, R"(
      layout(local_size_x = 4) in;
      layout(binding = 1) buffer Out { uint outputs[]; };
      void main() {
        uint i = gl_LocalInvocationIndex;
        outputs[i] = subgroupClusteredAdd(i, 2) + 1000 * gl_SubgroupSize;
      })");
}

Words pair_sums() {
  return {8001, 8001, 8005, 8005};
}

#define CALL(gpu, name, ...) \
  reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr((gpu).device().handle(), #name))(__VA_ARGS__)

// A compute shader's resources, for running it as a shader object.
class Job {
 public:
  explicit Job(const Gpu& gpu)
      : gpu_(gpu), output_(gpu.device(), Words(4)), bindings_(gpu.device(), {{output_, output_}}) {}

  Words run(VkShaderEXT shader) const {
    gpu_.device().run([&](VkCommandBuffer commands) {
      const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
      CALL(gpu_, vkCmdBindShadersEXT, commands, 1, &stage, &shader);
      bindings_.bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
      vkCmdDispatch(commands, 1, 1, 1);
    });
    return output_.read();
  }

  // Null if the code is a binary that does not fit.
  Owned<VkShaderEXT> create_shader(VkShaderCodeTypeEXT type,
                                   std::span<const std::byte> code) const {
    VkDescriptorSetLayout set_layout = bindings_.set_layout();
    const VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                     .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                     .codeType = type,
                                     .codeSize = code.size(),
                                     .pCode = code.data(),
                                     .pName = "main",
                                     .setLayoutCount = 1,
                                     .pSetLayouts = &set_layout};
    VkDevice device = gpu_.device().handle();
    VkShaderEXT shader = VK_NULL_HANDLE;
    const VkResult result = CALL(gpu_, vkCreateShadersEXT, device, 1, &info, nullptr, &shader);
    EXPECT_EQ(result, shader ? VK_SUCCESS : VK_INCOMPATIBLE_SHADER_BINARY_EXT);
    return {shader, [this, device](VkShaderEXT owned) {
              CALL(gpu_, vkDestroyShaderEXT, device, owned, nullptr);
            }};
  }

 private:
  const Gpu& gpu_;
  runtime::Buffer output_;
  runtime::Bindings bindings_;
};

Bytes binary_of(const Gpu& gpu, VkShaderEXT shader) {
  VkDevice device = gpu.device().handle();
  size_t size = 0;
  EXPECT_EQ(CALL(gpu, vkGetShaderBinaryDataEXT, device, shader, &size, nullptr), VK_SUCCESS);
  Bytes binary(size);
  EXPECT_EQ(CALL(gpu, vkGetShaderBinaryDataEXT, device, shader, &size, binary.data()), VK_SUCCESS);
  return binary;
}

class Routes : public testing::TestWithParam<bool> {
 protected:
  const Gpu gpu{lowering(GetParam())};
  const Words code = compute_shader();
};

TEST_P(Routes, ChainedCode) {
  EXPECT_EQ(gpu.compute({.code = code, .is_chained = true}, {}, 4), pair_sums());
  EXPECT_TRUE(gpu.rewrote(code));
}

TEST_P(Routes, PipelineLibraries) {
  const Words vertex = compile(VK_SHADER_STAGE_VERTEX_BIT, R"(
      void main() { gl_Position = vec4(4 * (gl_VertexIndex & ivec2(1, 2)) - 1, 0, 1); })");
  const Words fragment = compile(VK_SHADER_STAGE_FRAGMENT_BIT, R"(
      layout(location = 0) out uvec4 color;
      void main() { color = uvec4(subgroupClusteredMax(14u, 2) + 1000 * gl_SubgroupSize); })");
  const runtime::Canvas canvas(gpu.device(), {4, 4});
  for (const bool is_chained : {false, true}) {
    const runtime::GraphicsPipeline pipeline(
        gpu.device(), canvas,
        {.vertex = {vertex},
         .fragment = {.code = fragment, .is_chained = is_chained},
         .from_libraries = true});
    EXPECT_THAT(canvas.render([&](VkCommandBuffer commands) {
      pipeline.bind(commands);
      vkCmdDraw(commands, 3, 1, 0, 0);
    }),
                Each(Each(8014u)));
  }
  EXPECT_THAT(gpu.lowered(fragment), SizeIs(1));
}

TEST_P(Routes, ShaderObjectsAndTheirBinaries) {
  const Job job(gpu);
  const auto shader =
      job.create_shader(VK_SHADER_CODE_TYPE_SPIRV_EXT, std::as_bytes(std::span(code)));
  EXPECT_EQ(job.run(shader.get()), pair_sums());
  EXPECT_TRUE(gpu.rewrote(code));

  const Bytes binary = binary_of(gpu, shader.get());
  const Gpu same(lowering(GetParam()));
  const Job again(same);
  const auto restored = again.create_shader(VK_SHADER_CODE_TYPE_BINARY_EXT, binary);
  ASSERT_TRUE(restored);
  EXPECT_EQ(again.run(restored.get()), pair_sums());

  for (const GpuOptions& other_plan : {lowering(!GetParam()), GpuOptions{}}) {
    Gpu other(other_plan);
    EXPECT_FALSE(Job(other).create_shader(VK_SHADER_CODE_TYPE_BINARY_EXT, binary));
    // Where nothing is lowered, it is lavapipe that refuses, and it says so.
    EXPECT_THAT(other.take_messages(), Each("VK_INCOMPATIBLE_SHADER_BINARY_EXT"));
  }
}

TEST(Findings, ComeFromPipelineLibraries) {
  Gpu gpu(checking_bounds());
  const runtime::Canvas canvas(gpu.device(), {2, 2});
  runtime::GraphicsState state = faulty_graphics();
  state.from_libraries = true;
  const runtime::GraphicsPipeline pipeline(gpu.device(), canvas, state);
  canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 3, 1, 0, 0);
  });
  EXPECT_THAT(gpu.take_messages(),
              testing::UnorderedElementsAre(is_faulty_vertex(), is_faulty_pixel()));
}

Words always_faulty_shader() {
  return compile(VK_SHADER_STAGE_COMPUTE_BIT, R"(
      layout(binding = 1) buffer Out { uint outputs[]; };
      void main() {
        uint table[2] = uint[](1, 2);
        outputs[0] = table[outputs[1] + 5];
      })");
}

TEST(Findings, ComeFromAShaderObjectsBinary) {
  Gpu gpu(checking_bounds());
  const Job job(gpu);
  const Words code = always_faulty_shader();
  const Bytes binary = binary_of(
      gpu, job.create_shader(VK_SHADER_CODE_TYPE_SPIRV_EXT, std::as_bytes(std::span(code))).get());
  job.run(job.create_shader(VK_SHADER_CODE_TYPE_BINARY_EXT, binary).get());
  EXPECT_THAT(gpu.take_messages(), testing::ElementsAre(is_wild_index(5)));

  // It holds an address in the first device's memory.
  const Gpu other(checking_bounds());
  EXPECT_FALSE(Job(other).create_shader(VK_SHADER_CODE_TYPE_BINARY_EXT, binary));
}

TEST(Findings, ComeFromAShaderObjectThatIsSelectedByName) {
  GpuOptions options = checking_bounds();
  options.settings["only_shaders"] = "Tone map";
  Gpu gpu(options);
  const Job job(gpu);
  const Words code = always_faulty_shader();
  const auto shader =
      job.create_shader(VK_SHADER_CODE_TYPE_SPIRV_EXT, std::as_bytes(std::span(code)));
  const VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                              nullptr, VK_OBJECT_TYPE_SHADER_EXT,
                                              std::bit_cast<uint64_t>(shader.get()), "Tone map"};
  ASSERT_EQ(CALL(gpu, vkSetDebugUtilsObjectNameEXT, gpu.device().handle(), &name), VK_SUCCESS);
  job.run(shader.get());
  EXPECT_THAT(gpu.take_messages(), testing::ElementsAre(testing::AllOf(
                                       is_wild_index(5), testing::HasSubstr("'Tone map'"))));
}

INSTANTIATE_TEST_SUITE_P(Lavapipe, Routes, testing::Bool(), [](const auto& waits_for_stage) {
  return waits_for_stage.param ? "PerStage" : "PerModule";
});

}  // namespace
}  // namespace downshift::test
