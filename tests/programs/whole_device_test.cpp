// `imitate = all` on a real driver: lavapipe as SwiftShader, and as devices that are not here.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/gpu.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

using Dumped = nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Dumped vulkaninfo(const std::string& path, Variables variables = {}) {
  variables["DISPLAY"] = "";
  const Finished finished = run_program(
      {require_installed(DOWNSHIFT_VULKANINFO, "DOWNSHIFT_VULKANINFO"), "--json", "--output", path},
      variables);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return Dumped::parse(read_text(path)).at("capabilities").at("device");
}

// Judges by names alone, so that it owes nothing to the registry's tables.
bool promises_more(const std::string& path, const Dumped& shown, const Dumped& real) {
  const auto has = [&](const char* word) { return path.find(word) != std::string::npos; };
  if (shown.is_boolean()) {
    return shown == true && real != true;
  }
  if (shown.is_number() && real.is_number()) {
    const bool is_lower_better = (has("/min") && !has("MemoryMap")) || has("Granularity") ||
                                 has("OffsetAlignment") || has("PitchAlignment") || has("Atom") ||
                                 has("SizeAlignment") || path.ends_with("Range/0");
    return is_lower_better ? shown < real : shown > real;
  }
  return shown != real;
}

void collect_excess(const std::string& path, const Dumped& shown, const Dumped& real,
                    std::vector<std::string>& excess) {
  const bool is_flags = shown.is_array() && (shown.empty() || shown.front().is_string());
  if (is_flags) {
    for (const Dumped& flag : shown) {
      if (std::ranges::find(real, flag) == real.end()) {
        excess.push_back(path + " has " + flag.dump());
      }
    }
  } else if (shown.is_structured()) {
    for (const auto& item : shown.items()) {
      const Dumped::json_pointer step("/" + item.key());
      collect_excess(path + "/" + item.key(), item.value(),
                     real.contains(step) ? real.at(step) : Dumped(), excess);
    }
  } else if (promises_more(path, shown, real)) {
    excess.push_back(path + " is " + shown.dump() + ", not " + real.dump());
  }
}

std::vector<std::string> excess_of(const Dumped& shown, const Dumped& real) {
  std::vector<std::string> excess;
  for (const char* section : {"extensions", "features", "properties", "formats"}) {
    collect_excess(section, shown.at(section), real.at(section), excess);
  }
  collect_excess(
      "queueFlags", shown.at("queueFamiliesProperties")[0]["VkQueueFamilyProperties"]["queueFlags"],
      real.at("queueFamiliesProperties")[0]["VkQueueFamilyProperties"]["queueFlags"], excess);
  // These name the real driver's caches and memory, and its clock.
  std::erase_if(excess, [](const std::string& line) {
    return line.find("UUID") != std::string::npos ||
           line.find("timestampPeriod") != std::string::npos;
  });
  return excess;
}

TEST(WholeDevice, ShowsVulkaninfoNothingThatSwiftShaderLacks) {
  const TemporaryFolder folder;  // The loader would take a file in the working one for a manifest.
  const std::string dump = folder.path() / "swiftshader.json";
  const std::string scratch = folder.path() / "other.json";
  const std::string_view own_driver = current_driver().name;
  select_driver("swiftshader");
  const Dumped real = vulkaninfo(dump);
  select_driver(own_driver);
  EXPECT_GT(excess_of(vulkaninfo(scratch), real).size(), 100);

  const Dumped shown = vulkaninfo(scratch, {{"VK_INSTANCE_LAYERS", downshift_layer},
                                            {"VK_DOWNSHIFT_PROFILE", dump},
                                            {"VK_DOWNSHIFT_IMITATE", "all"}});
  EXPECT_THAT(excess_of(shown, real), testing::IsEmpty());
  for (const char* same : {"apiVersion", "deviceName", "vendorID", "deviceID", "driverVersion"}) {
    EXPECT_EQ(shown["properties"]["VkPhysicalDeviceProperties"][same],
              real["properties"]["VkPhysicalDeviceProperties"][same]);
  }
  EXPECT_GT(shown["extensions"].size(), real["extensions"].size() * 3 / 4);
}

// Every device has something that lavapipe cannot match, and says so.
class ImitatedGpu : public Gpu {
 public:
  explicit ImitatedGpu(const std::string& preset)
      : Gpu({.settings = {{"profile", preset}, {"imitate", "all"}}}) {
    EXPECT_THAT(take_messages(), testing::Each(HasSubstr("is not matched in")));
  }

  VkPhysicalDevice physical_device() const { return presented().physical_device; }
};

