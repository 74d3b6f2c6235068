#include "plan/profile/unmatched.h"

#include <algorithm>

#include "base/text.h"
#include "plan/device/fact_value.h"
#include "plan/profile/shader_facts.h"

namespace downshift::plan {
namespace {

// Drivers report float controls even for the types that they do not have.
bool is_moot(const Fact& fact, const DeviceDescription& device) {
  const std::string_view name = name_of(fact);
  const Flag type = name.ends_with("Float16") ? DOWNSHIFT_FLAG(Vulkan12Features, shaderFloat16)
                                              : DOWNSHIFT_FLAG(Features2, features.shaderFloat64);
  return !fact.is_feature() && (name.ends_with("Float16") || name.ends_with("Float64")) &&
         !device.has(type);
}

class Comparison {
 public:
  Comparison(const Plan& plan, const DeviceDescription& wanted)
      : plan_(plan), presented_(plan.presented), wanted_(wanted) {}

  void add_fact(const Fact& fact) {
    if (!wanted_.states(fact) || wanted_.value(fact) == presented_.value(fact) ||
        presented_.is_beyond_instance(fact)) {
      return;
    }
    if (std::string reason = shortfall(fact); !reason.empty()) {
      found.push_back({std::string(name_of(fact)), std::move(reason)});
    }
  }

  void add_extension(const std::string& name) {
    if (wanted_.has_extension(name) && !presented_.has_extension(name)) {
      found.push_back({name, cause_for(name, plan_.driver.has_extension(name))});
    }
  }

  // One entry for all, since a phone's compressed formats alone are dozens.
  void add_formats() {
    std::vector<std::string_view> absent;
    std::vector<std::string_view> weaker;
    for (const auto& [format, features] : *wanted_.formats()) {
      if (const FormatFeatures has = presented_.features_of(format); has != features) {
        const std::string_view name =
            name_of_enumerant(EnumId::format, static_cast<uint64_t>(format));
        (has == FormatFeatures{} ? absent : weaker)
            .push_back(name.empty() ? "one newer than the registry"
                                    : name.substr(info_of(EnumId::format).prefix.size()));
      }
    }
    if (!absent.empty()) {
      found.push_back({"formats", "the driver lacks " + base::join(absent, ", ")});
    }
    if (!weaker.empty()) {
      found.push_back({"format features", "the driver has fewer for " + base::join(weaker, ", ")});
    }
  }

  std::vector<Unmatched> found;

 private:
  std::string cause_for(std::string_view name, bool driver_has_it) const {
    const auto withheld = std::ranges::find(plan_.withheld, name, &Withheld::name);
    if (withheld != plan_.withheld.end()) {
      return withheld->reason;
    }
    return driver_has_it ? "it cannot go with what is emulated"
                         : "the driver lacks it, and it is not emulated";
  }

  // The plan's own words, if it has any, on why the flag is not presented.
  std::string cause_for(const Flag& flag) const {
    const auto overlaps = [&](const Flag& own) {
      return own.fact == flag.fact && (own.mask & flag.mask) != 0;
    };
    for (const FeatureRow& row : table_) {
      const auto status = std::ranges::find(plan_.features, row.feature, &FeatureStatus::feature);
      if (status->support == Support::unavailable && std::ranges::any_of(flags_of(row), overlaps)) {
        return status->reason;
      }
    }
    return cause_for(name_of(flag.fact), plan_.driver.has(flag));
  }

  std::string shortfall(const Fact& fact) const {
    const uint64_t wants = wanted_.value(fact);
    const uint64_t has = presented_.value(fact);
    if (!is_ability(fact) && fact.info().order != Order::superset) {
      return "the profile has " + describe_value(fact, wants) + ", and the device presents " +
             describe_value(fact, has);
    }
    const auto missing = static_cast<uint32_t>(wants & ~has);
    if (missing == 0 || is_moot(fact, wanted_)) {
      return "";
    }
    const std::string cause = cause_for({fact, missing});
    return is_ability(fact)
               ? cause
               : "the profile also has " + describe_value(fact, missing) + "; " + cause;
  }

  const Plan& plan_;
  const DeviceDescription& presented_;
  const DeviceDescription& wanted_;
  std::vector<FeatureRow> table_ = feature_table();
};

}  // namespace

std::vector<Unmatched> find_unmatched(const Plan& plan, const DeviceDescription& wanted) {
  Comparison comparison(plan, wanted);
  const std::set<FactId> of_shaders = shader_facts();
  for (const Fact& fact : all_facts()) {
    // An extension that is missing stands for its own features and limits.
    const bool is_compared = plan.is_whole_device && wanted.reports(fact) &&
                             plan.presented.reports(fact) &&
                             fact.info().order != Order::drivers_own;
    if (is_compared || of_shaders.contains(fact.id())) {
      comparison.add_fact(fact);
    }
  }
  if (!plan.is_whole_device) {
    for (const std::string& name : shader_extensions()) {
      comparison.add_extension(name);
    }
    return comparison.found;
  }
  for (const Extension& extension : wanted.extensions()) {
    comparison.add_extension(extension.name);
  }
  comparison.add_formats();
  return comparison.found;
}

}  // namespace downshift::plan
