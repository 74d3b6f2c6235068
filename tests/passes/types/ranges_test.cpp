// Ranges whose size is not a multiple of 4, with robust buffer access and without.

#include <gtest/gtest.h>

#include "tests/passes/types/mixes.h"

namespace downshift::test {
namespace {

using runtime::Buffer;
using runtime::Kernel;
using Bytes = std::vector<uint8_t>;

GpuOptions robust(FeatureSet forced = type_features) {
  return {.force_lower = forced, .robustness = runtime::Robustness::on};
}

void check_odd_ranges(const Gpu& gpu) {
  const Words code = compile_with_types(R"(
    layout(binding = 0) buffer Bytes { uint8_t head; uint8_t bytes[]; };
    layout(binding = 0, scalar) readonly buffer Triples { uint16_t first; u16vec3 triples[]; };
    layout(binding = 0) readonly buffer Longs { uint64_t longs[]; };
    layout(binding = 0) readonly buffer Words { uint words[]; };
    layout(binding = 1) buffer Out { uint lengths[4]; };
    void main() {
      lengths = uint[](bytes.length(), triples.length(), longs.length(), words.length());
      bytes[bytes.length() - 1] += uint8_t(100);
    })");
  // Some are the whole of their buffer, some end in its last word, and some well before.
  for (const auto& [range, size] :
       {std::pair{7U, 7U}, {13, 13}, {14, 16}, {15, 16}, {16, 16}, {9, 64}}) {
    const Buffer bytes(gpu.device(), counting(size));
    const Buffer lengths(gpu.device(), 16);
    runtime::Resources resources{.buffers = {bytes, lengths}};
    resources.buffers[0].range.range = range == size ? VK_WHOLE_SIZE : range;
    Kernel(gpu.device(), {code}, resources).dispatch();

    Bytes expected = counting(size);
    expected[range - 1] += 100;
    EXPECT_EQ(lengths.read(), (Words{range - 1, (range - 2) / 6, range / 8, range / 4})) << range;
    EXPECT_EQ(bytes.read<uint8_t>(), expected) << range;
  }
}

class Ranges : public testing::TestWithParam<Mix> {};

TEST_P(Ranges, EndAtAnyByte) {
  check_odd_ranges(Gpu(GetParam().options()));
  check_odd_ranges(Gpu(robust(GetParam().forced)));
}

INSTANTIATE_TEST_SUITE_P(, Ranges, testing::ValuesIn(mixes({{Feature::storage16}})),
                         testing::PrintToStringParamName());

TEST(PaddedRanges, LookAsBoundToShadersWithoutNarrowTypes) {
  const Gpu gpu(robust());
  const Words code = compile_with_types(R"(
    layout(constant_id = 0) const uint skipped = 1;
    layout(binding = 0) readonly buffer Words { uint head[skipped]; uint words[]; };
    layout(binding = 1) buffer Out { uint lengths[2]; };
    layout(binding = 2) uniform usamplerBuffer texels;
    void main() { lengths = uint[](words.length(), textureSize(texels)); })");
  const Buffer bytes(gpu.device(), 13);
  const Buffer lengths(gpu.device(), 8);
  Kernel(gpu.device(), {code},
         {.buffers = {bytes, lengths, {bytes, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}}})
      .dispatch();
  EXPECT_EQ(lengths.read(), (Words{2, 3}));

  const Words without_lengths = compile_with_types("void main() {}");
  gpu.compute({without_lengths}, {}, 1);
  EXPECT_FALSE(gpu.rewrote(without_lengths));
}

TEST(PaddedRanges, AreNotFilled) {
  const Gpu gpu(robust());
  const Buffer bytes(gpu.device(), counting(7));
  gpu.device().run([&](VkCommandBuffer commands) {
    vkCmdFillBuffer(commands, bytes.handle(), 0, VK_WHOLE_SIZE, 0);
  });
  EXPECT_EQ(bytes.read<uint8_t>(), (Bytes{0, 0, 0, 0, 5, 6, 7}));
}

TEST(PaddedRanges, ComeThroughTemplatesToo) {
  const Gpu gpu(robust());
  VkDevice device = gpu.device().handle();
  const Words code = compile_with_types(R"(
    layout(binding = 0) buffer Bytes { uint8_t bytes[]; };
    layout(binding = 1) uniform Last { uint first; uint8_t last; };
    void main() { bytes[bytes.length() - 1] = last; })");
  const Buffer unused(gpu.device(), 16);
  const Buffer bytes(gpu.device(), counting(6));
  const Buffer uniform(gpu.device(), counting(5, 10));
  const runtime::Resources resources{
      .buffers = {unused, {unused, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER}}};
  const runtime::Bindings bindings(gpu.device(), resources);

  // In another order than the bindings, with a gap.
  const std::array<VkDescriptorBufferInfo, 3> data = {
      {{uniform.handle(), 0, 5}, {}, {bytes.handle(), 0, VK_WHOLE_SIZE}}};
  const std::array<VkDescriptorUpdateTemplateEntry, 2> entries = {
      {{0, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * sizeof data[0]},
       {1, 0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 0}}};
  const VkDescriptorUpdateTemplateCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      .descriptorUpdateEntryCount = entries.size(),
      .pDescriptorUpdateEntries = entries.data(),
      .descriptorSetLayout = bindings.set_layout()};
  const auto update = runtime::create(device, info, vkCreateDescriptorUpdateTemplate,
                                      vkDestroyDescriptorUpdateTemplate, "create a template");
  vkUpdateDescriptorSetWithTemplate(device, bindings.set(), update.get(), data.data());

  const Kernel kernel(gpu.device(), {code}, resources);
  gpu.device().run([&](VkCommandBuffer commands) {
    kernel.bind(commands);
    bindings.bind(commands, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatch(commands, 1, 1, 1);
  });
  EXPECT_EQ(bytes.read<uint8_t>(), (Bytes{1, 2, 3, 4, 5, 14}));
}

}  // namespace
}  // namespace downshift::test
