// Delivery of findings where no real driver here can go: several queues, a lost device, a full
// block and missing features. The tests write the shaders' records themselves.

#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <list>

#include "base/hash.h"
#include "passes/checks/finding.h"
#include "passes/ir/header.h"
#include "rewriter/report/records.h"
#include "tests/layer/mock/shaders.h"

namespace downshift::test::mock {
namespace {

using passes::checks::BlockHeader;
using passes::checks::Record;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The state of the commands that these tests add to the mock driver.
struct Hardware {
  std::vector<uint32_t> memory;  // The one allocation, at `memory_address`.
  std::list<Dispatchable> command_buffers;
  std::map<VkCommandBuffer, uint32_t> families;  // Of the layer's command buffers.
  std::set<VkCommandBuffer> with_host_barrier;
  std::vector<VkCommandBuffer> submitted;  // In the last batch.
  int live_objects = 0;
  VkResult allocation_result = VK_SUCCESS;
  VkResult wait_result = VK_SUCCESS;
};

constexpr VkDeviceAddress memory_address = 0x700000000;
Hardware hardware;

template <typename Handle>
VkResult make_object(Handle* made, uintptr_t number = 1) {
  ++hardware.live_objects;
  *made = std::bit_cast<Handle>(number);
  return VK_SUCCESS;
}

constexpr auto destroy_object = [](auto, auto object, auto) {
  hardware.live_objects -= object ? 1 : 0;
};

Commands memory_commands() {
  return {
      COMMAND(vkCreateBuffer,
              [](auto, auto info, auto, auto buffer) {
                hardware.memory.assign(info->size / sizeof(uint32_t), 0xCDCDCDCD);
                return make_object(buffer);
              }),
      COMMAND(vkGetBufferMemoryRequirements,
              [](auto, auto, auto needs) { *needs = {hardware.memory.size() * 4, 256, 1}; }),
      COMMAND(vkAllocateMemory,
              [](auto, auto, auto, auto memory) {
                return hardware.allocation_result == VK_SUCCESS ? make_object(memory)
                                                                : hardware.allocation_result;
              }),
      COMMAND(vkBindBufferMemory, [](auto...) { return VK_SUCCESS; }),
      COMMAND(vkMapMemory,
              [](auto, auto, auto, auto, auto, auto mapped) {
                *mapped = hardware.memory.data();
                return VK_SUCCESS;
              }),
      COMMAND(vkGetBufferDeviceAddress, [](auto...) { return memory_address; }),
      COMMAND(vkDestroyBuffer, destroy_object),
      COMMAND(vkFreeMemory, destroy_object),
  };
}

Commands queue_commands() {
  Commands commands = {
      COMMAND(vkGetDeviceQueue, [](auto...) {}),  // The test has put the handle in place.
      COMMAND(vkCreateCommandPool,
              [](auto, auto info, auto, auto pool) {
                return make_object(pool, uintptr_t{info->queueFamilyIndex} + 1);
              }),
      COMMAND(vkDestroyCommandPool, destroy_object),
      COMMAND(vkAllocateCommandBuffers,
              [](auto, auto info, auto made) {
                *made = reinterpret_cast<VkCommandBuffer>(&hardware.command_buffers.emplace_back());
                hardware.families[*made] =
                    static_cast<uint32_t>(std::bit_cast<uintptr_t>(info->commandPool) - 1);
                return VK_SUCCESS;
              }),
      COMMAND(vkBeginCommandBuffer, [](auto...) { return VK_SUCCESS; }),
      COMMAND(vkEndCommandBuffer, [](auto...) { return VK_SUCCESS; }),
      COMMAND(vkCmdPipelineBarrier,
              [](auto buffer, auto, auto later_stages, auto...) {
                if (later_stages == VK_PIPELINE_STAGE_HOST_BIT) {
                  hardware.with_host_barrier.insert(buffer);
                }
              }),
      COMMAND(vkQueueSubmit,
              [](auto, auto, auto batch, auto) {
                const std::span buffers(batch->pCommandBuffers, batch->commandBufferCount);
                hardware.submitted.assign(buffers.begin(), buffers.end());
                return VK_SUCCESS;
              }),
      COMMAND(vkWaitForFences, [](auto...) { return hardware.wait_result; }),
  };
  commands.merge(memory_commands());
  return commands;
}

class Delivery : public testing::Test {
 protected:
  Delivery() { hardware = {}; }

  void TearDown() override {
    session.reset();
    EXPECT_EQ(hardware.live_objects, 0);
  }

  VkResult start(const VkDeviceCreateInfo& info = {}) {
    session.emplace(driver,
                    Settings{{"checks", "bounds"}, {"report_file", folder.path() / "report"}});
    EXPECT_EQ(session->create_device(info), VK_SUCCESS);
    return create_pipeline(*session, compute_info(create_module(*session, code)));
  }

  // As the shader would, at its only site.
  static void record_faults(uint32_t count, uint32_t dropped = 0) {
    auto* header = reinterpret_cast<BlockHeader*>(&hardware.memory.at(0));
    Record& record = reinterpret_cast<Record*>(header + 1)[1];
    record.count += count;
    record.is_ready = header->ready_records = 1;
    header->dropped += dropped;
  }

  VkResult wait() { return CALL(*session, vkWaitForFences, 0, nullptr, VK_TRUE, 0); }

  rewriter::Report report() const {
    return rewriter::parse_report(read_text(folder.path() / "report"));
  }

