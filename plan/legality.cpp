#include "plan/legality.h"

#include <algorithm>

#include "plan/device/fact_value.h"
#include "plan/device/required_limits.h"

namespace downshift::plan {
namespace {

bool breaks(const DeviceDescription& device, const Requirement& requirement) {
  return device.meets(requirement.when) && !device.meets(requirement.needs);
}

class Mender {
 public:
  Mender(Plan& plan, std::span<const DeviceDescription* const> models, VersionPolicy policy)
      : plan_(plan), presented_(plan.presented), models_(models), policy_(policy) {}

  void run() {
    do {
      has_changed_ = false;
      meet_requirements();
      clear_orphaned_features();
      meet_limits_of_version();
    } while (has_changed_);
  }

 private:
  void meet_requirements() {
    for (const Requirement& requirement : requirements()) {
      if (breaks(presented_, requirement) &&
          std::ranges::none_of(models_, [&](auto* model) { return breaks(*model, requirement); })) {
        const std::span<const Term> needs = requirement.needs.clauses().front().terms();
        const auto missing =
            std::ranges::find_if(needs, [&](const Term& term) { return !presented_.meets(term); });
        withhold(requirement.when.terms().front(), name_of(*missing));
      }
    }
  }

  // A feature goes with the last extension or version that has a struct for it.
  void clear_orphaned_features() {
    for (const Fact& fact : all_facts()) {
      const auto is_orphan_in = [&](const DeviceDescription& device) {
        return device.has({fact}) && !device.reports(fact);
      };
      if (fact.is_feature() && is_orphan_in(presented_) && !is_orphan_in(plan_.driver)) {
        presented_.clear({fact});
        has_changed_ = true;
      }
    }
  }

  // Only Vulkan 1.4 has raised any.
  void meet_limits_of_version() {
    if (presented_.api_version() < VK_API_VERSION_1_4) {
      return;
    }
    for (const RequiredLimit& limit : required_limits(presented_)) {
      const auto falls_short = [&](const DeviceDescription* device) {
        return device->api_version() >= VK_API_VERSION_1_4 && device->states(limit.fact) &&
               weaker(limit.fact, device->value(limit.fact), limit.weakest) != limit.weakest;
      };
      if (limit.is_raised_by_version && falls_short(&presented_) &&
          std::ranges::none_of(models_, falls_short)) {
        withhold({Term::Kind::version, 0, VK_API_VERSION_1_4},
                 "a " + std::string(name_of(limit.fact)) + " of " +
                     describe_value(limit.fact, limit.weakest));
        return;
      }
    }
  }

  void withhold(const Term& term, const std::string& need) {
    if (term.kind == Term::Kind::flag) {
      presented_.clear({FactId{term.index}, term.value});
    } else if (term.kind == Term::Kind::extension) {
      presented_.remove_extension(device_extensions()[term.index]);
    } else if (policy_ == VersionPolicy::may_lower && term.value > VK_API_VERSION_1_0) {
      presented_.limit_api_version(
          VK_MAKE_API_VERSION(0, 1, VK_API_VERSION_MINOR(term.value) - 1,
                              VK_API_VERSION_PATCH(presented_.get(facts::api_version))));
    } else {
      return;
    }
    has_changed_ = true;
    plan_.withheld.push_back({name_of(term), "it requires " + need + ", which is not presented"});
  }

  Plan& plan_;
  DeviceDescription& presented_;
  std::span<const DeviceDescription* const> models_;
  VersionPolicy policy_;
  bool has_changed_ = false;
};

}  // namespace

void make_legal(Plan& plan, std::span<const DeviceDescription* const> models,
                VersionPolicy policy) {
  Mender(plan, models, policy).run();
}

std::string name_of(const Term& term) {
  if (term.kind == Term::Kind::version) {
    return "Vulkan 1." + std::to_string(VK_API_VERSION_MINOR(term.value));
  }
  if (term.kind == Term::Kind::extension) {
    return std::string(device_extensions()[term.index]);
  }
  const Fact fact = FactId{term.index};
  return fact == facts::subgroup_operations ? describe_value(fact, term.value) + " operations"
                                            : std::string(name_of(fact));
}

}  // namespace downshift::plan
