// Padded ranges on each route that a descriptor can take, other than into a descriptor set.

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "tests/layer/mock/session.h"

namespace downshift::test::mock {
namespace {

using Ranges = std::vector<VkDeviceSize>;

constexpr VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
constexpr VkDescriptorType texels = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER;
constexpr VkDeviceAddress address = 0x1000;
constexpr VkDeviceSize no_buffer = 0;

// What has reached the commands that these tests add to the mock driver.
struct Written {
  std::vector<VkDescriptorUpdateTemplateEntry> entries;  // Of the one template.
  Ranges ranges;
};

Written written;

void note_writes(uint32_t count, const VkWriteDescriptorSet* writes) {
  for (const VkWriteDescriptorSet& write : std::span(writes, count)) {
    for (const auto& info : std::span(write.pBufferInfo, write.descriptorCount)) {
      written.ranges.push_back(info.range);
    }
  }
}

void note_template_data(const void* data) {
  for (const VkDescriptorUpdateTemplateEntry& entry : written.entries) {
    for (size_t i = 0; i < entry.descriptorCount; ++i) {
      VkDescriptorBufferInfo info{};
      std::memcpy(&info, static_cast<const std::byte*>(data) + entry.offset + i * entry.stride,
                  sizeof info);
      written.ranges.push_back(info.range);
    }
  }
}

Commands descriptor_commands() {
  constexpr auto push = [](auto, auto, auto, auto, auto count, auto writes) {
    note_writes(count, writes);
  };
  constexpr auto push2 = [](auto, auto info) {
    note_writes(info->descriptorWriteCount, info->pDescriptorWrites);
  };
  constexpr auto push_data = [](auto, auto, auto, auto, auto data) { note_template_data(data); };
  constexpr auto push_data2 = [](auto, auto info) { note_template_data(info->pData); };
  return {
      COMMAND(vkCmdPushDescriptorSet, push),
      COMMAND(vkCmdPushDescriptorSetKHR, push),
      COMMAND(vkCmdPushDescriptorSet2, push2),
      COMMAND(vkCmdPushDescriptorSet2KHR, push2),
      COMMAND(vkCmdPushDescriptorSetWithTemplate, push_data),
      COMMAND(vkCmdPushDescriptorSetWithTemplateKHR, push_data),
      COMMAND(vkCmdPushDescriptorSetWithTemplate2, push_data2),
      COMMAND(vkCmdPushDescriptorSetWithTemplate2KHR, push_data2),
      COMMAND(vkCreateBuffer,
              [](auto, auto, auto, auto buffer) {
                *buffer = std::bit_cast<VkBuffer>(uintptr_t{1});
                return VK_SUCCESS;
              }),
      COMMAND(vkCreateDescriptorUpdateTemplate,
              [](auto, auto info, auto, auto made) {
                const std::span given(info->pDescriptorUpdateEntries,
                                      info->descriptorUpdateEntryCount);
                written.entries.assign(given.begin(), given.end());
                *made = std::bit_cast<VkDescriptorUpdateTemplate>(uintptr_t{2});
                return VK_SUCCESS;
              }),
      COMMAND(vkGetDescriptorEXT,
              [](auto, auto info, auto, auto) {
                const VkDescriptorAddressInfoEXT* buffer = info->data.pStorageBuffer;
                written.ranges.push_back(buffer ? buffer->range : no_buffer);
              }),
#ifdef VK_EXT_descriptor_heap
      COMMAND(vkWriteResourceDescriptorsEXT,
              [](auto, auto count, auto resources, auto) {
                for (const VkResourceDescriptorInfoEXT& resource : std::span(resources, count)) {
                  const VkDeviceAddressRangeEXT* buffer =
                      resource.type == texels ? &resource.data.pTexelBuffer->addressRange
                                              : resource.data.pAddressRange;
                  written.ranges.push_back(buffer ? buffer->size : no_buffer);
                }
                return VK_SUCCESS;
              }),
#endif
  };
}

class PaddedRanges : public testing::Test {
 protected:
  void SetUp() override {
    written = {};
    auto bytes = make<VkPhysicalDevice8BitStorageFeatures>();
    bytes.storageBuffer8BitAccess = VK_TRUE;
    const VkPhysicalDeviceFeatures robust{.robustBufferAccess = VK_TRUE};
    ASSERT_EQ(session.create_device({.pNext = &bytes, .pEnabledFeatures = &robust}), VK_SUCCESS)
        << session.log();
  }

