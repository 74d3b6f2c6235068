// What emulated draw parameters do that no picture shows.

#include <gmock/gmock.h>

#include <bit>
#include <list>

#include "tests/layer/mock/shaders.h"

namespace downshift::test::mock {
namespace {

using testing::HasSubstr;
using Allocator = const VkAllocationCallbacks*;

constexpr const char* extension = "VK_KHR_shader_draw_parameters";
constexpr VkPipelineStageFlags indirect_stage = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
constexpr VkPipelineStageFlags both_stages = indirect_stage | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT;
constexpr VkAccessFlags indirect_read = VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
constexpr VkAccessFlags both_reads = indirect_read | VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT;

struct Scopes {
  uint64_t source_stages;
  uint64_t stages;
  uint64_t access;

  bool operator==(const Scopes&) const = default;
};

constexpr Scopes narrow = {indirect_stage, indirect_stage, indirect_read};
constexpr Scopes wide = {both_stages, both_stages, both_reads};

template <typename Dependency>
Dependency with(Scopes scopes, Dependency dependency = {}) {
  dependency.srcStageMask = static_cast<uint32_t>(scopes.source_stages);
  dependency.dstStageMask = static_cast<uint32_t>(scopes.stages);
  dependency.dstAccessMask = static_cast<uint32_t>(scopes.access);
  return dependency;
}

// What has reached the commands that these tests add to the mock driver.
struct Beneath {
  std::list<Dispatchable> command_buffers;
  std::list<std::vector<std::byte>> allocations;
  bool has_memory = true;
  uintptr_t last_handle = 1000;
  uint32_t draws = 0;
  uint64_t flags = 0;  // The usage or the stages of the last command that had only those.
  std::vector<Scopes> dependencies;
};

Beneath beneath;

template <typename Result, typename... Arguments>
Result accept(Arguments... /*arguments*/) {
  return Result();
}

template <typename Info, typename Handle>
VkResult create(VkDevice /*device*/, const Info* /*info*/, Allocator /*allocator*/,
                Handle* handle) {
  *handle = std::bit_cast<Handle>(++beneath.last_handle);
  return VK_SUCCESS;
}

void note(const VkBufferCreateInfo& info) {
  const auto* chained = plan::find_in_chain<VkBufferUsageFlags2CreateInfo>(info.pNext);
  beneath.flags = chained ? chained->usage : info.usage;
}

template <typename Dependency>
void note(const Dependency& dependency) {
  beneath.dependencies.push_back(
      {dependency.srcStageMask, dependency.dstStageMask, dependency.dstAccessMask});
}

void note(const VkDependencyInfo& info) {
  note(*info.pMemoryBarriers);
  note(*info.pBufferMemoryBarriers);
  note(*info.pImageMemoryBarriers);
}

void note(VkPipelineStageFlags source, VkPipelineStageFlags stages, const VkMemoryBarrier* memory,
          const VkBufferMemoryBarrier* buffer) {
  beneath.dependencies.push_back({source, stages, memory->dstAccessMask});
  beneath.dependencies.push_back({source, stages, buffer->dstAccessMask});
}

Commands drawing_commands() {
  return {
      COMMAND(vkCreateCommandPool, create),
      COMMAND(vkDestroyCommandPool, accept),
      COMMAND(vkBeginCommandBuffer, accept),
      COMMAND(vkEndCommandBuffer, accept),
      COMMAND(vkDestroyBuffer, accept),
      COMMAND(vkBindBufferMemory, accept),
      COMMAND(vkFreeMemory, accept),
      COMMAND(vkCmdBindPipeline, accept),
      COMMAND(vkCmdBindVertexBuffers, accept),
      COMMAND(vkCmdDrawIndirectCount, accept),
      COMMAND(vkCmdDraw, [](auto...) { ++beneath.draws; }),
      COMMAND(vkAllocateCommandBuffers,
              [](VkDevice device, auto, VkCommandBuffer* handle) {
                beneath.command_buffers.push_back(*reinterpret_cast<Dispatchable*>(device));
                *handle = reinterpret_cast<VkCommandBuffer>(&beneath.command_buffers.back());
                return VK_SUCCESS;
              }),
      COMMAND(vkCreateBuffer,
              [](auto device, auto info, auto allocator, auto buffer) {
                note(*info);
                return create(device, info, allocator, buffer);
              }),
      COMMAND(vkGetDeviceBufferMemoryRequirements,
              [](auto, auto info, auto) { note(*info->pCreateInfo); }),
      COMMAND(vkGetBufferMemoryRequirements,
              [](auto, auto, auto requirements) {
                *requirements = {.size = 1 << 20, .memoryTypeBits = 1};
              }),
      COMMAND(vkAllocateMemory,
              [](auto device, auto info, auto allocator, auto memory) {
                if (!beneath.has_memory) {
                  return VK_ERROR_TOO_MANY_OBJECTS;
                }
                beneath.allocations.emplace_back(info->allocationSize);
                return create(device, info, allocator, memory);
              }),
      COMMAND(vkMapMemory,
              [](auto, auto, auto, auto, auto, auto mapped) {
                *mapped = beneath.allocations.back().data();
                return VK_SUCCESS;
              }),
      COMMAND(vkCmdPipelineBarrier2, [](auto, auto info) { note(*info); }),
      COMMAND(vkCmdSetEvent2, [](auto, auto, auto info) { note(*info); }),
      COMMAND(vkCmdWaitEvents2, [](auto, auto, auto, auto infos) { note(*infos); }),
      COMMAND(vkCmdSetEvent, [](auto, auto, auto stages) { beneath.flags = stages; }),
      COMMAND(vkCmdPipelineBarrier,
              [](auto, auto source, auto stages, auto, auto, auto memory, auto, auto buffers, auto,
                 auto) { note(source, stages, memory, buffers); }),
      COMMAND(vkCmdWaitEvents,
              [](auto, auto, auto, auto source, auto stages, auto, auto memory, auto, auto buffers,
                 auto, auto) { note(source, stages, memory, buffers); }),
      COMMAND(vkCreateRenderPass,
              [](auto, auto info, auto, auto) {
                note(*info->pDependencies);
                return VK_SUCCESS;
              }),
      COMMAND(vkCreateRenderPass2,
              [](auto, auto info, auto, auto) {
                note(*info->pDependencies);
                note(*plan::find_in_chain<VkMemoryBarrier2>(info->pDependencies->pNext));
                return VK_SUCCESS;
              }),
      COMMAND(vkQueueSubmit2,
              [](auto, auto, auto submits, auto) {
                beneath.flags = submits->pSignalSemaphoreInfos->stageMask;
                return VK_SUCCESS;
              }),
  };
}

class DrawParameters : public testing::Test {
 protected:
  DrawParameters() { beneath = {}; }

