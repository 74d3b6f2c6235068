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

// What has reached the commands that these tests add to the mock driver.
struct Beneath {
  std::list<Dispatchable> command_buffers;
  std::list<std::vector<std::byte>> allocations;
  bool has_memory = true;
  uintptr_t last_handle = 1000;
  uint32_t draws = 0;
  uint64_t flags = 0;  // The usage or the stages of the last command that had any.
  uint64_t access = 0;
};

Beneath beneath;

template <typename Result, typename... Arguments>
Result accept(Arguments... /*arguments*/) {
  return Result{};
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
  beneath.flags = dependency.dstStageMask;
  beneath.access = dependency.dstAccessMask;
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
      COMMAND(vkCmdPipelineBarrier2, [](auto, auto info) { note(*info->pBufferMemoryBarriers); }),
      COMMAND(vkCreateRenderPass,
              [](auto, auto info, auto, auto) {
                note(*info->pDependencies);
                return VK_SUCCESS;
              }),
      COMMAND(vkCreateRenderPass2,
              [](auto, auto info, auto, auto) {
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
      return other.device_command(command.first.data()) != command.second;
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

TEST_F(DrawParameters, WidenBarriersOnlyWhereThereIsVertexInput) {
  create_device();
  const auto reaching_driver = [&](uint32_t queue_family, VkPipelineStageFlags2 stages) {
    const VkBufferMemoryBarrier2 barrier{.dstStageMask = stages, .dstAccessMask = indirect_read};
    const VkDependencyInfo info{.bufferMemoryBarrierCount = 1, .pBufferMemoryBarriers = &barrier};
    CALL_ON(allocate(queue_family), vkCmdPipelineBarrier2, &info);
    return std::pair(beneath.flags, beneath.access);
  };
  using testing::Pair;
  constexpr VkPipelineStageFlags2 build = VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
  constexpr VkPipelineStageFlags2 all = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
  EXPECT_THAT(reaching_driver(0, indirect_stage), Pair(both_stages, both_reads));
  EXPECT_THAT(reaching_driver(0, all), Pair(all, both_reads));
  EXPECT_THAT(reaching_driver(0, build), Pair(build, indirect_read));
  EXPECT_THAT(reaching_driver(1, indirect_stage), Pair(indirect_stage, indirect_read));
}

TEST_F(DrawParameters, WidenRenderPassDependenciesAndSignals) {
  create_device();
  const VkSubpassDependency dependency{.dstStageMask = indirect_stage,
                                       .dstAccessMask = indirect_read};
  const VkRenderPassCreateInfo info{.dependencyCount = 1, .pDependencies = &dependency};
  CALL(session, vkCreateRenderPass, &info, nullptr, nullptr);
  EXPECT_EQ(std::exchange(beneath.flags, 0), both_stages);
  EXPECT_EQ(std::exchange(beneath.access, 0), both_reads);

  const VkMemoryBarrier2 barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                 .dstStageMask = indirect_stage,
                                 .dstAccessMask = indirect_read};
  const VkSubpassDependency2 dependency2{.pNext = &barrier};
  const VkRenderPassCreateInfo2 info2{.dependencyCount = 1, .pDependencies = &dependency2};
  CALL(session, vkCreateRenderPass2, &info2, nullptr, nullptr);
  EXPECT_EQ(beneath.flags, both_stages);
  EXPECT_EQ(beneath.access, both_reads);

  const VkSemaphoreSubmitInfo signal{.stageMask = indirect_stage};
  const VkSubmitInfo2 submit{.signalSemaphoreInfoCount = 1, .pSignalSemaphoreInfos = &signal};
  CALL_ON(reinterpret_cast<VkQueue>(session.device()), vkQueueSubmit2, 1, &submit, nullptr);
  EXPECT_NE(beneath.flags & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0U);
}

}  // namespace
}  // namespace downshift::test::mock
