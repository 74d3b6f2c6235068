// The setting, and spilled memory under all kinds of dispatch. Both drivers have 32 KiB.

#include <gmock/gmock.h>

#include "tests/passes/workgroup_memory/shaders.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

Words reads_of_48_kib() {
  return workgroup_shader(64, "shared uint t[12288];", R"(
    for (uint k = i; k < 12288; k += 64) t[k] = inp[k & 4095];
    barrier();
    if (i == 0) o[0] = t[3 * inp[4095]];)");
}

TEST(WorkgroupMemory, IsTheDriversOwnByDefault) {
  EXPECT_EQ(Gpu().presented().properties.limits.maxComputeSharedMemorySize,
            runtime::Abilities(runtime::Instance()).properties.limits.maxComputeSharedMemorySize);
}

TEST(WorkgroupMemory, HoldsOneArrayThatIsLargerThanTheRealLimit) {
  const Gpu gpu(presenting(49152));
  EXPECT_EQ(gpu.presented().properties.limits.maxComputeSharedMemorySize, 49152);
  EXPECT_EQ(gpu.compute({reads_of_48_kib()}, tabulate(4096, std::identity()), 1), Words{4093});
}

TEST(WorkgroupMemory, LeavesAShaderThatFitsAlone) {
  const Gpu gpu(presenting(65536));
  const Words code = isolation_shader(64, 8192);
  EXPECT_EQ(gpu.compute({code}, {}, 1), Words{8192});
  EXPECT_FALSE(gpu.rewrote(code));
}

TEST(WorkgroupMemory, EnforcesASmallerLimitAndNamesTheSetting) {
  Gpu gpu(presenting(20000));
  EXPECT_EQ(gpu.presented().properties.limits.maxComputeSharedMemorySize, 20000);
  EXPECT_EQ(gpu.compute({isolation_shader(64, 5000)}, {}, 1), Words{5000});
  EXPECT_THROW(gpu.compute({isolation_shader(64, 5001)}, {}, 1), runtime::VulkanError);
  EXPECT_THAT(gpu.take_messages(),
              Contains(AllOf(HasSubstr("20004"), HasSubstr("workgroup_memory"))));
}

TEST(WorkgroupMemory, WinsOverAProfile) {
  GpuOptions options = presenting(49152);
  options.settings["profile"] = "raspberry-pi-4";
  Gpu gpu(options);
  gpu.take_messages();  // Of what else in the profile is not matched.
  EXPECT_EQ(gpu.presented().properties.limits.maxComputeSharedMemorySize, 49152);
  EXPECT_EQ(gpu.compute({reads_of_48_kib()}, tabulate(4096, std::identity()), 1), Words{4093});
}

TEST(WorkgroupMemory, SpillsAboveTheLeastLimitWhenForced) {
  const Gpu gpu({.force_lower = {Feature::workgroup_memory}});
  const Words code = isolation_shader(64, 4097);
  EXPECT_EQ(gpu.compute({code}, {}, 1), Words{4097});
  EXPECT_TRUE(gpu.rewrote(code));
}

TEST(WorkgroupMemory, KeepsTheBusiestVariableInRealMemory) {
  const Gpu gpu(presenting(49152));
  const Words code = workgroup_shader(64, R"(
    shared uint seldom[6144];
    shared uint often[6144];
    uint peek(uint k) { return often[k]; })",
                                      R"(
    seldom[i] = i; seldom[64 + i] = 1; seldom[128 + i] = 2;
    often[i] = 1;
    barrier();
    uint sum = seldom[63 - i];
    for (uint k = 0; k < 64; ++k) sum += peek(k);
    o[i] = sum;)");
  EXPECT_EQ(gpu.compute({code}, {}, 64), tabulate(64, [](uint32_t i) { return 127 - i; }));
  EXPECT_THAT(gpu.lowered_assembly(code),
              AllOf(HasSubstr("\"often\""), Not(HasSubstr("\"seldom\""))));
}