  // The device has a queue for graphics and one for compute alone.
  void create_device(VkDeviceCreateInfo info = {.enabledExtensionCount = 1,
                                                .ppEnabledExtensionNames = &extension}) {
    const std::array<VkDeviceQueueCreateInfo, 2> queues = {{{}, {.queueFamilyIndex = 1}}};
    info.queueCreateInfoCount = queues.size();
    info.pQueueCreateInfos = queues.data();
    ASSERT_EQ(session.create_device(info), VK_SUCCESS);
  }

  VkCommandBuffer allocate(uint32_t queue_family = 0) {
    const VkCommandPoolCreateInfo pool_info{.queueFamilyIndex = queue_family};
    CALL(session, vkCreateCommandPool, &pool_info, nullptr, &pool);
    const VkCommandBufferAllocateInfo info{.commandPool = pool, .commandBufferCount = 1};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    CALL(session, vkAllocateCommandBuffers, &info, &commands);
    return commands;
  }

  VkResult create_reading_pipeline() {
    auto stage = compute_info(create_module(session, shader_storing("gl_BaseVertex",
                                                                    VK_SHADER_STAGE_VERTEX_BIT)))
                     .stage;
    stage.stage = VK_SHADER_STAGE_VERTEX_BIT;
    const auto input = make<VkPipelineVertexInputStateCreateInfo>();
    const VkGraphicsPipelineCreateInfo info{
        .stageCount = 1, .pStages = &stage, .pVertexInputState = &input};
    return CALL(session, vkCreateGraphicsPipelines, nullptr, 1, &info, nullptr, &pipeline);
  }

#define CALL_ON(handle, name, ...) \
  reinterpret_cast<PFN_##name>(session.device_command(#name))(handle __VA_OPT__(, ) __VA_ARGS__)

