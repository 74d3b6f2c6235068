// Findings on their way from a real driver to the messenger and the report.

#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <future>
#include <thread>

#include "rewriter/report/records.h"
#include "samples/runtime/graphics.h"
#include "samples/runtime/secondary.h"
#include "tests/layer/faulty_shaders.h"

namespace downshift::test {
namespace {

using runtime::check;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

// A command buffer that dispatches a faulty shader, and everything that its end can be learnt from.
class FaultyWork {
 public:
  FaultyWork(const runtime::Device& device, uint32_t index)
      : device_(device.handle()),
        queue_(device.queue()),
        data_(device, Words{index, 0}),
        kernel_(device, {indexing_shader(index)}, {.buffers = {data_}}) {
    using runtime::create;
    const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                                nullptr, VK_SEMAPHORE_TYPE_TIMELINE};
    semaphore_ =
        create(device_, VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline},
               vkCreateSemaphore, vkDestroySemaphore, "create a semaphore");
    fence_ = create(device_, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, vkCreateFence,
                    vkDestroyFence, "create a fence");
    pool_ = create(device_,
                   VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .queueFamilyIndex = device.queue_family()},
                   vkCreateCommandPool, vkDestroyCommandPool, "create a command pool");
    const VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = pool_.get(),
        .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(device_, &allocation, &commands_), "allocate commands");
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands_, &begin), "begin commands");
    kernel_.bind(commands_);
    vkCmdDispatch(commands_, 1, 1, 1);
    check(vkEndCommandBuffer(commands_), "end commands");
  }
  FaultyWork(const FaultyWork&) = delete;
  FaultyWork& operator=(const FaultyWork&) = delete;
  ~FaultyWork() { wait_for_fence(); }

  void submit() {
    VkFence fence = fence_.get();
    check(vkResetFences(device_, 1, &fence), "reset a fence");
    const VkCommandBufferSubmitInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                                nullptr, commands_};
    const VkSemaphoreSubmitInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr,
                                          semaphore_.get(), ++submissions_,
                                          VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkSubmitInfo2 batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                 .commandBufferInfoCount = 1,
                                 .pCommandBufferInfos = &commands,
                                 .signalSemaphoreInfoCount = 1,
                                 .pSignalSemaphoreInfos = &signal};
    check(vkQueueSubmit2(queue_, 1, &batch, fence), "submit");
  }

  void wait_for_device() const { vkDeviceWaitIdle(device_); }
  void wait_for_queue() const { vkQueueWaitIdle(queue_); }

  void wait_for_fence() const {
    VkFence fence = fence_.get();
    vkWaitForFences(device_, 1, &fence, VK_TRUE, UINT64_MAX);
  }

  void poll_fence() const {
    while (vkGetFenceStatus(device_, fence_.get()) == VK_NOT_READY) {
      std::this_thread::yield();
    }
  }

  void wait_for_semaphore() const {
    VkSemaphore semaphore = semaphore_.get();
    const VkSemaphoreWaitInfo info = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &submissions_};
    vkWaitSemaphores(device_, &info, UINT64_MAX);
  }

  void poll_semaphore() const {
    for (uint64_t value = 0; value < submissions_; std::this_thread::yield()) {
      check(vkGetSemaphoreCounterValue(device_, semaphore_.get(), &value), "read a semaphore");
    }
  }

 private:
  VkDevice device_;
  VkQueue queue_;
  runtime::Buffer data_;
  runtime::Kernel kernel_;
  runtime::Owned<VkSemaphore> semaphore_;
  runtime::Owned<VkFence> fence_;
  runtime::Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  uint64_t submissions_ = 0;
};

class Findings : public testing::Test {
 protected:
  GpuOptions with(std::map<std::string, std::string> settings = {}) const {
    GpuOptions options = checking_bounds();
    options.settings.merge(settings);
    options.settings["report_file"] = folder.path() / "report";
    return options;
  }

  std::vector<rewriter::FindingRecord> reported() const {
    return rewriter::parse_report(read_text(folder.path() / "report")).findings;
  }

  static void run_faulty(const runtime::Device& device, const Words& code, uint32_t index) {
    const runtime::Buffer data(device, Words{index, 0});
    runtime::Kernel(device, {code}, {.buffers = {data}}).dispatch();
  }

  TemporaryFolder folder;
};

TEST_F(Findings, AreOutWhenAnyWaitReturns) {
  Gpu gpu(with());
  uint32_t index = 10;
  for (const auto wait :
       {&FaultyWork::wait_for_device, &FaultyWork::wait_for_queue, &FaultyWork::wait_for_fence,
        &FaultyWork::poll_fence, &FaultyWork::wait_for_semaphore, &FaultyWork::poll_semaphore}) {
    FaultyWork work(gpu.device(), ++index);
    work.submit();
    (work.*wait)();
    EXPECT_THAT(gpu.take_messages(), ElementsAre(is_wild_index(index)));
    EXPECT_THAT(reported(), SizeIs(index - 10));
  }
}

