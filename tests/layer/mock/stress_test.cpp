// Many objects, many threads, and memory that runs out in the host or the driver.

#include <gmock/gmock.h>

#include <array>
#include <thread>

#include "tests/layer/mock/heap.h"
#include "tests/layer/mock/shaders.h"
#include "tests/support/effort.h"

namespace downshift::test::mock {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::NotNull;
using testing::SizeIs;

class Stress : public testing::Test {
 protected:
  // Makes a module and a pipeline, and destroys the module. Gives the first failure.
  static VkResult use(Session& session, const Words& code) {
    const VkShaderModuleCreateInfo info = module_info(code);
    VkShaderModule module = VK_NULL_HANDLE;
    VkResult result = CALL(session, vkCreateShaderModule, &info, nullptr, &module);
    if (result == VK_SUCCESS) {
      result = create_pipeline(session, compute_info(module));
      CALL(session, vkDestroyShaderModule, module, nullptr);
    }
    return result;
  }

  void use_each(Session& session) const {
    for (const Words& code : shaders) {
      ASSERT_EQ(use(session, code), VK_SUCCESS);
    }
  }

  // Runs `step` once to fill tables that stay, and then `count` times.
  template <typename Step>
  void expect_no_leak(size_t count, const Step& step) {
    step();
    driver.forget_code();
    const int64_t before = live_allocations();
    for (size_t i = 0; i < count; ++i) {
      step();
      driver.forget_code();
    }
    EXPECT_EQ(live_allocations(), before);
    EXPECT_THAT(driver.modules, IsEmpty());
  }

  // Fails the first allocation of `attempt`, then its second, and so on until it needs no more.
  template <typename Attempt>
  static void starve(const Attempt& attempt) {
    for (const Shortage kind : {Shortage::passing, Shortage::lasting}) {
      for (size_t allowed = 0;; allowed += 1 + allowed / (size_t{16} * effort())) {
        std::optional<MemoryShortage> shortage;
        const VkResult result = attempt([&] { shortage.emplace(allowed, kind); });
        const bool has_struck = shortage->has_struck();
        shortage.reset();
        ASSERT_EQ(result, has_struck ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS) << allowed;
        if (!has_struck) {
          ASSERT_GT(allowed, 0u);
          break;
        }
      }
    }
  }

  Driver driver;
  const Settings settings = {{"passes", "subgroup_size_constant"}};
  const Words per_stage = shader_storing("subgroupClusteredAdd(gl_SubgroupSize, 2)");
  const std::array<Words, 3> shaders = {shader_storing("1"),
                                        shader_storing("subgroupClusteredAdd(word, 2)"), per_stage};
};

TEST_F(Stress, ModulesAndPipelinesLeakNothing) {
  Session session(driver, settings);
  expect_no_leak(size_t{1000} * effort() / shaders.size() + 1, [&] { use_each(session); });
}

TEST_F(Stress, InstancesAndDevicesLeakNothing) {
  expect_no_leak(size_t{10} * effort(), [&] {
    Session session(driver, settings);
    use_each(session);
  });
}

// For ThreadSanitizer, mostly.
TEST_F(Stress, ThreadsShareADeviceAndAModuleWhileInstancesComeAndGo) {
  const TemporaryFolder folder;
  Session shared(
      driver,
      {{"passes", "subgroup_size_constant"}, {"log_level", "debug"}, {"dump_dir", folder.path()}});
  VkShaderModule module = create_module(shared, per_stage);
  const size_t rounds = size_t{4} + effort();
  constexpr size_t threads = 4;
  {
    std::array<std::jthread, threads> workers;
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        for (size_t round = 0; round < rounds; ++round) {
          EXPECT_EQ(create_pipeline(shared, compute_info(module)), VK_SUCCESS);
          use_each(shared);
          Driver own_driver;
          Session own(own_driver, settings);
          use_each(own);
        }
      });
    }
  }
  EXPECT_THAT(driver.compiled, SizeIs(threads * rounds * (1 + shaders.size())));
  EXPECT_THAT(std::set(driver.compiled.begin(), driver.compiled.end()), SizeIs(shaders.size()));
  EXPECT_THAT(driver.modules, SizeIs(1));
}

TEST_F(Stress, OutOfMemoryInShadersAndPipelines) {
  Session session(driver, settings);
  use_each(session);
  const std::set expected(driver.compiled.begin(), driver.compiled.end());
  starve([&](const auto& begin_shortage) {
    begin_shortage();
    return use(session, per_stage);
  });
  EXPECT_THAT(driver.modules, IsEmpty());
  EXPECT_EQ(std::set(driver.compiled.begin(), driver.compiled.end()), expected);
}

TEST_F(Stress, OutOfMemoryInDeviceCreation) {
  expect_no_leak(1, [&] {
    std::optional<Session> session;
    starve([&](const auto& begin_shortage) {
      session.emplace(driver, settings);
      begin_shortage();
      return session->create_device();
    });
    use_each(*session);
  });
}

class DriverFailure : public Stress {
 protected:
  VkResult create_batch() {
    const VkComputePipelineCreateInfo info = compute_info(module);
    const std::array infos = {info, info, info};
    pipelines.fill(std::bit_cast<VkPipeline>(uintptr_t{99}));
    return CALL(session, vkCreateComputePipelines, nullptr, 3, infos.data(), nullptr,
                pipelines.data());
  }

  void TearDown() override { EXPECT_THAT(driver.modules, SizeIs(1)) << "temporary ones are left"; }

  Session session{driver, settings};
  VkShaderModule module = create_module(session, per_stage);
  std::array<VkPipeline, 3> pipelines{};
};

TEST_F(DriverFailure, InTheMiddleOfABatchKeepsThePipelinesBeforeIt) {
  driver.room_for_pipelines = 1;
  EXPECT_EQ(create_batch(), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_THAT(pipelines, ElementsAre(NotNull(), nullptr, nullptr));
}

TEST_F(DriverFailure, OfATemporaryModuleFailsItsPipelineWithTheDriversCode) {
  driver.room_for_modules = 1;
  EXPECT_EQ(create_batch(), VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_THAT(pipelines, ElementsAre(NotNull(), nullptr, nullptr));
}

}  // namespace
}  // namespace downshift::test::mock
