#include "plan/profile/unmatched.h"

#include <algorithm>

#include "plan/profile/shader_facts.h"
#include "plan/profile/values.h"

namespace downshift::plan {
namespace {

using Kind = ShaderFact::Kind;

const char* general_cause(bool driver_has_it) {
  return driver_has_it ? "it cannot go with what is emulated"
                       : "the driver lacks it, and it is not emulated";
}

// The plan's own words, if it has any, on why the flag is not presented.
std::string cause_of(const Flag& flag, const Plan& plan) {
  if (const std::optional<Feature> feature = feature_reported_by(flag)) {
    const auto status = std::ranges::find(plan.features, *feature, &FeatureStatus::feature);
    if (status->support == Support::unavailable) {
      return status->reason;
    }
  }
  return general_cause(plan.driver.has(flag));
}

// Drivers report float controls even for the types that they do not have.
bool is_moot(const Fact& fact, const DeviceDescription& device) {
  const Member type = name_of(fact).ends_with("Float16")
                          ? DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan12Features, shaderFloat16)
                          : DOWNSHIFT_MEMBER(VkPhysicalDeviceFeatures2, features.shaderFloat64);
  return fact.aliases().front().structure ==
             structure_type<VkPhysicalDeviceFloatControlsProperties> &&
         device.get(type) == VK_FALSE;
}

std::string shortfall(const ShaderFact& about, const Plan& plan, const DeviceDescription& wanted) {
  const uint32_t wants = wanted.get(about.fact);
  const uint32_t has = plan.presented.get(about.fact);
  if (about.is_number()) {
    const bool is_matched = wants == 0 || wants == has;
    return is_matched ? ""
                      : "the profile has " + std::to_string(wants) + ", and the device presents " +
                            std::to_string(has);
  }
  const uint32_t missing = wants & ~has;
  if (missing == 0 || is_moot(about.fact, wanted)) {
    return "";
  }
  const std::string cause = cause_of({about.fact, missing}, plan);
  return about.kind == Kind::boolean
             ? cause
             : "the profile also has " + names_of_flags(missing, about.kind) + "; " + cause;
}

}  // namespace

std::vector<Unmatched> find_unmatched(const Plan& plan, const DeviceDescription& wanted) {
  std::vector<Unmatched> unmatched;
  for (const ShaderFact& about : shader_facts()) {
    if (std::string reason = shortfall(about, plan, wanted); !reason.empty()) {
      unmatched.push_back({std::string(name_of(about.fact)), std::move(reason)});
    }
  }
  for (const Extension& extension : wanted.extensions()) {
    if (!plan.presented.has_extension(extension.name)) {
      unmatched.push_back(
          {extension.name, general_cause(plan.driver.has_extension(extension.name))});
    }
  }
  return unmatched;
}

}  // namespace downshift::plan
