// What padded ranges must not take from an application that enables maintenance4 or robustness2.

#include <gmock/gmock.h>

#include <bit>

#include "passes/ir/binary/tools.h"
#include "tests/layer/mock/shaders.h"

namespace downshift::test::mock {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr VkDeviceSize buffer_alignment = 64;

// The sizes that reached the driver last.
VkDeviceSize created_size = 0;
VkDeviceSize written_range = 0;

VkDeviceSize aligned_for_buffer(VkDeviceSize size) {
  return (size + buffer_alignment - 1) / buffer_alignment * buffer_alignment;
}

Commands sized_commands() {
  return {
      COMMAND(vkCreateBuffer,
              [](auto, auto info, auto, auto buffer) {
                static uintptr_t last = 0;
                created_size = info->size;
                *buffer = std::bit_cast<VkBuffer>(++last);
                return VK_SUCCESS;
              }),
      COMMAND(vkGetDeviceBufferMemoryRequirements,
              [](auto, auto info, auto answer) {
                answer->memoryRequirements = {aligned_for_buffer(info->pCreateInfo->size),
                                              buffer_alignment, 1};
              }),
      COMMAND(vkUpdateDescriptorSets, [](auto, auto, auto writes, auto,
                                         auto) { written_range = writes->pBufferInfo->range; }),
  };
}

class PaddingPromises : public testing::Test {
 protected:
  void start(const std::string& emulated, const void* more_features) {
    driver.extensions.emplace_back("VK_EXT_robustness2");
    session.emplace(driver, Settings{{"force_lower", emulated}});
    auto shorts = make<VkPhysicalDevice16BitStorageFeatures>(more_features);
    auto bytes = make<VkPhysicalDevice8BitStorageFeatures>(&shorts);
    shorts.storageBuffer16BitAccess = bytes.storageBuffer8BitAccess = VK_TRUE;
    const VkPhysicalDeviceFeatures robust{.robustBufferAccess = VK_TRUE};
    ASSERT_EQ(session->create_device({.pNext = &bytes, .pEnabledFeatures = &robust}), VK_SUCCESS)
        << session->log();
  }

  static VkBufferCreateInfo storage_of(VkDeviceSize size) {
    return {.size = size, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
  }

  VkDeviceSize bound_for(VkDeviceSize size, VkDeviceSize range = VK_WHOLE_SIZE) {
    const VkBufferCreateInfo info = storage_of(size);
    VkDescriptorBufferInfo descriptor = {.range = range};
    EXPECT_EQ(CALL(*session, vkCreateBuffer, &info, nullptr, &descriptor.buffer), VK_SUCCESS);
    const VkWriteDescriptorSet write = {.descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                        .pBufferInfo = &descriptor};
    CALL(*session, vkUpdateDescriptorSets, 1, &write, 0, nullptr);
    EXPECT_LE(written_range, created_size);
    return written_range;
  }

  bool corrects_lengths() {
    const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
        layout(binding = 0) buffer Data { uint words[]; };
        void main() { words[0] = words.length(); })");
    return driver.modules.at(create_module(*session, code)) != code;
  }

  Driver driver{.has_every_feature_bit = true,
                .more_commands = sized_commands(),
                .id = VK_DRIVER_ID_MESA_LLVMPIPE};
  std::optional<Session> session;
  const VkPhysicalDeviceRobustness2FeaturesEXT robustness2 = {
      plan::structure_type<VkPhysicalDeviceRobustness2FeaturesEXT>, nullptr, VK_TRUE};
};

TEST_F(PaddingPromises, BuffersNeedNoMoreThanTheirAlignedSizeWithMaintenance4) {
  auto maintenance4 = make<VkPhysicalDeviceMaintenance4Features>();
  maintenance4.maintenance4 = VK_TRUE;
  start("storage8", &maintenance4);
  for (VkDeviceSize size = 1; size <= 2 * buffer_alignment; ++size) {
    const VkBufferCreateInfo info = storage_of(size);
    const VkDeviceBufferMemoryRequirements question = {.pCreateInfo = &info};
    auto answer = make<VkMemoryRequirements2>();
    CALL(*session, vkGetDeviceBufferMemoryRequirements, &question, &answer);
    EXPECT_EQ(answer.memoryRequirements.size, aligned_for_buffer(size));
  }
  EXPECT_EQ(bound_for(59), 61U);
  EXPECT_EQ(bound_for(64), 64U);
  EXPECT_EQ(created_size, 64U);
  EXPECT_THAT(session->log(), IsEmpty());

  EXPECT_EQ(bound_for(63), 64U);
  EXPECT_THAT(session->log(), HasSubstr("a buffer range of 63 bytes is bound as 64"));
}

TEST_F(PaddingPromises, Robustness2PromisesWholeWordsAndNoMoreCanBeReached) {
  start("storage8", &robustness2);
  auto granules = make<VkPhysicalDeviceRobustness2PropertiesEXT>();
  auto properties = make<VkPhysicalDeviceProperties2>(&granules);
  CALL_PHYSICAL(*session, vkGetPhysicalDeviceProperties2, &properties);
  EXPECT_EQ(granules.robustStorageBufferAccessSizeAlignment, 4U);
  EXPECT_EQ(granules.robustUniformBufferAccessSizeAlignment, 4U);

  // With 11, the driver's own 16-bit accesses would reach bytes 8 and 9.
  EXPECT_EQ(bound_for(64, 5), 8U);
  EXPECT_FALSE(corrects_lengths());
  EXPECT_THAT(session->log(), HasSubstr("a buffer range of 5 bytes is bound as 8"));
}

TEST_F(PaddingPromises, LengthsStayExactWhereEveryAccessIsAWord) {
  start("storage8,storage16", &robustness2);
  EXPECT_EQ(bound_for(64, 5), 11U);
  EXPECT_TRUE(corrects_lengths());
}

TEST_F(PaddingPromises, OtherDriversCountWholeWordsInALegalLayoutAndSaySo) {
  driver.id = VK_DRIVER_ID_MESA_RADV;
  driver.bounds_granule = 4;
  start("storage8,storage16", nullptr);
  EXPECT_EQ(bound_for(8, 8), 8U);
  EXPECT_THAT(session->log(), IsEmpty());
  EXPECT_EQ(bound_for(5, 5), 8U);
  EXPECT_THAT(session->log(), HasSubstr("a buffer range of 5 bytes is bound as 8"));
  EXPECT_FALSE(corrects_lengths());

  const Words counts_bytes = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      #extension GL_EXT_shader_8bit_storage : require
      layout(binding = 0) buffer Data { uint count; uint8_t bytes[]; };
      void main() { count = bytes.length(); })");
  EXPECT_THAT(ir::disassemble(driver.modules.at(create_module(*session, counts_bytes))),
              testing::AllOf(HasSubstr("OpArrayLength"), Not(HasSubstr("ArrayStride 1\n"))));
}

}  // namespace
}  // namespace downshift::test::mock
