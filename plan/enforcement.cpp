#include "plan/enforcement.h"

#include <algorithm>

#include "base/text.h"
#include "passes/enforce/rules.h"
#include "plan/device/fact_value.h"
#include "plan/device/stages.h"
#include "plan/legality.h"
#include "plan/profile/shader_facts.h"
#include "plan/remedies.h"

namespace downshift::plan {
namespace {

using passes::enforce::Demand;
using passes::enforce::Depth;
using passes::enforce::Objection;

// Any one of these lets a shader have what it demands.
using Grants = std::vector<Term>;

Term term_for(const Fact& fact) {
  return {Term::Kind::flag, static_cast<uint16_t>(fact.id()), VK_TRUE};
}

// In the registry's tables for SPIR-V, each clause has one term. The first is the one to name: a
// feature if there is one, and otherwise an extension.
Grants grants_in(const Condition& condition) {
  Grants grants;
  for (const Clause& clause : condition.clauses()) {
    grants.insert(grants.end(), clause.terms().begin(), clause.terms().end());
  }
  std::ranges::rotate(grants, std::ranges::max_element(grants, {}, &Term::kind));
  return grants;
}

Grants grants_for_spirv(uint64_t version) {
  const auto vulkan = [](uint32_t needed) { return Term{Term::Kind::version, 0, needed}; };
  switch (version >> 8 & 0xFF) {
    case 0:
      return {vulkan(VK_API_VERSION_1_0)};
    case 4:
      return {vulkan(VK_API_VERSION_1_2),
              {Term::Kind::extension, *index_of_extension(VK_KHR_SPIRV_1_4_EXTENSION_NAME)}};
    case 5:
      return {vulkan(VK_API_VERSION_1_2)};
    case 6:
      return {vulkan(VK_API_VERSION_1_3)};
    default:
      return {vulkan(VK_API_VERSION_1_1)};
  }
}

// The device is judged by its own version. What the instance's kept from the probe is taken on
// trust.
DeviceDescription as_shaders_find_it(DeviceDescription device) {
  if (device.api_version() < device.get(facts::api_version)) {
    for (const Fact& fact : all_facts()) {
      if (is_ability(fact) && device.is_beyond_instance(fact)) {
        device.raise({fact});
      }
    }
    device.set_api_version(device.get(facts::api_version));
  }
  return device;
}

// A limit of three axes is shown whole, as "256x256x64".
std::string describe_limit(const DeviceDescription& device, const Fact& limit, uint64_t value) {
  const std::string_view name = name_of(limit);
  if (!name.ends_with(']')) {
    return describe_value(limit, value);
  }
  std::vector<std::string> axes;
  for (const char* axis : {"0]", "1]", "2]"}) {
    const Fact sibling = fact_named(std::string(name.substr(0, name.size() - 2)) + axis);
    axes.push_back(std::to_string(device.value(sibling)));
  }
  return base::join(axes, "x");
}

enum class Scope { what_is_hidden, shader_facts, everything };

class DeviceRules final : public passes::enforce::Rules {
 public:
  DeviceRules(const Plan& plan, const Settings& settings, Scope scope)
      : presented_(as_shaders_find_it(plan.presented)), scope_(scope), remedies_(plan, settings) {
    device = plan.profile.empty() ? "the presented device" : "the profile '" + plan.profile + "'";
    if (scope == Scope::shader_facts) {
      shader_facts_ = shader_facts();
      shader_extensions_ = shader_extensions();
    }
    if (scope == Scope::everything || !settings.hidden_names.empty() ||
        !(settings.hide - shader_features - FeatureSet{Feature::workgroup_memory}).empty()) {
      depth = Depth::everything;
    } else if (scope == Scope::shader_facts || !settings.hide.empty() ||
               settings.workgroup_memory) {
      depth = Depth::subgroups_and_workgroups;
    }
    if (depth != Depth::capabilities) {
      fingerprint = make_fingerprint(settings);
    }
  }