  VkResult record_draws(VkCommandBuffer commands, uint32_t count) {
    CALL_ON(commands, vkBeginCommandBuffer, nullptr);
    CALL_ON(commands, vkCmdBindPipeline, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    const auto draw = reinterpret_cast<PFN_vkCmdDraw>(session.device_command("vkCmdDraw"));
    for (uint32_t first_vertex = 0; first_vertex < count; ++first_vertex) {
      draw(commands, 1, 1, first_vertex, 0);
    }
    return CALL_ON(commands, vkEndCommandBuffer);
  }

  Driver driver{.more_commands = drawing_commands()};
  Session session{driver, {{"force_lower", "draw_parameters"}}};
  VkCommandPool pool = VK_NULL_HANDLE;
  VkPipeline pipeline = VK_NULL_HANDLE;
};

TEST_F(DrawParameters, HookCommandsOnlyWhereTheyAreBothEmulatedAndEnabled) {
  const auto is_hooked = [&](const Settings& settings, const VkDeviceCreateInfo& info) {
    Session other(driver, settings);
    EXPECT_EQ(other.create_device(info), VK_SUCCESS);
    return std::ranges::any_of(driver.more_commands, [&](const auto& command) {
      return other.device_command(std::string(command.first).c_str()) != command.second;
    });
  };
  const Settings emulated = {{"force_lower", "draw_parameters"}};
  auto own = make<VkPhysicalDeviceShaderDrawParametersFeatures>();
  auto vulkan11 = make<VkPhysicalDeviceVulkan11Features>();
  EXPECT_FALSE(is_hooked(emulated, {.pNext = &own}));
  EXPECT_FALSE(is_hooked(emulated, {.pNext = &vulkan11}));

  own.shaderDrawParameters = vulkan11.shaderDrawParameters = VK_TRUE;
  for (const VkDeviceCreateInfo& info :
       {VkDeviceCreateInfo{.pNext = &own}, VkDeviceCreateInfo{.pNext = &vulkan11},
        VkDeviceCreateInfo{.enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension}}) {
    EXPECT_TRUE(is_hooked(emulated, info));
    EXPECT_FALSE(is_hooked({}, info));
  }
}

TEST_F(DrawParameters, RefuseAPipelineThatReadsThemWhereTheyAreNotEnabled) {
  create_device({});
  EXPECT_EQ(create_reading_pipeline(), VK_ERROR_UNKNOWN);
  EXPECT_THAT(session.log(), HasSubstr("has not enabled shaderDrawParameters"));
  EXPECT_THAT(driver.compiled, testing::IsEmpty());
}

TEST_F(DrawParameters, FailTheCommandBufferThatFindsNoMemory) {
  create_device();
  ASSERT_EQ(create_reading_pipeline(), VK_SUCCESS);
  VkCommandBuffer commands = allocate();
  beneath.has_memory = false;
  EXPECT_EQ(record_draws(commands, 2), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_EQ(beneath.draws, 0U);
  beneath.has_memory = true;
  EXPECT_EQ(record_draws(commands, 2), VK_SUCCESS);
  EXPECT_EQ(beneath.draws, 2U);
}

TEST_F(DrawParameters, FailTheCommandBufferThatUsesAHiddenDraw) {
  create_device();
  ASSERT_EQ(create_reading_pipeline(), VK_SUCCESS);
  VkCommandBuffer commands = allocate();
  CALL_ON(commands, vkCmdBindPipeline, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
  CALL_ON(commands, vkCmdDrawIndirectCount, nullptr, 0, nullptr, 0, 1, 16);
  EXPECT_EQ(CALL_ON(commands, vkEndCommandBuffer), VK_ERROR_UNKNOWN);
  EXPECT_THAT(session.log(), HasSubstr("drawIndirectCount"));
}

TEST_F(DrawParameters, UseTheirMemoryAgain) {
  create_device();
  ASSERT_EQ(create_reading_pipeline(), VK_SUCCESS);
  for (int round = 0; round < 2; ++round) {
    // Each recording takes more than half of an allocation.
    VkCommandBuffer commands = allocate();
    EXPECT_EQ(record_draws(commands, 70000), VK_SUCCESS);
    EXPECT_EQ(record_draws(commands, 70000), VK_SUCCESS);
    CALL(session, vkDestroyCommandPool, pool, nullptr);
  }
  EXPECT_EQ(beneath.allocations.size(), 1U);
  EXPECT_EQ(record_draws(allocate(), 140000), VK_SUCCESS);
  EXPECT_EQ(beneath.allocations.size(), 2U);
}

TEST_F(DrawParameters, MakeArgumentBuffersVertexBuffersToo) {
  create_device();
  constexpr VkBufferUsageFlags indirect = VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
  constexpr VkBufferUsageFlags other = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  for (const auto& [usage, wider] :
       {std::pair{indirect, indirect | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT}, {other, other}}) {
    auto chained = make<VkBufferUsageFlags2CreateInfo>();
    chained.usage = usage;
    for (const VkBufferCreateInfo& info :
         {VkBufferCreateInfo{.usage = usage}, {.pNext = &chained}}) {
      VkBuffer buffer = VK_NULL_HANDLE;
      CALL(session, vkCreateBuffer, &info, nullptr, &buffer);
      EXPECT_EQ(std::exchange(beneath.flags, 0), wider);
      const VkDeviceBufferMemoryRequirements query{.pCreateInfo = &info};
      CALL(session, vkGetDeviceBufferMemoryRequirements, &query, nullptr);
      EXPECT_EQ(std::exchange(beneath.flags, 0), wider);
    }
  }
}

TEST_F(DrawParameters, WidenBarriersAndEventsOnlyWhereThereIsVertexInput) {
  create_device();
  const auto expect_widening = [&](uint32_t queue_family, Scopes given, Scopes expected) {
    VkCommandBuffer commands = allocate(queue_family);
    const auto memory2 = with<VkMemoryBarrier2>(given);
    const auto buffer2 = with<VkBufferMemoryBarrier2>(given);
    const auto image2 = with<VkImageMemoryBarrier2>(given);
    const VkDependencyInfo info{{}, nullptr, 0, 1, &memory2, 1, &buffer2, 1, &image2};
    CALL_ON(commands, vkCmdPipelineBarrier2, &info);
    CALL_ON(commands, vkCmdSetEvent2, nullptr, &info);
    CALL_ON(commands, vkCmdWaitEvents2, 1, nullptr, &info);

    const auto stages = static_cast<VkPipelineStageFlags>(given.stages);
    const VkMemoryBarrier memory{.dstAccessMask = indirect_read};
    const VkBufferMemoryBarrier buffer{.dstAccessMask = indirect_read};
    CALL_ON(commands, vkCmdPipelineBarrier, stages, stages, 0, 1, &memory, 1, &buffer, 0, nullptr);
    CALL_ON(commands, vkCmdSetEvent, nullptr, stages);
    CALL_ON(commands, vkCmdWaitEvents, 1, nullptr, stages, stages, 1, &memory, 1, &buffer, 0,
            nullptr);
    EXPECT_EQ(std::exchange(beneath.dependencies, {}), std::vector(13, expected));
    EXPECT_EQ(beneath.flags, expected.stages);
  };
  constexpr uint64_t all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  constexpr uint64_t build = VK_PIPELINE_STAGE_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
  expect_widening(0, narrow, wide);
  expect_widening(0, {all, all, indirect_read}, {all, all, both_reads});
  expect_widening(0, {build, build, indirect_read}, {build, build, indirect_read});
  expect_widening(1, narrow, narrow);
}

TEST_F(DrawParameters, WidenRenderPassDependenciesAndSignals) {
  create_device();
  const auto dependency = with<VkSubpassDependency>(narrow);
  const VkRenderPassCreateInfo info{.dependencyCount = 1, .pDependencies = &dependency};
  CALL(session, vkCreateRenderPass, &info, nullptr, nullptr);
  const auto barrier = with(narrow, make<VkMemoryBarrier2>());
  const auto dependency2 = with(narrow, make<VkSubpassDependency2>(&barrier));
  const VkRenderPassCreateInfo2 info2{.dependencyCount = 1, .pDependencies = &dependency2};
  CALL(session, vkCreateRenderPass2, &info2, nullptr, nullptr);
  EXPECT_EQ(beneath.dependencies, std::vector(3, wide));

  const VkSemaphoreSubmitInfo signal{.stageMask = indirect_stage};
  const VkSubmitInfo2 submit{.signalSemaphoreInfoCount = 1, .pSignalSemaphoreInfos = &signal};
  CALL_ON(reinterpret_cast<VkQueue>(session.device()), vkQueueSubmit2, 1, &submit, nullptr);
  EXPECT_NE(beneath.flags & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0U);
}

}  // namespace
}  // namespace downshift::test::mock
