#include "layer/core/state.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <string>
#include <utility>

#include "base/text.h"
#include "layer/draw/emulation.h"
#include "layer/ranges/padding.h"
#include "plan/device/probe.h"

namespace downshift::layer {
namespace {

// Applications destroy devices from their own static destructors, which may run after ours would.
template <typename Value>
union NeverDestroyed {
  NeverDestroyed() : value() {}
  NeverDestroyed(const NeverDestroyed&) = delete;
  NeverDestroyed& operator=(const NeverDestroyed&) = delete;
  ~NeverDestroyed() {}  // NOLINT(modernize-use-equals-default): a defaulted one would be deleted.

  Value value;
};

// A plan is for one physical device, and cannot know how many a logical one joins or what is
// enabled on it.
passes::Options options_for(passes::Options options, const plan::Plan& plan,
                            const VkDeviceCreateInfo& info) {
  options.target.has_padded_ranges = ranges::is_needed_for(plan, info);
  if (const auto* group = plan::find_in_chain<VkDeviceGroupDeviceCreateInfo>(info.pNext)) {
    options.target.gpu_count = std::max(group->physicalDeviceCount, 1u);
  }
  return options;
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
    log.write(plan::LogLevel::warning, device + "the profile '" + plan.profile +
                                           "' is not matched in " + base::join(names, ", ") +
                                           "; `downshift info` with the same settings says why");
  }
}

}  // namespace

Instance::Instance(const InstanceDispatch& next, plan::Settings settings,
                   const VkInstanceCreateInfo& info)
    : next(next),
      settings(std::move(settings)),
      api_version(info.pApplicationInfo->apiVersion),
      messengers(info.pNext),
      log(this->settings, messengers.listener()),
      workspace(this->settings, log) {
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
      accepts_glsl(enables(info, VK_NV_GLSL_SHADER_EXTENSION_NAME)),
      rewriter(options_for(plan.lowering, plan, info),
               options_for(plan.exempt_lowering, plan, info), instance.workspace),
      draws(draw::is_asked_for(plan, info)
                ? std::make_unique<draw::Emulation>(*this, physical_device, info)
                : nullptr),
      padding(ranges::is_needed_for(plan, info) ? std::make_unique<ranges::Padding>() : nullptr) {}

Device::~Device() = default;

bool enables(const VkDeviceCreateInfo& info, std::string_view extension) {
  const std::span names(info.ppEnabledExtensionNames, info.enabledExtensionCount);
  return std::ranges::any_of(names, [&](std::string_view name) { return name == extension; });
}

bool enables(const VkDeviceCreateInfo& info, const plan::Fact& feature) {
  return std::ranges::any_of(plan::chain_from(info.pNext), [&](const VkBaseInStructure* node) {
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