TEST(WorkgroupMemory, KeepsWorkgroupsApartAt128KiB) {
  const Gpu gpu(presenting(131072));
  EXPECT_THAT(gpu.compute({isolation_shader(64, 32768)}, {}, 80, {80}), Each(32768));
}

TEST(WorkgroupMemory, ServesCoarsenedWorkgroups) {
  GpuOptions options = presenting(65536);
  options.subgroup_size = 32;
  options.force_lower = {Feature::large_workgroups};
  EXPECT_THAT(Gpu(options).compute({isolation_shader(512, 16384)}, {}, 4, {4}), Each(16384));
}

TEST(WorkgroupMemory, FollowsSpecialization) {
  const Gpu gpu(presenting(65536));
  const Words code =
      workgroup_shader(1, "layout(constant_id = 3) const uint N = 4; shared uint t[N * 2];",
                       "t[N * 2 - inp[0]] = N; barrier(); o[0] = t[N * 2 - 1];");
  EXPECT_EQ(gpu.compute({code}, {1}, 1), Words{4});
  EXPECT_FALSE(gpu.rewrote(code));
  EXPECT_EQ(gpu.compute({code, {{3, runtime::bytes_of(8000U)}}}, {1}, 1), Words{8000});
  EXPECT_TRUE(gpu.rewrote(code));
}

// Far more workgroups than slots, so one that kept its slot would hang the rest.
TEST(WorkgroupMemory, GivesSlotsBackAfterEarlyReturns) {
  const Gpu gpu(presenting(49152));
  const Words code = workgroup_shader(32, "shared uint t[10000];", R"(
    if (gl_WorkGroupID.x % 3 == 0) return;
    t[i * 300] = gl_WorkGroupID.x;
    barrier();
    for (uint k = 0; k < 32; ++k) if (k == i && k != 7) return;
    o[gl_WorkGroupID.x] = t[9000];)");
  EXPECT_EQ(gpu.compute({code}, {}, 600, {600}),
            tabulate(600, [](uint32_t group) { return group % 3 == 0 ? 0 : group; }));
}

TEST(WorkgroupMemory, ContainsAStrayIndex) {
  const Gpu gpu(presenting(49152));
  const Words code = workgroup_shader(32, "shared uint t[10000];", R"(
    t[inp[0] - 16384 * (i & 3) + i / 4] = 0xFFFFFFFF;
    barrier();
    o[gl_WorkGroupID.x] = 1;)");
  EXPECT_THAT(gpu.compute({code}, {0U - 64}, 100, {100}), Each(1));
}

// No barrier parts the two dispatches, whose shaders share a pool.
TEST(WorkgroupMemory, RunsAMillionWorkgroupsFromIndirectDispatches) {
  const Gpu gpu(presenting(49152));
  const auto shader_with = [](const std::string& words) {
    return runtime::Shader{workgroup_shader(2, "shared uint t[" + words + "];", R"(
      const uint group = gl_WorkGroupID.y * 1000 + gl_WorkGroupID.x;
      t[i * 9000] = group;
      barrier();
      if (i == 0 && t[9000] == group) atomicAdd(o[gl_WorkGroupID.y], 1);)")};
  };
  const runtime::Buffer arguments(gpu.device(), Words{1000, 500, 1});
  const runtime::Buffer counts(gpu.device(), Words(500));
  const runtime::Kernel one(gpu.device(), shader_with("10000"), {.buffers = {arguments, counts}});
  const runtime::Kernel other(gpu.device(), shader_with("12000"), {.buffers = {arguments, counts}});
  gpu.device().run([&](VkCommandBuffer commands) {
    for (const runtime::Kernel* kernel : {&one, &other}) {
      kernel->bind(commands);
      vkCmdDispatchIndirect(commands, arguments.handle(), 0);
    }
  });
  EXPECT_THAT(counts.read(), Each(2000));
}

}  // namespace
}  // namespace downshift::test
