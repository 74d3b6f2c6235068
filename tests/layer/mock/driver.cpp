#include "tests/layer/mock/driver.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "base/hash.h"
#include "plan/device/vulkan_structs.h"
#include "plan/plan.h"

namespace downshift::test::mock {
namespace {

using plan::find_in_chain;
using plan::find_in_output_chain;
using Allocator = const VkAllocationCallbacks*;

Driver& driver_of(const void* handle) {
  return *static_cast<const Dispatchable*>(handle)->driver;
}

template <typename Handle>
Handle new_handle(Driver& driver) {
  return std::bit_cast<Handle>(++driver.last_handle);
}

bool take_room(size_t& room) {
  return std::exchange(room, std::max<size_t>(room, 1) - 1) > 0;
}

Words words_of(const void* code, size_t size) {
  const std::span words(static_cast<const uint32_t*>(code), size / sizeof(uint32_t));
  return {words.begin(), words.end()};
}

Bytes identifier_of(const Words& words) {
  const auto hash = base::Fingerprint::of(std::as_bytes(std::span(words))).bytes;
  return {hash.begin(), hash.end()};
}

void identify(const Words& words, VkShaderModuleIdentifierEXT* identifier) {
  std::ranges::copy(identifier_of(words), identifier->identifier);
  identifier->identifierSize = 16;
}

void note_code(Driver& driver, auto object) {
  if (!driver.compiled.empty()) {
    driver.code_in[std::bit_cast<uint64_t>(object)] = driver.compiled.back();
  }
}

template <typename Stage>
void note_request(Driver& driver, const Stage& stage) {
  const auto* size =
      find_in_chain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(stage.pNext);
  driver.requests.push_back({size ? size->requiredSubgroupSize : 0, stage.flags});
}

VkResult compile(Driver& driver, std::span<const VkPipelineShaderStageCreateInfo> stages) {
  for (const VkPipelineShaderStageCreateInfo& stage : stages) {
    note_request(driver, stage);
    driver.specialized_stages += stage.pSpecializationInfo ? 1 : 0;
    if (const auto* id =
            find_in_chain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(stage.pNext)) {
      return driver.cache.contains({id->pIdentifier, id->pIdentifier + id->identifierSize})
                 ? VK_SUCCESS
                 : VK_PIPELINE_COMPILE_REQUIRED;
    }
    const auto* code = find_in_chain<VkShaderModuleCreateInfo>(stage.pNext);
    driver.compiled.push_back(code ? words_of(code->pCode, code->codeSize)
                                   : driver.modules.at(stage.module));
    driver.cache.insert(identifier_of(driver.compiled.back()));
  }
  return VK_SUCCESS;
}

VkResult compile(Driver& driver, const VkComputePipelineCreateInfo& info) {
  return compile(driver, std::span(&info.stage, 1));
}

template <typename Info>
  requires requires(Info info) { info.pStages; }
VkResult compile(Driver& driver, const Info& info) {
  if (const auto* groups = find_in_chain<VkGraphicsPipelineShaderGroupsCreateInfoNV>(info.pNext)) {
    compile(driver, groups->pGroups[0]);
  }
  return compile(driver, std::span(info.pStages, info.stageCount));
}

template <typename Info>
VkResult create_pipelines(VkDevice device, VkPipelineCache /*cache*/, uint32_t count,
                          const Info* infos, Allocator /*allocator*/, VkPipeline* pipelines) {
  const std::scoped_lock lock(*driver_of(device).mutex);
  std::fill_n(pipelines, count, VkPipeline{});
  for (uint32_t i = 0; i < count; ++i) {
    if (!take_room(driver_of(device).room_for_pipelines)) {
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }
    if (const VkResult result = compile(driver_of(device), infos[i]); result != VK_SUCCESS) {
      return result;
    }
    pipelines[i] = new_handle<VkPipeline>(driver_of(device));
    note_code(driver_of(device), pipelines[i]);
    driver_of(device).parents.push_back(infos[i].basePipelineIndex);
  }
  return VK_SUCCESS;
}

VkResult create_ray_tracing_pipelines(VkDevice device, VkDeferredOperationKHR operation,
                                      VkPipelineCache cache, uint32_t count,
                                      const VkRayTracingPipelineCreateInfoKHR* infos,
                                      Allocator allocator, VkPipeline* pipelines) {
  driver_of(device).deferred_operation = operation;
  const VkResult result = create_pipelines(device, cache, count, infos, allocator, pipelines);
  return operation ? VK_OPERATION_DEFERRED_KHR : result;
}

VkResult get_pipeline_key(VkDevice device, const VkPipelineCreateInfoKHR* info,
                          VkPipelineBinaryKeyKHR* key) {
  key->keySize = VK_MAX_PIPELINE_BINARY_KEY_SIZE_KHR;
  std::ranges::fill(key->key, 7);
  return info ? compile(driver_of(device), *find_in_chain<VkComputePipelineCreateInfo>(info->pNext))
              : VK_SUCCESS;
}

VkResult create_pipeline_binaries(VkDevice device, const VkPipelineBinaryCreateInfoKHR* info,
                                  Allocator /*allocator*/,
                                  VkPipelineBinaryHandlesInfoKHR* /*binaries*/) {
  VkPipelineBinaryKeyKHR key{};
  return get_pipeline_key(device, info->pPipelineCreateInfo, &key);
}

VkResult create_shader_module(VkDevice device, const VkShaderModuleCreateInfo* info,
                              Allocator /*allocator*/, VkShaderModule* module) {
  Driver& driver = driver_of(device);
  const std::scoped_lock lock(*driver.mutex);
  if (!take_room(driver.room_for_modules)) {
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  auto* made = new_handle<VkShaderModule>(driver);
  driver.modules[made] = words_of(info->pCode, info->codeSize);
  *module = made;
  return VK_SUCCESS;
}

void destroy_shader_module(VkDevice device, VkShaderModule module, Allocator /*allocator*/) {
  const std::scoped_lock lock(*driver_of(device).mutex);
  driver_of(device).modules.erase(module);
}

void get_module_identifier(VkDevice device, VkShaderModule module,
                           VkShaderModuleIdentifierEXT* identifier) {
  identify(driver_of(device).modules.at(module), identifier);
}

void get_create_info_identifier(VkDevice /*device*/, const VkShaderModuleCreateInfo* info,
                                VkShaderModuleIdentifierEXT* identifier) {
  identify(words_of(info->pCode, info->codeSize), identifier);
}

VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT* infos,
                        Allocator /*allocator*/, VkShaderEXT* shaders) {
  for (uint32_t i = 0; i < count; ++i) {
    note_request(driver_of(device), infos[i]);
    driver_of(device).compiled.push_back(words_of(infos[i].pCode, infos[i].codeSize));
    shaders[i] = new_handle<VkShaderEXT>(driver_of(device));
    note_code(driver_of(device), shaders[i]);
  }
  return VK_SUCCESS;
}

// The binary of any shader is the code that was compiled last.
VkResult get_shader_binary(VkDevice device, VkShaderEXT /*shader*/, size_t* size, void* data) {
  const auto binary = std::as_bytes(std::span(driver_of(device).compiled.back()));
  if (data && *size < binary.size()) {
    *size = 0;
    return VK_INCOMPLETE;
  }
  *size = binary.size();
  if (data) {
    std::memcpy(data, binary.data(), binary.size());
  }
  return VK_SUCCESS;
}

VkResult create_instance(const VkInstanceCreateInfo* info, Allocator /*allocator*/,
                         VkInstance* instance) {
  Driver& driver = driver_of(*instance);
  driver.instance_version = info->pApplicationInfo->apiVersion;
  return driver.has_vulkan10_loader && driver.instance_version > VK_API_VERSION_1_0
             ? VK_ERROR_INCOMPATIBLE_DRIVER
             : VK_SUCCESS;
}

VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       Allocator /*allocator*/, VkDevice* /*device*/) {
  if (const auto& observer = driver_of(physical_device).on_create_device) {
    observer(*info);
  }
  return VK_SUCCESS;
}

template <typename Handle>
void destroy(Handle /*handle*/, Allocator /*allocator*/) {}

VkResult enumerate_extensions(VkPhysicalDevice physical_device, const char* /*layer*/,
                              uint32_t* count, VkExtensionProperties* properties) {
  const std::vector<std::string>& names = driver_of(physical_device).extensions;
  *count = static_cast<uint32_t>(names.size());
  for (size_t i = 0; properties && i < names.size(); ++i) {
    properties[i] = {.specVersion = 1};
    names[i].copy(properties[i].extensionName, names[i].size());
  }
  return VK_SUCCESS;
}

void get_features(VkPhysicalDevice /*physical_device*/, VkPhysicalDeviceFeatures* features) {
  *features = {};
}

void get_features2(VkPhysicalDevice physical_device, VkPhysicalDeviceFeatures2* features) {
  if (auto* control = find_in_output_chain<VkPhysicalDeviceSubgroupSizeControlFeatures>(features)) {
    control->subgroupSizeControl = VK_TRUE;
  }
  using RayTracing = VkPhysicalDeviceRayTracingPipelineFeaturesKHR;
  if (auto* rays = find_in_output_chain<RayTracing>(features)) {
    rays->rayTracingPipeline = VK_TRUE;
  }
  if (!driver_of(physical_device).has_every_feature_bit) {
    return;
  }
  const plan::DeviceDescription complete = plan::complete_device();
  for (VkBaseOutStructure* node : plan::output_chain_from(features)) {
    for (const plan::Member* member : plan::members_of(node->sType)) {
      member->write(node, complete.value(*member));
    }
  }
}

void get_properties(VkPhysicalDevice physical_device, VkPhysicalDeviceProperties* properties) {
  *properties = {.apiVersion = driver_of(physical_device).api_version, .deviceName = "mock"};
  properties->limits.maxComputeWorkGroupInvocations = 1024;
  std::ranges::fill(properties->limits.maxComputeWorkGroupSize, 1024);
  properties->limits.maxComputeSharedMemorySize = 32768;
  properties->limits.maxVertexInputAttributes = properties->limits.maxVertexInputBindings = 16;
}

void get_properties2(VkPhysicalDevice physical_device, VkPhysicalDeviceProperties2* properties) {
  get_properties(physical_device, &properties->properties);
  if (auto* subgroup = find_in_output_chain<VkPhysicalDeviceSubgroupProperties>(properties)) {
    subgroup->subgroupSize = 32;
    subgroup->supportedStages = VK_SHADER_STAGE_ALL;
    subgroup->supportedOperations = driver_of(physical_device).operations;
  }
  if (auto* bounds = find_in_output_chain<VkPhysicalDeviceRobustness2PropertiesEXT>(properties)) {
    bounds->robustStorageBufferAccessSizeAlignment = driver_of(physical_device).bounds_granule;
    bounds->robustUniformBufferAccessSizeAlignment = driver_of(physical_device).bounds_granule;
  }
  if (auto* all = find_in_output_chain<VkPhysicalDeviceVulkan12Properties>(properties)) {
    all->driverID = driver_of(physical_device).id;
  }
  if (auto* maker = find_in_output_chain<VkPhysicalDeviceDriverProperties>(properties)) {
    maker->driverID = driver_of(physical_device).id;
  }
  using SizeControl = VkPhysicalDeviceSubgroupSizeControlProperties;
  if (auto* sizes = find_in_output_chain<SizeControl>(properties)) {
    sizes->minSubgroupSize = 8;
    sizes->maxSubgroupSize = 32;
    sizes->maxComputeWorkgroupSubgroups = 64;
    sizes->requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
  }
}

// The first family can draw, and the second can only compute.
void get_queue_families(VkPhysicalDevice /*physical_device*/, uint32_t* count,
                        VkQueueFamilyProperties* families) {
  *count = 2;
  if (families) {
    families[0] = {.queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT};
    families[1] = {.queueFlags = VK_QUEUE_COMPUTE_BIT};
  }
}

void get_memory(VkPhysicalDevice /*physical_device*/, VkPhysicalDeviceMemoryProperties* memory) {
  *memory = {1, {{VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT}}};
}

void draw(VkCommandBuffer /*commands*/, uint32_t /*vertices*/, uint32_t /*instances*/,
          uint32_t /*first_vertex*/, uint32_t /*first_instance*/) {}

PFN_vkVoidFunction find_command(std::string_view name) {
  static const Commands commands = {
      COMMAND(vkCreateInstance, create_instance),
      COMMAND(vkDestroyInstance, destroy),
      COMMAND(vkCreateDevice, create_device),
      COMMAND(vkDestroyDevice, destroy),
      COMMAND(vkEnumerateDeviceExtensionProperties, enumerate_extensions),
      COMMAND(vkGetPhysicalDeviceFeatures, get_features),
      COMMAND(vkGetPhysicalDeviceFeatures2, get_features2),
      COMMAND(vkGetPhysicalDeviceFeatures2KHR, get_features2),
      COMMAND(vkGetPhysicalDeviceProperties, get_properties),
      COMMAND(vkGetPhysicalDeviceProperties2, get_properties2),
      COMMAND(vkGetPhysicalDeviceProperties2KHR, get_properties2),
      COMMAND(vkGetPhysicalDeviceQueueFamilyProperties, get_queue_families),
      COMMAND(vkGetPhysicalDeviceMemoryProperties, get_memory),
      COMMAND(vkCreateShaderModule, create_shader_module),
      COMMAND(vkDestroyShaderModule, destroy_shader_module),
      COMMAND(vkGetShaderModuleIdentifierEXT, get_module_identifier),
      COMMAND(vkGetShaderModuleCreateInfoIdentifierEXT, get_create_info_identifier),
      COMMAND(vkCreateComputePipelines, create_pipelines),
      COMMAND(vkCreateGraphicsPipelines, create_pipelines),
      COMMAND(vkCreateRayTracingPipelinesKHR, create_ray_tracing_pipelines),
      COMMAND(vkCreateRayTracingPipelinesNV, create_pipelines),
      COMMAND(vkCreateExecutionGraphPipelinesAMDX, create_pipelines),
      COMMAND(vkGetPipelineKeyKHR, get_pipeline_key),
      COMMAND(vkCreatePipelineBinariesKHR, create_pipeline_binaries),
      COMMAND(vkCreateShadersEXT, create_shaders),
      COMMAND(vkGetShaderBinaryDataEXT, get_shader_binary),
      COMMAND(vkCmdDraw, draw),
  };
  const auto found = commands.find(name);
  return found == commands.end() ? nullptr : found->second;
}

}  // namespace

PFN_vkVoidFunction get_instance_proc_addr(VkInstance /*instance*/, const char* name) {
  return find_command(name);
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char* name) {
  const bool is_added = device != nullptr && driver_of(device).more_commands.contains(name);
  return is_added ? driver_of(device).more_commands.at(name) : find_command(name);
}

}  // namespace downshift::test::mock