TEST(WholeDevice, AnswersOldAndNewQueriesAlike) {
  const ImitatedGpu gpu("raspberry-pi-5");
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
                                          &driver};
  VkPhysicalDeviceMeshShaderPropertiesEXT unknown{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT, &core, 77};
  VkPhysicalDeviceProperties2 chained{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &unknown};
  vkGetPhysicalDeviceProperties2(gpu.physical_device(), &chained);
  VkPhysicalDeviceProperties plain{};
  vkGetPhysicalDeviceProperties(gpu.physical_device(), &plain);

  for (const VkPhysicalDeviceProperties* properties : {&plain, &chained.properties}) {
    EXPECT_STREQ(properties->deviceName, "V3D 7.1.10.2");
    EXPECT_EQ(properties->vendorID, 0x14E4);
    EXPECT_EQ(VK_API_VERSION_MINOR(properties->apiVersion), 3);
    EXPECT_EQ(properties->limits.maxPushConstantsSize, 128);
  }
  EXPECT_EQ(driver.driverID, VK_DRIVER_ID_MESA_V3DV);
  EXPECT_EQ(core.driverID, VK_DRIVER_ID_MESA_V3DV);
  EXPECT_STREQ(core.driverName, driver.driverName);
  EXPECT_EQ(unknown.maxTaskWorkGroupTotalCount, 77) << "a device leaves an unknown struct alone";
}

TEST(WholeDevice, ListsOnlyItsOwnLayoutsForHostCopies) {
  const auto layouts_of = [](const Gpu& gpu, uint32_t room) {
    std::vector<VkImageLayout> layouts(room);
    VkPhysicalDeviceHostImageCopyProperties lists{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_IMAGE_COPY_PROPERTIES, nullptr, room,
        layouts.data()};
    VkPhysicalDeviceProperties2 root{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &lists};
    vkGetPhysicalDeviceProperties2(gpu.presented().physical_device, &root);
    layouts.resize(lists.copySrcLayoutCount);
    return layouts;
  };
  const auto preinitialized = testing::Contains(VK_IMAGE_LAYOUT_PREINITIALIZED);
  EXPECT_THAT(layouts_of(Gpu(), 99), preinitialized);
  const ImitatedGpu gpu("swiftshader");
  EXPECT_THAT(layouts_of(gpu, 99), AllOf(testing::SizeIs(17), testing::Not(preinitialized)));
  EXPECT_THAT(layouts_of(gpu, 3), testing::SizeIs(3));
}

TEST(WholeDevice, RefusesFeaturesAndWithholdsCommands) {
  ImitatedGpu gpu("adreno-650");
  EXPECT_NE(vkGetDeviceProcAddr(gpu.device().handle(), "vkCmdDispatchBase"), nullptr);
  EXPECT_EQ(vkGetDeviceProcAddr(gpu.device().handle(), "vkCmdBeginRendering"), nullptr);
  EXPECT_EQ(vkGetDeviceProcAddr(gpu.device().handle(), "vkWaitSemaphores"), nullptr);

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkPhysicalDeviceFeatures features{
      .geometryShader = VK_TRUE, .logicOp = VK_TRUE, .sparseBinding = VK_TRUE};
  VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                          .queueCreateInfoCount = 1,
                          .pQueueCreateInfos = &queue,
                          .pEnabledFeatures = &features};
  VkDevice device = VK_NULL_HANDLE;
  EXPECT_EQ(vkCreateDevice(gpu.physical_device(), &info, nullptr, &device),
            VK_ERROR_FEATURE_NOT_PRESENT);
  EXPECT_THAT(
      gpu.take_messages(),
      testing::Contains(HasSubstr("logicOp, sparseBinding are not available on Adreno 650")));

  const char* extension = VK_EXT_MESH_SHADER_EXTENSION_NAME;
  info.pEnabledFeatures = nullptr;
  info.enabledExtensionCount = 1;
  info.ppEnabledExtensionNames = &extension;
  EXPECT_EQ(vkCreateDevice(gpu.physical_device(), &info, nullptr, &device),
            VK_ERROR_EXTENSION_NOT_PRESENT);
  EXPECT_THAT(gpu.take_messages(), testing::Contains(HasSubstr(extension)));
}

VkResult try_layout(const Gpu& gpu, uint32_t push_bytes, uint32_t sets, uint32_t buffers_each) {
  VkDevice device = gpu.device().handle();
  const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, buffers_each,
                                                VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo set_info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 1,
      .pBindings = &binding};
  VkDescriptorSetLayout set = VK_NULL_HANDLE;
  EXPECT_EQ(vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set), VK_SUCCESS);
  const std::vector all(sets, set);
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 4, push_bytes - 4};
  const VkPipelineLayoutCreateInfo info = {
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, sets, all.data(), 1, &range};
  VkPipelineLayout layout = VK_NULL_HANDLE;
  const VkResult result = vkCreatePipelineLayout(device, &info, nullptr, &layout);
  vkDestroyPipelineLayout(device, layout, nullptr);
  vkDestroyDescriptorSetLayout(device, set, nullptr);
  return result;
}

TEST(WholeDevice, HoldsPipelineLayoutsToItsLimits) {
  ImitatedGpu gpu("vulkan-1.1-minimum");
  EXPECT_EQ(try_layout(gpu, 128, 4, 1), VK_SUCCESS);
  EXPECT_EQ(try_layout(gpu, 132, 5, 1), VK_ERROR_UNKNOWN);
  EXPECT_THAT(
      gpu.take_messages(),
      ElementsAre(AllOf(HasSubstr("maxBoundDescriptorSets is 4, and this takes 5"),
                        HasSubstr("maxPushConstantsSize is 128, and this takes 132"),
                        HasSubstr("maxPerStageDescriptorStorageBuffers is 4, and this takes 5"))));
  EXPECT_EQ(try_layout(Gpu({.settings = {{"profile", "swiftshader"}}}), 132, 5, 1), VK_SUCCESS);
}

