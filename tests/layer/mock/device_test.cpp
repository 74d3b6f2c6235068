#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include "plan/plan.h"
#include "samples/runtime/glsl.h"
#include "tests/layer/mock/shaders.h"

namespace downshift::test::mock {
namespace {

using plan::find_in_chain;
using testing::ElementsAre;
using testing::HasSubstr;
using RotateFeatures = VkPhysicalDeviceShaderSubgroupRotateFeatures;

constexpr const char* rotate_extension = "VK_KHR_shader_subgroup_rotate";

Driver complete_driver() {
  Driver driver{
      .api_version = VK_API_VERSION_1_4, .operations = 0x6FF, .has_every_feature_bit = true};
  const plan::DeviceDescription complete = plan::complete_device();
  for (const plan::Extension& extension : complete.extensions()) {
    if (std::ranges::count(driver.extensions, extension.name) == 0) {
      driver.extensions.emplace_back(extension.name);
    }
  }
  return driver;
}

TEST(Instance, GoesDownAsVulkan11AtTheLeast) {
  Driver driver;
  for (const auto& [asked, passed_down] : {std::pair{0u, VK_API_VERSION_1_1},
                                           {VK_API_VERSION_1_0, VK_API_VERSION_1_1},
                                           {VK_API_VERSION_1_3, VK_API_VERSION_1_3}}) {
    const Session session(driver, {}, asked);
    EXPECT_EQ(driver.instance_version, passed_down);
  }
}

TEST(Instance, StaysAtVulkan10UnderALoaderThatKnowsNoMore) {
  Driver driver{.has_vulkan10_loader = true};
  Session session(driver, {}, VK_API_VERSION_1_0);
  EXPECT_EQ(driver.instance_version, VK_API_VERSION_1_0);
  EXPECT_EQ(session.create_device(), VK_SUCCESS);
  EXPECT_THROW(Session(driver, {}, VK_API_VERSION_1_1), std::runtime_error);
}

TEST(Queries, AgreeInEveryFormAndAlias) {
  Driver driver;
  Session session(driver, {{"force_lower", "subgroup_vote, subgroup_ballot, subgroup_arithmetic"},
                           {"workgroup_memory", "16384"}});
  auto vulkan11 = make<VkPhysicalDeviceVulkan11Properties>();
  auto subgroup = make<VkPhysicalDeviceSubgroupProperties>(&vulkan11);
  auto properties = make<VkPhysicalDeviceProperties2>(&subgroup);
  CALL_PHYSICAL(session, vkGetPhysicalDeviceProperties2KHR, &properties);
  EXPECT_EQ(subgroup.supportedOperations, 0x6FFu);
  EXPECT_EQ(vulkan11.subgroupSupportedOperations, 0x6FFu);
  EXPECT_EQ(subgroup.supportedStages, VK_SHADER_STAGE_COMPUTE_BIT);
  EXPECT_EQ(vulkan11.subgroupSupportedStages, VK_SHADER_STAGE_COMPUTE_BIT);
  EXPECT_EQ(subgroup.pNext, &vulkan11);

  VkPhysicalDeviceProperties plain{};
  CALL_PHYSICAL(session, vkGetPhysicalDeviceProperties, &plain);
  EXPECT_EQ(plain.limits.maxComputeSharedMemorySize, 16384u);
  EXPECT_EQ(plain.limits.maxComputeSharedMemorySize,
            properties.properties.limits.maxComputeSharedMemorySize);

  auto rotate = make<RotateFeatures>();
  auto features = make<VkPhysicalDeviceFeatures2>(&rotate);
  CALL_PHYSICAL(session, vkGetPhysicalDeviceFeatures2KHR, &features);
  EXPECT_EQ(rotate.shaderSubgroupRotateClustered, VK_TRUE);
}

TEST(Queries, ListExtensionsByTheUsualProtocol) {
  Driver driver;
  Session session(driver);
  std::array<VkExtensionProperties, 64> extensions{};
  uint32_t count = 1;
  const auto list = [&](const char* layer) {
    return CALL_PHYSICAL(session, vkEnumerateDeviceExtensionProperties, layer, &count,
                         extensions.data());
  };
  EXPECT_EQ(list(nullptr), VK_INCOMPLETE);
  EXPECT_EQ(count, 1u);
  EXPECT_EQ(extensions[0].extensionName, driver.extensions[0]);
  EXPECT_STREQ(extensions[1].extensionName, "");

  count = extensions.size();
  EXPECT_EQ(list(nullptr), VK_SUCCESS);
  const uint32_t presented = count;
  EXPECT_EQ(list("VK_LAYER_DOWNSHIFT_lowering"), VK_SUCCESS);
  EXPECT_EQ(count, presented - driver.extensions.size());
  EXPECT_STREQ(extensions[0].extensionName, rotate_extension);
}

TEST(Queries, PresentNoSubgroupsOnAVulkan10Driver) {
  Driver driver{.api_version = VK_API_VERSION_1_0, .extensions = {}};
  Session session(driver);
  std::array<VkExtensionProperties, 64> extensions{};
  uint32_t count = extensions.size();
  CALL_PHYSICAL(session, vkEnumerateDeviceExtensionProperties, nullptr, &count, extensions.data());
  for (const VkExtensionProperties& extension : extensions) {
    EXPECT_THAT(extension.extensionName, testing::Not(HasSubstr("subgroup")));
  }
}

TEST(CreateDevice, KeepsEmulatedExtensionsAndTheirStructsFromTheDriver) {
  auto last = make<VkPhysicalDeviceVulkan12Features>();
  auto rotate = make<RotateFeatures>(&last);
  rotate.shaderSubgroupRotate = VK_TRUE;
  const std::array names = {rotate_extension, "VK_EXT_shader_subgroup_vote", "VK_ACME_of_a_layer"};

  testing::MockFunction<void(const VkDeviceCreateInfo&)> beneath;
  EXPECT_CALL(beneath, Call).WillOnce([&](const VkDeviceCreateInfo& info) {
    EXPECT_THAT(std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount),
                ElementsAre(names[1], names[2]));
    EXPECT_EQ(find_in_chain<RotateFeatures>(info.pNext), nullptr);
    EXPECT_EQ(find_in_chain<VkPhysicalDeviceVulkan12Features>(info.pNext), &last);
  });
  Driver driver{.on_create_device = beneath.AsStdFunction()};
  EXPECT_EQ(Session(driver).create_device({.pNext = &rotate,
                                           .enabledExtensionCount = names.size(),
                                           .ppEnabledExtensionNames = names.data()}),
            VK_SUCCESS);
}

TEST(CreateDevice, EditsBehindAnUnknownStructInReadOnlyMemory) {
  struct Unknown {
    VkStructureType type = VK_STRUCTURE_TYPE_MAX_ENUM;
    const void* next = nullptr;
    std::array<uint32_t, 4> payload = {1, 2, 3, 4};
  };
  struct Chain {
    VkPhysicalDeviceVulkan14Features features = make<VkPhysicalDeviceVulkan14Features>();
    Unknown unknown{.next = &features};
  };
  // The unknown struct ends where the readable memory does.
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  auto* memory = static_cast<std::byte*>(
      mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  auto* chain = new (memory + page - sizeof(Chain)) Chain;
  chain->features.shaderSubgroupRotate = chain->features.maintenance5 = VK_TRUE;
  ASSERT_EQ(mprotect(memory, page, PROT_READ), 0);
  ASSERT_EQ(mprotect(memory + page, page, PROT_NONE), 0);

  testing::MockFunction<void(const VkDeviceCreateInfo&)> beneath;
  EXPECT_CALL(beneath, Call).WillOnce([&](const VkDeviceCreateInfo& info) {
    const auto nodes = plan::chain_from(info.pNext);
    ASSERT_EQ(nodes.size(), 3u);
    EXPECT_THAT(reinterpret_cast<const Unknown*>(nodes[1])->payload, ElementsAre(1, 2, 3, 4));
    const auto* features = find_in_chain<VkPhysicalDeviceVulkan14Features>(info.pNext);
    EXPECT_EQ(features->shaderSubgroupRotate, VK_FALSE);
    EXPECT_EQ(features->maintenance5, VK_TRUE);
  });
  Driver driver = complete_driver();
  driver.on_create_device = beneath.AsStdFunction();
  Session session(driver, {{"force_lower", "subgroup_rotate"}}, VK_API_VERSION_1_4);
  EXPECT_EQ(session.create_device({.pNext = &chain->unknown}), VK_SUCCESS);
  munmap(memory, 2 * page);
}

TEST(CreateDevice, RefusesWhatIsHidden) {
  Driver driver = complete_driver();
  Session session(driver, {{"hide", "subgroup_rotate"}});
  auto features = make<VkPhysicalDeviceVulkan14Features>();
  features.shaderSubgroupRotateClustered = VK_TRUE;
  EXPECT_EQ(session.create_device({.pNext = &features}), VK_ERROR_FEATURE_NOT_PRESENT);
  EXPECT_THAT(session.log(), HasSubstr("shaderSubgroupRotateClustered is not available"));
  EXPECT_EQ(session.create_device(
                {.enabledExtensionCount = 1, .ppEnabledExtensionNames = &rotate_extension}),
            VK_ERROR_EXTENSION_NOT_PRESENT);
}

TEST(CreateDevice, EnablesLinearDerivativesWhereTheyStandInForQuads) {
  using Derivatives = VkPhysicalDeviceComputeShaderDerivativesFeaturesKHR;
  std::vector<VkBool32> linear;
  Driver driver = complete_driver();
  driver.extensions.emplace_back(VK_KHR_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME);
  driver.on_create_device = [&](const VkDeviceCreateInfo& info) {
    linear.push_back(find_in_chain<Derivatives>(info.pNext)->computeDerivativeGroupLinear);
  };
  for (const VkBool32 quads : {VK_FALSE, VK_TRUE}) {
    auto features = make<Derivatives>();
    features.computeDerivativeGroupQuads = quads;
    Session(driver, {{"passes", "quad_local_ids"}}).create_device({.pNext = &features});
  }
  EXPECT_THAT(linear, ElementsAre(VK_FALSE, VK_TRUE));
}

TEST(CreateDevice, KeepsTheDeviceIndexOfAGroup) {
  Driver driver;
  Session session(driver, {{"passes", "device_index_zero"}});
  const std::array members = {session.physical_device(), session.physical_device()};
  auto group = make<VkDeviceGroupDeviceCreateInfo>();
  group.physicalDeviceCount = members.size();
  group.pPhysicalDevices = members.data();
  ASSERT_EQ(session.create_device({.pNext = &group}), VK_SUCCESS);

  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      #extension GL_EXT_device_group : require
      layout(binding = 0) buffer Data { int index; };
      void main() { index = gl_DeviceIndex; })");
  EXPECT_EQ(driver.modules.at(create_module(session, code)), code);
}

TEST(CreateDevice, LeavesToTheDriverWhatLiesBeyondTheInstancesVersion) {
  auto features = make<VkPhysicalDeviceVulkan12Features>();
  features.drawIndirectCount = VK_TRUE;
  testing::MockFunction<void(const VkDeviceCreateInfo&)> beneath;
  EXPECT_CALL(beneath, Call).WillOnce([&](const VkDeviceCreateInfo& info) {
    EXPECT_EQ(find_in_chain<VkPhysicalDeviceVulkan12Features>(info.pNext), &features);
  });
  Driver driver{.on_create_device = beneath.AsStdFunction()};
  EXPECT_EQ(Session(driver, {}, VK_API_VERSION_1_1).create_device({.pNext = &features}),
            VK_SUCCESS);
  EXPECT_EQ(Session(driver, {}, VK_API_VERSION_1_2).create_device({.pNext = &features}),
            VK_ERROR_FEATURE_NOT_PRESENT);
}

TEST(CreateDevice, TurnsTheDrawParametersExtensionIntoTheFeatureThatTheDriverHas) {
  testing::MockFunction<void(const VkDeviceCreateInfo&)> beneath;
  EXPECT_CALL(beneath, Call).WillOnce([&](const VkDeviceCreateInfo& info) {
    EXPECT_EQ(info.enabledExtensionCount, 0u);
    const auto* features = find_in_chain<VkPhysicalDeviceShaderDrawParametersFeatures>(info.pNext);
    ASSERT_NE(features, nullptr);
    EXPECT_EQ(features->shaderDrawParameters, VK_TRUE);
  });
  Driver driver{
      .has_every_feature_bit = true, .extensions = {}, .on_create_device = beneath.AsStdFunction()};
  const char* name = "VK_KHR_shader_draw_parameters";
  EXPECT_EQ(
      Session(driver).create_device({.enabledExtensionCount = 1, .ppEnabledExtensionNames = &name}),
      VK_SUCCESS);
}

TEST(Shaders, GetAWarningForACapabilityThatIsNeitherNativeNorEmulated) {
  Driver driver;
  Session session(driver);
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_VERTEX_BIT,
                                           "#version 460\nvoid main() { gl_ClipDistance[0] = 1; }");
  auto info = make<VkShaderModuleCreateInfo>();
  info.codeSize = code.size() * sizeof(uint32_t);
  info.pCode = code.data();
  VkShaderModule module = VK_NULL_HANDLE;
  ASSERT_EQ(CALL(session, vkCreateShaderModule, &info, nullptr, &module), VK_SUCCESS);
  EXPECT_EQ(driver.modules.at(module), code);
  EXPECT_THAT(session.log(), testing::ContainsRegex("warning: .*capability ClipDistance, but the "
                                                    "presented device lacks shaderClipDistance"));
}

TEST(Hooks, AreLeftOutWhereNothingNeedsThem) {
  const auto is_hooked = [](Session& session, const char* name) {
    return session.device_command(name) != get_device_proc_addr(nullptr, name);
  };
  Driver driver = complete_driver();
  Session idle(driver, {{"log_level", "error"}});
  Session busy(driver, {{"force_lower", "subgroup_vote"}});
  for (const char* name : {"vkCreateShaderModule", "vkCreateComputePipelines", "vkCreateShadersEXT",
                           "vkGetPipelineKeyKHR"}) {
    EXPECT_FALSE(is_hooked(idle, name)) << name;
    EXPECT_TRUE(is_hooked(busy, name)) << name;
  }
  EXPECT_FALSE(is_hooked(busy, "vkCmdDraw"));
  EXPECT_EQ(busy.instance_command("vkCreateDebugUtilsMessengerEXT"), nullptr)
      << "the driver lacks it";
}

}  // namespace
}  // namespace downshift::test::mock