  std::optional<Objection> object_to(const Demand& demand) const override {
    switch (demand.kind) {
      case Demand::Kind::capability:
        return object_unless(condition_for_capability(static_cast<uint32_t>(demand.amount)),
                             demand);
      case Demand::Kind::extension:
        return object_unless(condition_for_spirv_extension(demand.name), demand);
      case Demand::Kind::spirv_version:
        return object_to_version(demand);
      case Demand::Kind::subgroup_stage:
        return object_to_stage(static_cast<spv::ExecutionModel>(demand.amount));
      case Demand::Kind::feature:
        return object_to_feature(demand);
      default:
        return object_to_amount(fact_named(demand.name), demand.amount);
    }
  }

 private:
  std::optional<Objection> object_unless(const std::optional<Condition>& condition,
                                         const Demand& demand) const {
    if (condition && !condition->clauses().empty()) {
      return presented_.meets(*condition) ? std::nullopt
                                          : object_unless(grants_in(*condition), demand);
    }
    if (scope_ != Scope::everything) {
      return std::nullopt;  // The driver may be newer than the registry.
    }
    return Objection{demand.name,
                     "cannot have it, as far as the registry of Vulkan " +
                         describe_version(VK_HEADER_VERSION_COMPLETE) + " knows",
                     "No setting emulates it"};
  }

  std::optional<Objection> object_unless(const Grants& grants, const Demand& demand) const {
    if (std::ranges::any_of(grants, [&](const Term& term) { return presented_.meets(term); })) {
      return std::nullopt;
    }
    Objection objection = remedies_.for_lack_of(grants);
    objection.name = name_of(grants.front());
    for (const Term& term : std::span(grants).subspan(1)) {
      objection.alternatives.push_back(name_of(term));
    }
    objection.lack = demand.kind == Demand::Kind::feature ? "lacks it" : "lacks " + objection.name;
    objection.refuses |= scope_ == Scope::everything ||
                         std::ranges::any_of(grants, [&](Term term) { return is_decided(term); });
    return objection;
  }

  // Whether a profile decides it without `imitate = all`. Float controls are left to the driver.
  bool is_decided(const Term& term) const {
    if (term.kind == Term::Kind::extension) {
      return shader_extensions_.contains(device_extensions()[term.index]);
    }
    return term.kind == Term::Kind::flag && shader_facts_.contains(FactId{term.index}) &&
           info_of(FactId{term.index}).aliases().front().structure !=
               structure_type<VkPhysicalDeviceFloatControlsProperties>;
  }

  std::optional<Objection> object_to_version(const Demand& demand) const {
    std::optional<Objection> objection = object_unless(grants_for_spirv(demand.amount), demand);
    if (objection && scope_ == Scope::everything) {
      objection->remedy = "Compile it for Vulkan 1." +
                          std::to_string(VK_API_VERSION_MINOR(presented_.api_version()));
    }
    return objection;
  }

  std::optional<Objection> object_to_stage(spv::ExecutionModel model) const {
    if (scope_ == Scope::what_is_hidden ||
        std::ranges::count(models_of(~presented_.get(facts::subgroup_stages)), model) == 0) {
      return std::nullopt;
    }
    return Objection{"subgroupSupportedStages",
                     "does not have that stage in subgroupSupportedStages",
                     "No setting adds a stage"};
  }

  std::optional<Objection> object_to_feature(const Demand& demand) const {
    const Fact feature = fact_named(demand.name);
    if (feature.id() == FactId::none) {
      return std::nullopt;  // Its capability is refused.
    }
    const std::optional<Objection> objection = object_unless(Grants{term_for(feature)}, demand);
    return objection && !is_granted_by_a_format(demand.name) ? objection : std::nullopt;
  }

