// The layer between the real loader and a real driver.

#include <gmock/gmock.h>

#include <array>
#include <future>

#include "tests/support/features.h"
#include "tests/support/gpu.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr FeatureSet clustered = {Feature::subgroup_clustered};

Words input() {
  return {1, 2, 30, 40};
}
Words pair_sums() {
  return {3, 3, 70, 70};
}

runtime::Shader shader_storing(const std::string& expression,
                               runtime::SpirvVersion version = runtime::SpirvVersion::v1_3) {
  const std::string extension = version == runtime::SpirvVersion::v1_0
                                    ? "GL_ARB_shader_group_vote"
                                    : "GL_KHR_shader_subgroup_clustered";
  return {runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT,
                                "#version 450\n#extension " + extension + R"( : require
      layout(local_size_x = 4) in;
      layout(binding = 0) buffer In { uint inputs[]; };
      layout(binding = 1) buffer Out { uint outputs[]; };
      void main() {
        uint x = inputs[gl_LocalInvocationIndex];
        outputs[gl_LocalInvocationIndex] = )" +
                                    expression + "; }",
                                version)};
}

runtime::Shader pair_sum_shader() {
  return shader_storing("subgroupClusteredAdd(x, 2)");
}

Words run_pair_sums(const runtime::Device& device) {
  const runtime::Buffer in(device, input());
  const runtime::Buffer out(device, Words(4));
  runtime::Kernel(device, pair_sum_shader(), {.buffers = {in, out}}).dispatch();
  return out.read();
}

TEST(Layer, LowersForApplicationsOfEveryVersion) {
  const runtime::Shader shader = pair_sum_shader();
  for (const uint32_t version :
       {VK_API_VERSION_1_1, VK_API_VERSION_1_2, VK_API_VERSION_1_3, VK_API_VERSION_1_4}) {
    const Gpu gpu({.force_lower = clustered, .api_version = version});
    EXPECT_NE(gpu.presented().subgroup.supportedOperations & VK_SUBGROUP_FEATURE_CLUSTERED_BIT, 0u);
    EXPECT_EQ(gpu.compute(shader, input(), 4), pair_sums());
    EXPECT_TRUE(gpu.rewrote(shader.code));
  }
}

TEST(Layer, GivesAVulkan10ApplicationTheOlderExtensions) {
  const Gpu gpu({.force_lower = {Feature::subgroup_vote}, .api_version = VK_API_VERSION_1_0});
  EXPECT_TRUE(gpu.presented().has_extension("VK_EXT_shader_subgroup_vote"));
  const runtime::Shader shader =
      shader_storing("uint(anyInvocationARB(x == 30))", runtime::SpirvVersion::v1_0);
  EXPECT_THAT(gpu.compute(shader, input(), 4), Each(1u));
  EXPECT_TRUE(gpu.rewrote(shader.code));
}

TEST(Layer, KeepsInstancesApartAndServesManyThreads) {
  const Gpu lowering({.force_lower = clustered});
  const Gpu hiding({.settings = {{"hide", "subgroup_rotate"}}});
  EXPECT_TRUE(lowering.presented().has_extension("VK_KHR_shader_subgroup_rotate"));
  EXPECT_FALSE(hiding.presented().has_extension("VK_KHR_shader_subgroup_rotate"));

  std::array<std::future<Words>, 4> threads;
  for (std::future<Words>& thread : threads) {
    thread = std::async(std::launch::async,
                        [&] { return run_pair_sums(runtime::Device(lowering.instance())); });
  }
  for (std::future<Words>& thread : threads) {
    EXPECT_EQ(thread.get(), pair_sums());
  }
}

TEST(Layer, TellsTheMessengerWhyAShaderFailed) {
  Gpu gpu({.force_lower = clustered});
  runtime::Shader shader = pair_sum_shader();
  shader.code.pop_back();
  EXPECT_THROW(gpu.compute(shader, input(), 4), runtime::VulkanError);
  EXPECT_THAT(gpu.take_messages(),
              ElementsAre(testing::ContainsRegex(
                  "shader [0-9a-f]{16}, entry point 'main': not valid SPIR-V")));
}

