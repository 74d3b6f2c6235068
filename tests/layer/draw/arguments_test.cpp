// Indirect arguments that the device writes, synchronized as if nothing were emulated.

#include <gmock/gmock.h>

#include "tests/layer/draw/scene.h"

namespace downshift::test::draw {
namespace {

constexpr VkDeviceSize written_size = 256;

// Records some draws in a render pass. The arguments that they expect are not left in the buffer,
// but returned.
Words draw_with_missing_arguments(Scene& scene, const Program& program, VkCommandBuffer commands) {
  Scene::render(commands, [&](VkCommandBuffer) {
    Recorder recorder(scene, commands);
    recorder.bind(program);
    recorder.draw(Call::indirect, {{4, 9}, {17, 2}, {0, 5}});
    recorder.draw(Call::indexed_indirect, {{-3, 1}, {6, 30}});
  });
  Words arguments = scene.arguments().read();
  arguments.resize(written_size / sizeof(uint32_t));
  std::ranges::fill(scene.arguments().bytes(), std::byte{});
  return arguments;
}

void fill(const runtime::Buffer& buffer, const Words& words) {
  std::ranges::copy(std::as_bytes(std::span(words)), buffer.bytes().begin());
}

TEST(Arguments, WrittenByAComputeShader) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  const Program program(gpu.device(), scene.bindings(), {});
  const runtime::Buffer source(gpu.device(), written_size);
  const runtime::Kernel writer(gpu.device(),
                               {runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Arguments { uint arguments[]; };
void main() { arguments[gl_LocalInvocationIndex] = source[gl_LocalInvocationIndex]; })")},
                               {.buffers = {source, scene.arguments()}});
  gpu.device().run([&](VkCommandBuffer commands) {
    writer.bind(commands);
    vkCmdDispatch(commands, 1, 1, 1);
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                  VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, 0, 1, &barrier, 0, nullptr, 0,
                         nullptr);
    fill(source, draw_with_missing_arguments(scene, program, commands));
  });
  scene.check();
}

struct Scope {
  VkPipelineStageFlags stages;
  VkAccessFlags access;
};

enum class Means { memory_barrier, buffer_barrier, barrier2, event, event2 };

void synchronize(VkCommandBuffer commands, Means means, Scope before, Scope after, VkBuffer buffer,
                 VkEvent event) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, before.access,
                               after.access};
  const VkBufferMemoryBarrier range{.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                    .srcAccessMask = before.access,
                                    .dstAccessMask = after.access,
                                    .buffer = buffer,
                                    .size = VK_WHOLE_SIZE};
  const VkMemoryBarrier2 memory2{VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                 nullptr,
                                 before.stages,
                                 before.access,
                                 after.stages,
                                 after.access};
  const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                    .memoryBarrierCount = 1,
                                    .pMemoryBarriers = &memory2};
  switch (means) {
    case Means::memory_barrier:
      vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 1, &memory, 0, nullptr, 0,
                           nullptr);
      break;
    case Means::buffer_barrier:
      vkCmdPipelineBarrier(commands, before.stages, after.stages, 0, 0, nullptr, 1, &range, 0,
                           nullptr);
      break;
    case Means::barrier2:
      vkCmdPipelineBarrier2(commands, &dependency);
      break;
    case Means::event:
      vkCmdSetEvent(commands, event, before.stages);
      vkCmdWaitEvents(commands, 1, &event, before.stages, after.stages, 1, &memory, 0, nullptr, 0,
                      nullptr);
      break;
    case Means::event2:
      vkCmdSetEvent2(commands, event, &dependency);
      vkCmdWaitEvents2(commands, 1, &event, &dependency);
  }
}

// This shows that widened dependencies are valid. CPU drivers and synchronization validation both
// overlook one that is too narrow, so the mock tests check their width.
TEST(Arguments, CopiedInBehindEveryKindOfDependency) {
  const Gpu gpu(emulating());
  Scene scene(gpu.device());
  const Program program(gpu.device(), scene.bindings(), {});
  const runtime::Buffer source(gpu.device(), written_size);
  VkBuffer arguments = scene.arguments().handle();
  const auto make_event = [&] {
    const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    return runtime::create(gpu.device().handle(), info, vkCreateEvent, vkDestroyEvent,
                           "create an event");
  };

  constexpr Scope write{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
  constexpr Scope read{VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT};
  for (const Means means : {Means::memory_barrier, Means::buffer_barrier, Means::barrier2,
                            Means::event, Means::event2}) {
    const std::array events = {make_event(), make_event()};
    gpu.device().run([&](VkCommandBuffer commands) {
      const VkBufferCopy all{.size = written_size};
      vkCmdCopyBuffer(commands, source.handle(), arguments, 1, &all);
      synchronize(commands, means, write, read, arguments, events[0].get());
      fill(source, draw_with_missing_arguments(scene, program, commands));
      synchronize(commands, means, read, write, arguments, events[1].get());
      vkCmdFillBuffer(commands, arguments, 0, written_size, 0);
    });
    scene.check();
  }
}

}  // namespace
}  // namespace downshift::test::draw
