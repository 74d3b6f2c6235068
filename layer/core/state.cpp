#include "layer/core/state.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <span>
#include <string>
#include <utility>

#include "base/text.h"
#include "layer/draw/emulation.h"
#include "layer/findings/delivery.h"
#include "layer/formatless/tables.h"
#include "layer/memory/shader_memory.h"
#include "layer/names/named_objects.h"
#include "layer/ranges/padding.h"
#include "plan/device/probe.h"

namespace downshift::layer {
namespace {

using plan::Flag;

constexpr Flag robust_buffer_access = DOWNSHIFT_FLAG(Features2, features.robustBufferAccess);
constexpr Flag maintenance8 = DOWNSHIFT_FLAG(Maintenance8FeaturesKHR, maintenance8);

bool lists_extension(const auto& create_info, std::string_view extension) {
  const std::span names(create_info.ppEnabledExtensionNames, create_info.enabledExtensionCount);
  return std::ranges::any_of(names, [&](std::string_view name) { return name == extension; });
}

// A plan is for one physical device, and cannot know how many a logical one joins or what is
// enabled on it.
passes::Options options_for(passes::Options options, const ranges::Padding* padding,
                            const VkDeviceCreateInfo& info) {
  options.target.has_padded_ranges = padding != nullptr && padding->marks_true_size;
  if (const auto* group = plan::find_in_chain<VkDeviceGroupDeviceCreateInfo>(info.pNext)) {
    options.target.gpu_count = std::max(group->physicalDeviceCount, 1u);
  }
  options.target.has_robust_buffers = enables(info, robust_buffer_access.fact);
  options.target.has_signed_remainder = enables(info, maintenance8.fact);
  options.target.has_device_addresses &= allows_layer_memory(info);
  return options;
}

std::vector<uint32_t> queue_families_of(const VkDeviceCreateInfo& info) {
  std::set<uint32_t> families;
  for (const auto& queues : std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    families.insert(queues.queueFamilyIndex);
  }
  return {families.begin(), families.end()};
}

// Code that holds addresses of the layer's memory is good on one logical device only, so no module
// identifier, pipeline key or shader binary may carry over to another.
std::optional<base::Fingerprint> fingerprint_for_device(const plan::Plan& plan) {
  if (!plan.fingerprint || !passes::may_use_layer_memory(plan.lowering)) {
    return plan.fingerprint;
  }
  std::random_device random;
  const std::array nonce = {random(), random(), random(), random()};
  return plan.fingerprint->extended(std::as_bytes(std::span(nonce)));
}

void log_plan(const plan::Plan& plan, const rewriter::Log& log) {
  const std::string device = plan.driver.name() + ": ";
  for (const plan::FeatureStatus& status : plan.features) {
    if (status.support != plan::Support::native) {
      log.write(plan::LogLevel::info, device + std::string(name_of(status.feature)) + " is " +
                                          std::string(name_of(status.support)) + ": " +
                                          status.reason);
    }
  }
  for (const plan::Withheld& withheld : plan.withheld) {
    log.write(plan::LogLevel::info,
              device + "hiding " + std::string(withheld.name) + ": " + withheld.reason);
  }
  if (!plan.unmatched.empty()) {
    std::vector<std::string_view> names(plan.unmatched.size());
    std::ranges::copy(plan.unmatched | std::views::transform(&plan::Unmatched::name),
                      names.begin());
    constexpr size_t most_named = 12;
    const size_t unnamed = names.size() - std::min(names.size(), most_named);
    names.resize(names.size() - unnamed);
    const std::string more = unnamed == 0 ? "" : " and " + std::to_string(unnamed) + " more";
    log.write(plan::LogLevel::warning, device + "the profile '" + plan.profile +
                                           "' is not matched in " + base::join(names, ", ") + more +
                                           "; `downshift info` with the same settings says why");
  }
}

}  // namespace

Instance::Instance(const InstanceDispatch& next, plan::Settings settings,
                   const VkInstanceCreateInfo& info)
    : next(next),
      settings(std::move(settings)),
      api_version(info.pApplicationInfo->apiVersion),
      has_debug_utils(lists_extension(info, VK_EXT_DEBUG_UTILS_EXTENSION_NAME)),
      messengers(info.pNext),
      log(this->settings, messengers.listener()),
      workspace(this->settings, log),
      hooks(
          all_instance_hooks(), [](const Hook& /*hook*/) { return true; },
          [&](const char* name) { return next.get_proc_addr(next.handle, name); }) {
  messengers.remove(VK_NULL_HANDLE);
}

const plan::Plan& Instance::plan_for(VkPhysicalDevice physical_device) {
  if (const plan::Plan* known = plans_.find(physical_device)) {
    return *known;
  }
  // No lock is held across the calls down. Threads that race here make equal plans.
  const plan::DeviceQueries queries = {
      .extensions = next.vkEnumerateDeviceExtensionProperties,
      .features = next.vkGetPhysicalDeviceFeatures,
      .features2 = next.vkGetPhysicalDeviceFeatures2,
      .properties = next.vkGetPhysicalDeviceProperties,
      .properties2 = next.vkGetPhysicalDeviceProperties2,
      .format_properties =
          settings.imitates_whole_device() ? next.vkGetPhysicalDeviceFormatProperties : nullptr,
  };
  auto made = std::make_unique<plan::Plan>(
      plan::make_plan(plan::probe(physical_device, queries, api_version), settings));
  made->fingerprint = workspace.replacements.mixed_into(made->fingerprint);
  const plan::Plan& plan = plans_.insert(physical_device, std::move(made));
  log_plan(plan, log);
  workspace.report.add(rewriter::record_of(plan));
  return plan;
}

Device::Device(const DeviceDispatch& next, const Instance& instance, const plan::Plan& plan,
               VkPhysicalDevice physical_device, const VkDeviceCreateInfo& info)
    : next(next),
      instance(instance),
      plan(plan),
      physical_device(physical_device),
      queue_families(queue_families_of(info)),
      fingerprint(fingerprint_for_device(plan)),
      accepts_glsl(enables(info, VK_NV_GLSL_SHADER_EXTENSION_NAME)),
      padding(ranges::padding_for(plan, info)),
      rewriter(options_for(plan.lowering, padding.get(), info),
               options_for(plan.exempt_lowering, padding.get(), info), instance.workspace),
      memory(std::make_unique<ShaderMemory>(*this)),
      named(std::make_unique<NamedObjects>()),
      delivery(passes::may_record_findings(plan.lowering) ? std::make_unique<Delivery>(*this)
                                                          : nullptr),
      draws(draw::is_asked_for(plan, info) ? std::make_unique<draw::Emulation>(*this) : nullptr),
      format_tables(formatless::is_needed_for(plan, info)
                        ? std::make_unique<formatless::Tables>(*this)
                        : nullptr),
      hooks(
          all_device_hooks(),
          [&](const Hook& hook) { return !hook.is_needed || hook.is_needed(*this); },
          [&](const char* name) { return command_beneath(name); }) {}

Device::~Device() = default;

VkQueueFlags Device::flags_of_queue_family(uint32_t family) const {
  const auto query = instance.next.vkGetPhysicalDeviceQueueFamilyProperties;
  uint32_t count = 0;
  query(physical_device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> properties(count);
  query(physical_device, &count, properties.data());
  return family < count ? properties[family].queueFlags : 0;
}

bool enables(const VkDeviceCreateInfo& info, std::string_view extension) {
  return lists_extension(info, extension);
}

// Each GPU of a group would have its own copy of the memory. And Vulkan forbids bufferDeviceAddress
// beside the EXT extension that came before it.
bool allows_layer_memory(const VkDeviceCreateInfo& info) {
  const auto* group = plan::find_in_chain<VkDeviceGroupDeviceCreateInfo>(info.pNext);
  return (group == nullptr || group->physicalDeviceCount <= 1) &&
         !enables(info, VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
}

bool enables(const VkDeviceCreateInfo& info, const plan::Fact& feature) {
  const VkPhysicalDeviceFeatures2 all = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, const_cast<void*>(info.pNext),
      info.pEnabledFeatures ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures{}};
  return std::ranges::any_of(plan::chain_from(&all), [&](const VkBaseInStructure* node) {
    return std::ranges::any_of(feature.aliases(), [&](const plan::Member& alias) {
      return alias.structure == node->sType && alias.read(node) != VK_FALSE;
    });
  });
}

SharedMap<DispatchKey, Instance>& instances() {
  static NeverDestroyed<SharedMap<DispatchKey, Instance>> all;
  return all.value;
}

SharedMap<DispatchKey, Device>& devices() {
  static NeverDestroyed<SharedMap<DispatchKey, Device>> all;
  return all.value;
}

}  // namespace downshift::layer