TEST(Layer, FailsInstanceCreationForAnInvalidSetting) {
  std::string heard;
  const runtime::InstanceOptions options = {
      .layers = {{downshift_layer, {{"force_lower", "clustered"}}}},
      .on_message = [&](std::string_view message) { heard += message; }};
  EXPECT_THROW(runtime::Instance{options}, runtime::VulkanError);
  EXPECT_THAT(heard, AllOf(HasSubstr("'clustered'"), HasSubstr("nearest is subgroup_clustered")));
}

// Above, validation checks the application against what is presented. Beneath, where the other
// tests have it, it checks the layer against the driver.
TEST(Layer, WorksBeneathTheValidationLayer) {
  std::vector<std::string> heard;
  const runtime::Instance instance(
      {.layers = {{validation_layer}, {downshift_layer, {{"force_lower", to_list(clustered)}}}},
       .on_message = [&](std::string_view message) { heard.emplace_back(message); }});
  const runtime::Device device(instance);
  EXPECT_EQ(run_pair_sums(device), pair_sums());
  EXPECT_THAT(heard, testing::IsEmpty());
}

TEST(Layer, LetsValidationAboveItCatchWhatIsHidden) {
  std::string heard;
  const runtime::Instance instance(
      {.layers = {{validation_layer}, {downshift_layer, {{"hide", to_list(clustered)}}}},
       .on_message = [&](std::string_view message) { heard += message; }});
  const runtime::Device device(instance);
  try {
    const runtime::ShaderStage stage(device, pair_sum_shader(), VK_SHADER_STAGE_COMPUTE_BIT);
  } catch (const runtime::VulkanError& refusal) {
    heard += refusal.what();  // The layer may object too.
  }
  EXPECT_THAT(heard, HasSubstr("VUID-VkShaderModuleCreateInfo-pCode-08740"));
}

// On Debian 12 that is 1.3.239.
TEST(SystemLoader, PassesTheOtherTests) {
  const std::string loader = require_installed(DOWNSHIFT_SYSTEM_LOADER, "DOWNSHIFT_SYSTEM_LOADER");
  // An old loader finds the machine's implicit layers wherever it can find the machine's driver.
  const std::string driver(is_on_system_driver() ? "swiftshader" : current_driver().name);
  const Finished finished =
      run_program({std::filesystem::read_symlink("/proc/self/exe"), "--driver=" + driver,
                   "--gtest_filter=Layer.*"},
                  {{"LD_PRELOAD", loader}, {"LD_LIBRARY_PATH", DOWNSHIFT_VALIDATION_LIBRARY_DIR}});
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_THAT(finished.err, Not(HasSubstr("cannot be preloaded")));
}

TEST(Layer, WarnsOnceOfAnUnwritableDumpFolderAndCarriesOn) {
  std::vector<std::string> heard;
  const runtime::Instance instance(
      {.layers = {{downshift_layer, {{"dump_dir", "/dev/null/dump"}}}},
       .on_message = [&](std::string_view message) { heard.emplace_back(message); }});
  const runtime::Device device(instance);
  for (const char* expression : {"x", "x + 1"}) {
    const runtime::Shader shader = shader_storing(expression);
    const runtime::ShaderStage stage(device, shader, VK_SHADER_STAGE_COMPUTE_BIT);
  }
  EXPECT_THAT(heard, ElementsAre(HasSubstr("/dev/null/dump")));
}

TEST(Layer, ListsItselfAmongTheTools) {
  const Gpu gpu;
  VkPhysicalDevice device = gpu.presented().physical_device;
  uint32_t count = 0;
  ASSERT_EQ(vkGetPhysicalDeviceToolProperties(device, &count, nullptr), VK_SUCCESS);
  ASSERT_EQ(count, 2U);
  std::vector<VkPhysicalDeviceToolProperties> tools(
      count, {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES});
  for (const uint32_t room : {0U, 1U, 2U}) {
    count = room;
    EXPECT_EQ(vkGetPhysicalDeviceToolProperties(device, &count, tools.data()),
              room < 2 ? VK_INCOMPLETE : VK_SUCCESS);
    EXPECT_EQ(count, room);
  }
  EXPECT_STREQ(tools[0].layer, downshift_layer);
  EXPECT_STREQ(tools[1].layer, validation_layer);
}

}  // namespace
}  // namespace downshift::test
