#include "tests/passes/quirks/kernels.h"
#include "tests/support/optimize.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

Words descriptor_kernel(const std::string& read, const std::string& declarations,
                        runtime::SpirvVersion version = runtime::SpirvVersion::v1_5) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT,
                               substitute(R"(#version 460
      #extension GL_EXT_nonuniform_qualifier : require
      ${declarations}
      layout(binding = 1) buffer Out { uint right; uint zero; };
      layout(local_size_x = 32) in;
      void main() {
        const uint i = gl_LocalInvocationIndex & 3;
        uint found = 1;
        ${read}
        atomicAdd(right, found == 64 * i ? 1 : 0);
      })",
                                          {{"read", read}, {"declarations", declarations}}),
                               version);
}

constexpr const char* buffer_array = "layout(binding = 0) readonly buffer In { uint v; } b[4];";
constexpr const char* texel_array = R"(
    layout(binding = 0) uniform usamplerBuffer t[4];
    uint first_of(usamplerBuffer texels) { return texelFetch(texels, 0).x; })";

// How many of the 32 invocations read their own descriptor. Buffer i holds 64 * i.
uint32_t count_right(const Gpu& gpu, const Words& code,
                     VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER) {
  std::vector<runtime::Buffer> buffers;
  runtime::Resources resources;
  for (uint32_t i = 0; i < 4; ++i) {
    resources.buffers.emplace_back(buffers.emplace_back(gpu.device(), Words{64 * i}), type);
    resources.buffers.back().extends_array = i > 0;
  }
  const runtime::Buffer out(gpu.device(), Words(2));
  resources.buffers.emplace_back(out);
  runtime::Kernel(gpu.device(), {code}, resources).dispatch();
  return out.read().front();
}

TEST(ScalarDescriptors, GiveLanesTheirFirstNeighboursBuffer) {
  const Words code = descriptor_kernel("found = b[i].v;", buffer_array);
  EXPECT_EQ(count_right(Gpu(with_quirks("scalar_descriptors")), code), 8);
  EXPECT_EQ(count_right(Gpu(with_quirks("all", {.subgroup_size = 32})), code), 8);
  EXPECT_EQ(count_right(Gpu(with_quirks("scalar_descriptors", {.subgroup_size = 2})), code), 16);
  EXPECT_EQ(
      count_right(Gpu(with_quirks("scalar_descriptors", {.force_lower = subgroup_features})),
                  descriptor_kernel("found = b[i].v;", buffer_array, runtime::SpirvVersion::v1_0)),
      8);
}

TEST(ScalarDescriptors, WorkForAVulkan10Program) {
  EXPECT_EQ(count_right(Gpu(with_quirks("scalar_descriptors", {.api_version = VK_API_VERSION_1_0})),
                        runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT,
                                              std::string("#version 460\n") + buffer_array + R"(
      layout(binding = 1) buffer Out { uint right; };
      layout(local_size_x = 32) in;
      void main() {
        const uint i = gl_LocalInvocationIndex & 3;
        atomicAdd(right, b[i].v == 64 * i ? 1 : 0);
      })",
                                              runtime::SpirvVersion::v1_0)),
            8);
}

TEST(ScalarDescriptors, ReachImagesAlsoThroughACall) {
  const Gpu gpu(with_quirks("scalar_descriptors"));
  for (const char* read : {"found = texelFetch(t[i], 0).x;", "found = first_of(t[i]);"}) {
    EXPECT_EQ(count_right(gpu, descriptor_kernel(read, texel_array),
                          VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER),
              8)
        << read;
  }
}

TEST(ScalarDescriptors, YieldToNonUniformAndLeaveUniformIndicesUntouched) {
  const Gpu gpu(with_quirks("scalar_descriptors"));
  for (const char* read : {"found = b[nonuniformEXT(i)].v;", "found = b[1].v * i;",
                           "found = b[gl_WorkGroupID.x + 1].v * i;"}) {
    const Words code = descriptor_kernel(read, buffer_array);
    EXPECT_EQ(count_right(gpu, code), 32) << read;
    EXPECT_FALSE(gpu.rewrote(code)) << read;
  }
}

TEST(ScalarDescriptors, LookOnlyAtTheLanesThatAreActiveAtTheAccess) {
  const Words code = descriptor_kernel(
      "for (uint turn = zero; turn < 4; ++turn) if (i == turn) found = b[i].v;", buffer_array);
  const Gpu gpu(with_quirks("scalar_descriptors"));
  EXPECT_EQ(count_right(gpu, code), 32);
  EXPECT_EQ(count_right(gpu, optimized(code)), 32);
}

}  // namespace
}  // namespace downshift::test