TEST_F(Findings, AppearOnceAndAreCountedWhenCommandsAreReused) {
  Gpu gpu(with());
  FaultyWork work(gpu.device(), 7);
  for (uint64_t round = 1; round <= 3; ++round) {
    work.submit();
    work.wait_for_fence();
    ASSERT_THAT(reported(), SizeIs(1));
    EXPECT_EQ(reported().front().count, round * faulty_invocations);
  }
  EXPECT_THAT(gpu.take_messages(), ElementsAre(is_wild_index(7)));
}

TEST_F(Findings, AppearOnceForDevicesOnManyThreads) {
  Gpu gpu(with());
  const Words code = indexing_shader(0);
  std::array<std::future<void>, 3> threads;
  for (std::future<void>& thread : threads) {
    thread = std::async(std::launch::async,
                        [&] { run_faulty(runtime::Device(gpu.instance()), code, 9); });
  }
  std::ranges::for_each(threads, [](std::future<void>& thread) { thread.get(); });
  EXPECT_THAT(gpu.take_messages(), ElementsAre(is_wild_index(9)));
  EXPECT_EQ(reported().at(0).count, threads.size() * faulty_invocations);
}

TEST_F(Findings, ComeFromDrawsInSecondaryCommandBuffers) {
  Gpu gpu(with());
  const runtime::Canvas canvas(gpu.device(), {2, 2});
  const runtime::GraphicsPipeline pipeline(gpu.device(), canvas, faulty_graphics());
  const runtime::SecondaryCommands secondary(gpu.device());
  VkCommandBuffer draws = secondary.begin(canvas.render_pass());
  pipeline.bind(draws);
  vkCmdDraw(draws, 3, 1, 0, 0);
  secondary.end();
  canvas.render([&](VkCommandBuffer commands) { vkCmdExecuteCommands(commands, 1, &draws); },
                VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
  EXPECT_THAT(gpu.take_messages(), UnorderedElementsAre(is_faulty_vertex(), is_faulty_pixel()));
}

// The layer enables buffer addresses by itself, as an extension or as a feature.
TEST_F(Findings, ReachApplicationsOfOlderVersions) {
  for (const uint32_t version : {VK_API_VERSION_1_0, VK_API_VERSION_1_1, VK_API_VERSION_1_2}) {
    GpuOptions options = with();
    options.api_version = version;
    Gpu gpu(options);
    run_faulty(gpu.device(), indexing_shader(0, runtime::SpirvVersion::v1_0), 4);
    EXPECT_THAT(gpu.take_messages(), ElementsAre(is_wild_index(4)));
  }
}

TEST_F(Findings, ThatAreSuppressedReachOnlyTheReport) {
  const Words known = indexing_shader(1);
  write_text(folder.path() / "known.txt", "check=bounds shader=" + base::shader_hash(known));
  Gpu gpu(with({{"suppressions", folder.path() / "known.txt"}}));
  run_faulty(gpu.device(), known, 5);
  run_faulty(gpu.device(), indexing_shader(2), 6);
  EXPECT_THAT(gpu.take_messages(), ElementsAre(is_wild_index(6)));
  using Record = rewriter::FindingRecord;
  EXPECT_THAT(reported(), ElementsAre(testing::Field(&Record::suppressed, true),
                                      testing::Field(&Record::suppressed, false)));
}

TEST_F(Findings, ComeBesideThoseOfGpuAssistedValidation) {
  const Words overrun = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
      layout(binding = 0) buffer Data { uint index; uint words[]; };
      void main() { words[0] = words[index]; })");
  runtime::Layer downshift = {downshift_layer, checking_bounds().settings};
  downshift.settings["skip_shaders"] = base::shader_hash(overrun);
  const runtime::Layer validation = {validation_layer};
  for (const auto& layers : {std::vector{downshift, validation}, {validation, downshift}}) {
    std::vector<std::string> heard;
    // As a layer setting it would have to be a VkBool32, and the runtime passes only text.
    setenv("VK_KHRONOS_VALIDATION_GPUAV_ENABLE", "1", 1);
    const runtime::Instance instance(
        {.layers = layers, .on_message = [&](std::string_view text) { heard.emplace_back(text); }});
    unsetenv("VK_KHRONOS_VALIDATION_GPUAV_ENABLE");
    const runtime::Device device(instance);
    heard.clear();  // It tells of the features that it turns on.
    run_faulty(device, indexing_shader(0), 1);
    EXPECT_THAT(heard, IsEmpty()) << layers.front().name;
    run_faulty(device, indexing_shader(0), 8);
    EXPECT_THAT(heard, ElementsAre(is_wild_index(8))) << layers.front().name;
    run_faulty(device, overrun, 100);
    EXPECT_THAT(heard, testing::Contains(testing::HasSubstr("out of bounds")))
        << layers.front().name;
  }
}

}  // namespace
}  // namespace downshift::test