  // Three for storage and then one uniform, all in a buffer of 23 bytes.
  std::array<VkDescriptorBufferInfo, 4> buffer_infos() {
    const VkBufferCreateInfo info{
        .size = 23,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VkBuffer buffer = VK_NULL_HANDLE;
    EXPECT_EQ(CALL(session, vkCreateBuffer, &info, nullptr, &buffer), VK_SUCCESS);
    return {{{buffer, 0, 5},
             {buffer, 16, VK_WHOLE_SIZE},
             {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE},
             {buffer, 0, 5}}};
  }

  static Ranges take_ranges() { return std::exchange(written.ranges, {}); }

  const Ranges padded_infos = {11, 9, VK_WHOLE_SIZE, 8};
  Driver driver{.api_version = VK_API_VERSION_1_4,
                .has_every_feature_bit = true,
                .more_commands = descriptor_commands(),
                .id = VK_DRIVER_ID_MESA_LLVMPIPE};
  Session session{driver, {{"force_lower", "storage8"}}, VK_API_VERSION_1_4};
};

TEST_F(PaddedRanges, ArePushed) {
  const auto infos = buffer_infos();
  const std::array<VkWriteDescriptorSet, 2> writes = {
      {{.descriptorCount = 3, .descriptorType = storage, .pBufferInfo = infos.data()},
       {.descriptorCount = 1, .descriptorType = uniform, .pBufferInfo = &infos.back()}}};
  const VkPushDescriptorSetInfo info{.descriptorWriteCount = 2, .pDescriptorWrites = writes.data()};

  RECORD(session, vkCmdPushDescriptorSet, {}, {}, 0, 2, writes.data());
  EXPECT_EQ(take_ranges(), padded_infos);
  RECORD(session, vkCmdPushDescriptorSetKHR, {}, {}, 0, 2, writes.data());
  EXPECT_EQ(take_ranges(), padded_infos);
  RECORD(session, vkCmdPushDescriptorSet2, &info);
  EXPECT_EQ(take_ranges(), padded_infos);
  RECORD(session, vkCmdPushDescriptorSet2KHR, &info);
  EXPECT_EQ(take_ranges(), padded_infos);
}

TEST_F(PaddedRanges, ArePushedWithTemplates) {
  const auto infos = buffer_infos();
  // The uniform buffer lies between the storage buffers.
  const std::array<VkDescriptorBufferInfo, 5> data = {{infos[0], infos[3], infos[1], {}, infos[2]}};
  const std::array<VkDescriptorUpdateTemplateEntry, 2> entries = {
      {{0, 0, 3, storage, 0, 2 * sizeof data[0]}, {1, 0, 1, uniform, sizeof data[0], 0}}};
  const VkDescriptorUpdateTemplateCreateInfo create_info{
      .descriptorUpdateEntryCount = 2,
      .pDescriptorUpdateEntries = entries.data(),
      .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS};
  VkDescriptorUpdateTemplate made = VK_NULL_HANDLE;
  ASSERT_EQ(CALL(session, vkCreateDescriptorUpdateTemplate, &create_info, nullptr, &made),
            VK_SUCCESS);
  const VkPushDescriptorSetWithTemplateInfo info{.descriptorUpdateTemplate = made,
                                                 .pData = data.data()};

  RECORD(session, vkCmdPushDescriptorSetWithTemplate, made, {}, 0, data.data());
  EXPECT_EQ(take_ranges(), padded_infos);
  RECORD(session, vkCmdPushDescriptorSetWithTemplateKHR, made, {}, 0, data.data());
  EXPECT_EQ(take_ranges(), padded_infos);
  RECORD(session, vkCmdPushDescriptorSetWithTemplate2, &info);
  EXPECT_EQ(take_ranges(), padded_infos);
  RECORD(session, vkCmdPushDescriptorSetWithTemplate2KHR, &info);
  EXPECT_EQ(take_ranges(), padded_infos);
}

TEST_F(PaddedRanges, ReachDescriptorBuffers) {
  const VkDescriptorAddressInfoEXT buffer{.address = address, .range = 5};
  const VkDescriptorAddressInfoEXT null{.range = VK_WHOLE_SIZE};
  const std::array<VkDescriptorGetInfoEXT, 6> infos = {
      {{.type = storage, .data = {.pStorageBuffer = &buffer}},
       {.type = uniform, .data = {.pUniformBuffer = &buffer}},
       {.type = texels, .data = {.pStorageTexelBuffer = &buffer}},
       {.type = storage, .data = {.pStorageBuffer = &null}},
       {.type = storage},
       {.type = uniform}}};
  for (const VkDescriptorGetInfoEXT& info : infos) {
    CALL(session, vkGetDescriptorEXT, &info, 0, nullptr);
  }
  EXPECT_EQ(take_ranges(), (Ranges{11, 8, 5, VK_WHOLE_SIZE, no_buffer, no_buffer}));
}

#ifdef VK_EXT_descriptor_heap
TEST_F(PaddedRanges, ReachDescriptorHeaps) {
  const VkDeviceAddressRangeEXT buffer{address, 5};
  const VkTexelBufferDescriptorInfoEXT view{.addressRange = buffer};
  const std::array<VkResourceDescriptorInfoEXT, 5> resources = {
      {{.type = storage, .data = {.pAddressRange = &buffer}},
       {.type = uniform, .data = {.pAddressRange = &buffer}},
       {.type = texels, .data = {.pTexelBuffer = &view}},
       {.type = storage},
       {.type = uniform}}};
  ASSERT_EQ(CALL(session, vkWriteResourceDescriptorsEXT, 5, resources.data(), nullptr), VK_SUCCESS);
  EXPECT_EQ(take_ranges(), (Ranges{11, 8, 5, no_buffer, no_buffer}));
}
#endif

}  // namespace
}  // namespace downshift::test::mock
