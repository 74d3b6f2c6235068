// The slot pool under contention. Each CPU driver has one queue and fewer threads than slots, but
// its addresses are the host's. So here the queues of two devices share one pool, and the host
// holds slots as the workgroups of a third would.

#include <gmock/gmock.h>

#include <atomic>
#include <future>

#include "passes/lower.h"
#include "tests/passes/workgroup_memory/shaders.h"

namespace downshift::test {
namespace {

using namespace std::chrono_literals;

constexpr uint32_t pooled_words = 10000;
constexpr uint32_t pooled_workgroups = 300;

class SharedPool : public testing::Test {
 protected:
  static constexpr uint32_t slot_count = 32;
  static constexpr uint32_t held_contents = 0xC0FFEE;

  void SetUp() override {
    if (current_driver().family == DriverFamily::other) {
      GTEST_SKIP() << "only a CPU driver can reach the host's memory by address";
    }
    passes::Options options;
    options.target.features = all_features - FeatureSet{Feature::workgroup_memory};
    options.target.lanes_run_in_lockstep = true;
    const auto lowered = std::get<passes::Lowered>(
        passes::lower(isolation_shader(16, pooled_words), options, passes::Stage()));
    ASSERT_THAT(lowered.needs.memory, testing::SizeIs(1));
    pool.assign(lowered.needs.memory[0].bytes / sizeof(uint32_t), held_contents);
    code = lowered.words;
    ir::set_addresses(code, std::array{reinterpret_cast<uint64_t>(pool.data())});
  }

  std::atomic_ref<uint32_t> taken_slots() { return std::atomic_ref(pool.front()); }

  std::span<const uint32_t> slot(size_t index) const {
    const size_t bitmap_words = ir::MemoryBlock::alignment / sizeof(uint32_t);
    const size_t words = (pool.size() - bitmap_words) / slot_count;
    return std::span(pool).subspan(bitmap_words + index * words, words);
  }

  // A device with a queue of its own.
  struct Queue {
    explicit Queue(const Words& code) : kernel(device, {code}, {.buffers = {intact, intact}}) {}

    std::future<void> start() const {
      return std::async(std::launch::async, [this] { kernel.dispatch({pooled_workgroups}); });
    }

    runtime::Instance instance;
    runtime::Device device{instance};
    runtime::Buffer intact{device, Words(pooled_workgroups)};
    runtime::Kernel kernel;
  };

  static void expect_done(std::future<void>& dispatch, const Queue& queue, uint32_t dispatches) {
    if (dispatch.wait_for(60s) == std::future_status::timeout) {
      ADD_FAILURE() << "a workgroup still waits for a slot";
      std::abort();  // A device cannot be destroyed while it runs.
    }
    dispatch.get();
    EXPECT_THAT(queue.intact.read(), testing::Each(dispatches * pooled_words));
  }

  Words pool;
  Words code;
};

TEST_F(SharedPool, KeepsTheWorkgroupsOfTwoQueuesApart) {
  taken_slots() = 0;
  const std::array<Queue, 2> queues = {Queue(code), Queue(code)};
  for (uint32_t round = 1; round <= 4; ++round) {
    std::array running = {queues[0].start(), queues[1].start()};
    expect_done(running[0], queues[0], round);
    expect_done(running[1], queues[1], round);
    EXPECT_EQ(taken_slots(), 0U);
  }
}

TEST_F(SharedPool, LetsTwoQueuesTakeTurnsWithItsLastSlot) {
  if (current_driver().family == DriverFamily::swiftshader) {
    GTEST_SKIP() << "SwiftShader suspends workgroups, so its pools have a slot for each";
  }
  constexpr uint32_t last = 7;
  taken_slots() = 0;
  const std::array<Queue, 2> queues = {Queue(code), Queue(code)};
  for (const Queue& queue : queues) {
    queue.start().get();  // The driver compiles now, and not while it should be waiting.
  }

  std::ranges::fill(pool, held_contents);
  taken_slots() = ~0U;
  std::array running = {queues[0].start(), queues[1].start()};
  for (const std::future<void>& dispatch : running) {
    EXPECT_EQ(dispatch.wait_for(50ms), std::future_status::timeout) << "it ran without a slot";
  }
  taken_slots() &= ~(1U << last);
  expect_done(running[0], queues[0], 2);
  expect_done(running[1], queues[1], 2);

  EXPECT_EQ(taken_slots(), ~(1U << last));
  for (uint32_t index = 0; index < slot_count; ++index) {
    EXPECT_EQ(slot(index)[1] == held_contents, index != last) << "slot " << index;
  }
}

}  // namespace
}  // namespace downshift::test