  TemporaryFolder folder;
  Driver driver{.has_every_feature_bit = true, .more_commands = queue_commands()};
  std::optional<Session> session;
  const Words code = shader_storing("uvec2(1, word)[word]");
};

TEST_F(Delivery, EndsEachQueuesBatchesWithABarrierOfItsOwnFamily) {
  ASSERT_EQ(start(), VK_SUCCESS);
  std::array<Dispatchable, 3> queues{};
  const std::array<uint32_t, 3> families = {0, 1, 1};
  auto* const own = std::bit_cast<VkCommandBuffer>(uintptr_t{64});
  for (size_t i = 0; i < queues.size(); ++i) {
    queues.at(i) = *reinterpret_cast<Dispatchable*>(session->device());
    auto* queue = reinterpret_cast<VkQueue>(&queues.at(i));
    CALL(*session, vkGetDeviceQueue, families.at(i), 0, &queue);
    const VkSubmitInfo batch = {.commandBufferCount = 1, .pCommandBuffers = &own};
    const auto submit =
        reinterpret_cast<PFN_vkQueueSubmit>(session->device_command("vkQueueSubmit"));
    ASSERT_EQ(submit(queue, 1, &batch, VK_NULL_HANDLE), VK_SUCCESS);

    ASSERT_THAT(hardware.submitted,
                ElementsAre(own, testing::AnyOfArray(hardware.with_host_barrier)));
    EXPECT_EQ(hardware.families.at(hardware.submitted.back()), families.at(i));
  }
  EXPECT_EQ(hardware.command_buffers.size(), 2U);
}

TEST_F(Delivery, TellsWhatWasFoundBeforeTheDeviceWasLost) {
  ASSERT_EQ(start(), VK_SUCCESS);
  ASSERT_EQ(wait(), VK_SUCCESS);
  EXPECT_THAT(session->log(), IsEmpty());
  record_faults(3);
  hardware.wait_result = VK_ERROR_DEVICE_LOST;
  EXPECT_EQ(wait(), VK_ERROR_DEVICE_LOST);
  EXPECT_THAT(session->log(), testing::StartsWith("downshift: finding: shader "));
  EXPECT_THAT(session->log(), HasSubstr("3 times"));
  EXPECT_THAT(session->log(), HasSubstr("For a file and line, compile it with"));
}

TEST_F(Delivery, KeepsTheReportShortAndItsCountsExact) {
  ASSERT_EQ(start(), VK_SUCCESS);
  constexpr uint32_t frames = 1000;
  for (uint32_t frame = 0; frame < frames; ++frame) {
    record_faults(1, 2);
    wait();
  }
  EXPECT_THAT(session->log(), HasSubstr("2 findings were dropped"));
  session.reset();
  EXPECT_EQ(report().findings.at(0).count, frames);
  EXPECT_EQ(report().dropped.at(0).count, 2 * frames);
  EXPECT_LT(std::ranges::count(read_text(folder.path() / "report"), '\n'), frames / 2);
}

TEST_F(Delivery, FailsThePipelineIfThereIsNoMemoryForFindings) {
  hardware.allocation_result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  EXPECT_EQ(start(), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_THAT(session->log(), HasSubstr("error: shader " + base::shader_hash(code)));
  EXPECT_THAT(session->log(), HasSubstr("no memory for its findings"));
}

// Enabling pipelineRobustness makes nothing robust until a pipeline or a stage asks for it.
TEST_F(Delivery, ChecksBuffersUnlessTheirOwnPipelineIsRobust) {
  auto feature = make<VkPhysicalDevicePipelineRobustnessFeatures>();
  feature.pipelineRobustness = VK_TRUE;
  driver.extensions.emplace_back(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME);
  ASSERT_EQ(start({.pNext = &feature}), VK_SUCCESS) << session->log();
  VkShaderModule module =
      create_module(*session, runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
      layout(binding = 0) buffer Data { uint index; uint words[]; };
      void main() { words[index] = 1; })"));
  const auto is_checked = [&](const void* of_pipeline, const void* of_stage) {
    VkComputePipelineCreateInfo info = compute_info(module, of_stage);
    info.pNext = of_pipeline;
    EXPECT_EQ(create_pipeline(*session, info), VK_SUCCESS);
    return ir::read_header(driver.compiled.back())
        .declares(spv::Capability::PhysicalStorageBufferAddresses);
  };
  auto storage = make<VkPipelineRobustnessCreateInfo>();
  auto uniforms = storage;
  storage.storageBuffers = uniforms.uniformBuffers =
      VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS;
  EXPECT_TRUE(is_checked(nullptr, nullptr));
  EXPECT_FALSE(is_checked(&storage, nullptr));
  EXPECT_FALSE(is_checked(&uniforms, &storage));
  EXPECT_TRUE(is_checked(&storage, &uniforms));
}

TEST_F(Delivery, SaysSoWhereTheDriverLacksBufferAddresses) {
  driver.has_every_feature_bit = false;
  ASSERT_EQ(start(), VK_SUCCESS);
  EXPECT_THAT(session->log(), testing::ContainsRegex("warning: shader .*bufferDeviceAddress"));
  EXPECT_THAT(report().shaders.back().unchecked, ElementsAre(HasSubstr("bufferDeviceAddress")));
}

TEST_F(Delivery, SaysSoWhereTheApplicationsExtensionForbidsThem) {
  const char* extension = VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME;
  driver.extensions.emplace_back(extension);
  driver.on_create_device = [](const VkDeviceCreateInfo& info) {
    EXPECT_FALSE(plan::find_in_chain<VkPhysicalDeviceBufferDeviceAddressFeatures>(info.pNext));
    EXPECT_FALSE(plan::find_in_chain<VkPhysicalDeviceVulkan12Features>(info.pNext));
  };
  ASSERT_EQ(start({.enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension}), VK_SUCCESS);
  EXPECT_THAT(session->log(), HasSubstr(extension));
  EXPECT_THAT(report().shaders.back().unchecked, testing::SizeIs(1));
}

}  // namespace
}  // namespace downshift::test::mock