  // Since Vulkan 1.3 a device may allow these two for some formats only.
  bool is_granted_by_a_format(std::string_view feature) const {
    if (!feature.ends_with("WithoutFormat") || presented_.formats() == nullptr) {
      return false;
    }
    const VkFormatFeatureFlags2 bit = feature.ends_with("ReadWithoutFormat")
                                          ? VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT
                                          : VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
    return !remedies_.for_lack_of(Grants{term_for(fact_named(feature))}).refuses &&
           std::ranges::any_of(*presented_.formats(), [&](const auto& format) {
             return ((format.second.optimal | format.second.buffer) & bit) != 0;
           });
  }

  // A shader does not say whether its layout is for update after bind, which has limits of its own.
  uint64_t most_allowed(const Fact& limit) const {
    constexpr std::string_view prefix = "maxPerStageDescriptor";
    if (!name_of(limit).starts_with(prefix)) {
      return presented_.value(limit);
    }
    const std::string kinds(name_of(limit).substr(prefix.size()));
    const std::string kind =
        kinds == "Samplers" ? "SampledImage" : kinds.substr(0, kinds.size() - 1);
    const bool may_update =
        presented_.has({fact_named("descriptorBinding" + kind + "UpdateAfterBind")});
    const Fact larger = fact_named(std::string(prefix) + "UpdateAfterBind" + kinds);
    return std::max(presented_.value(limit), may_update ? presented_.value(larger) : 0);
  }

  std::optional<Objection> object_to_amount(const Fact& limit, uint64_t amount) const {
    const uint64_t allowed = most_allowed(limit);
    // A limit of zero goes with a missing feature, which is the better cause to name.
    const bool lacks_feature = allowed == 0 && limit.info().type == ValueType::natural;
    if (!presented_.states(limit) || lacks_feature || weaker(limit, amount, allowed) == amount) {
      return std::nullopt;
    }
    Objection objection = remedies_.for_excess(limit, amount);
    if (!objection.refuses && scope_ != Scope::everything && !shader_facts_.contains(limit.id())) {
      return std::nullopt;
    }
    objection.name = name_of(limit).substr(0, name_of(limit).find('['));
    objection.lack =
        "has a " + objection.name + " of " + describe_limit(presented_, limit, allowed);
    objection.refuses = true;
    return objection;
  }

  // Stored code must not get past rules that it was never checked against.
  base::Fingerprint make_fingerprint(const Settings& settings) const {
    std::vector<uint64_t> values = {static_cast<uint64_t>(scope_), settings.hide.bits(),
                                    settings.workgroup_memory.value_or(0)};
    for (const Fact& fact : all_facts()) {
      values.push_back(is_ordered(fact) ? presented_.value(fact) : 0);
    }
    std::string names;
    for (const Extension& extension : presented_.extensions()) {
      names += extension.name;
    }
    return base::Fingerprint::of(std::as_bytes(std::span(values)))
        .extended(std::as_bytes(std::span(names)));
  }

  DeviceDescription presented_;
  Scope scope_;
  Remedies remedies_;
  std::set<FactId> shader_facts_;  // These two are empty in the other scopes.
  std::set<std::string, std::less<>> shader_extensions_;
};

}  // namespace

std::shared_ptr<const passes::enforce::Rules> rules_for(const Plan& plan,
                                                        const Settings& settings) {
  return settings.loaded_profile
             ? profile_rules_for(plan, settings)
             : std::make_shared<DeviceRules>(plan, settings, Scope::what_is_hidden);
}

std::shared_ptr<const passes::enforce::Rules> profile_rules_for(const Plan& plan,
                                                                const Settings& settings) {
  return std::make_shared<DeviceRules>(
      plan, settings, settings.imitate == Imitation::all ? Scope::everything : Scope::shader_facts);
}

std::shared_ptr<const passes::enforce::Rules> all_rules_for(const Plan& plan,
                                                            const Settings& settings) {
  return std::make_shared<DeviceRules>(plan, settings, Scope::everything);
}

}  // namespace downshift::plan