TEST(WholeDevice, HoldsImagesToItsFormats) {
  ImitatedGpu gpu("vulkan-1.1-minimum");
  const auto try_image = [&](VkFormat format, VkImageUsageFlags usage, uint32_t width = 4096) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = format,
                                 .extent = {width, 1, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .usage = usage};
    VkImage image = VK_NULL_HANDLE;
    const bool is_made = vkCreateImage(gpu.device().handle(), &info, nullptr, &image) == VK_SUCCESS;
    vkDestroyImage(gpu.device().handle(), image, nullptr);
    VkImageFormatProperties answer{};
    vkGetPhysicalDeviceImageFormatProperties(gpu.physical_device(), format, info.imageType,
                                             info.tiling, usage, 0, &answer);
    EXPECT_EQ(answer.maxExtent.width >= width, is_made) << "the query must agree";
    return gpu.take_messages();
  };
  EXPECT_THAT(try_image(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_USAGE_STORAGE_BIT), ElementsAre());
  EXPECT_THAT(try_image(VK_FORMAT_R8_UNORM, VK_IMAGE_USAGE_STORAGE_BIT),
              ElementsAre(HasSubstr("VK_FORMAT_R8_UNORM cannot be a storage image")));
  EXPECT_THAT(try_image(VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_IMAGE_USAGE_SAMPLED_BIT),
              ElementsAre(HasSubstr("no images of VK_FORMAT_BC1_RGB_UNORM_BLOCK")));
  EXPECT_THAT(try_image(VK_FORMAT_R8_UNORM, VK_IMAGE_USAGE_SAMPLED_BIT, 4097),
              ElementsAre(HasSubstr("maxImageDimension2D is 4096")));
}

TEST(WholeDevice, PutsItsIdsInPipelineCaches) {
  const ImitatedGpu gpu("raspberry-pi-5");
  VkDevice device = gpu.device().handle();
  VkPipelineCacheHeaderVersionOne header{};
  VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
  for (const size_t stored : {size_t{0}, sizeof header}) {
    info.initialDataSize = stored;
    info.pInitialData = &header;
    VkPipelineCache cache = VK_NULL_HANDLE;
    ASSERT_EQ(vkCreatePipelineCache(device, &info, nullptr, &cache), VK_SUCCESS);
    size_t size = sizeof header;
    vkGetPipelineCacheData(device, cache, &size, &header);
    vkDestroyPipelineCache(device, cache, nullptr);
    EXPECT_EQ(header.vendorID, gpu.presented().properties.vendorID);
    EXPECT_EQ(header.deviceID, gpu.presented().properties.deviceID);
  }
}

TEST(WholeDevice, RefusesAShaderWithEveryViolationAtOnce) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      #extension GL_EXT_shader_atomic_float : require
      #extension GL_EXT_shader_image_load_formatted : require
      layout(push_constant) uniform Push { float values[64]; };
      layout(binding = 1) buffer Out { float sum; };
      layout(binding = 2) readonly uniform image2D picture;
      void main() { atomicAdd(sum, values[63] + imageLoad(picture, ivec2(0)).x); })");
  ImitatedGpu gpu("swiftshader");
  EXPECT_THROW(gpu.compute({code}, {}, 1), runtime::VulkanError);
  EXPECT_THAT(gpu.take_messages(),
              ElementsAre(AllOf(HasSubstr("lacks shaderBufferFloat32AtomicAdd"),
                                HasSubstr("needs shaderStorageImageReadWithoutFormat"),
                                HasSubstr("has a maxPushConstantsSize of 128"))));
}

// Downshift checks nothing about samplers, so only the validation layer can object to this one.
TEST(WholeDevice, IsWhatValidationAboveTheLayerHoldsAProgramTo) {
  const auto messages_as = [](const std::string& preset) {
    std::vector<std::string> messages;
    const runtime::Instance instance(
        {.layers = {{validation_layer},
                    {downshift_layer,
                     {{"profile", preset}, {"imitate", "all"}, {"log_level", "error"}}}},
         .on_message = [&](std::string_view message) { messages.emplace_back(message); }});
    const runtime::Device device(instance);
    const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .mipLodBias = 3};
    VkSampler sampler = VK_NULL_HANDLE;
    vkCreateSampler(device.handle(), &info, nullptr, &sampler);
    vkDestroySampler(device.handle(), sampler, nullptr);
    return std::vector(messages);
  };
  EXPECT_THAT(messages_as("swiftshader"), ElementsAre());
  EXPECT_THAT(messages_as("vulkan-1.1-minimum"), ElementsAre(HasSubstr("maxSamplerLodBias")));
}

}  // namespace
}  // namespace downshift::test
