#include "plan/compatibility.h"

#include <algorithm>
#include <stdexcept>

#include "passes/enforce/enforce.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/error.h"
#include "passes/lower.h"
#include "plan/enforcement.h"
#include "plan/profile/profile.h"

namespace downshift::plan {
namespace {

using passes::enforce::Breach;
using passes::enforce::Demand;

Cause cause_of(const Breach& breach, std::string text, bool is_emulated) {
  const Demand& demand = *breach.demand;
  return {.name = breach.objection.name,
          .text = std::move(text),
          .entry_point = demand.entry_point,
          .file = demand.file,
          .line = demand.line,
          .is_emulated = is_emulated,
          .depends_on_specialization = demand.is_specialized};
}

// A presented feature can still be used in a way that its pass refuses.
std::optional<std::string> failure_to_lower(std::span<const uint32_t> words,
                                            passes::Options options) {
  options.enforced = nullptr;
  std::vector<passes::Outcome> outcomes = {passes::lower(words, options)};
  if (std::holds_alternative<passes::NeedsStage>(outcomes.front())) {
    const auto module = ir::read(words);
    for (const ir::EntryPoint& entry_point : module->entry_points) {
      outcomes.push_back(passes::lower(words, options, {entry_point.model, entry_point.name}));
    }
  }
  for (const passes::Outcome& outcome : outcomes) {
    if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
      return failure->message;
    }
  }
  return std::nullopt;
}

std::vector<std::string> specialized_limits(std::vector<Demand> demands,
                                            const passes::enforce::Rules& rules) {
  std::erase_if(demands, [](const Demand& demand) { return !demand.is_specialized; });
  for (Demand& demand : demands) {
    demand.amount = Demand::unknown;
    demand.entry_point.clear();
  }
  std::vector<std::string> names;
  for (const Breach& breach : breaches_of(demands, rules)) {
    names.push_back(breach.objection.name);
  }
  return names;
}

}  // namespace

AnalysedShader::AnalysedShader(std::vector<uint32_t> words) try
    : words_(std::move(words)), demands_(passes::enforce::all_demands_of(words_)) {
} catch (const std::logic_error& error) {
  throw ir::Error(std::string("an instruction has operands that do not fit it (") + error.what() +
                  ")");
}

DeviceJudge::DeviceJudge(const Profile& profile) : device_(device_to_lower_for(profile)) {
  Plan plan = make_plan(device_, {});
  plan.presented = device_;
  plan.profile = device_.name();
  bare_rules_ = all_rules_for(plan, {});
}

const passes::Options& DeviceJudge::lowering_with(FeatureSet forced) {
  if (!lowerings_.contains(forced.bits())) {
    Settings settings{.force_lower = forced - FeatureSet{Feature::workgroup_memory}};
    if (forced.contains(Feature::workgroup_memory)) {
      settings.workgroup_memory = most_workgroup_memory;
    }
    Plan plan = make_plan(device_, settings);
    plan.profile = device_.name();
    plan.lowering.enforced = all_rules_for(plan, settings);
    lowerings_.emplace(forced.bits(), plan.lowering);
  }
  return lowerings_.at(forced.bits());
}

Compatibility DeviceJudge::judge(const AnalysedShader& shader) {
  const std::vector<Demand>& demands = shader.demands_;
  Compatibility result;
  if (std::ranges::any_of(demands, &Demand::is_specialized)) {
    result.specialized = specialized_limits(demands, *bare_rules_);
  }
  const std::vector<Breach> bare = breaches_of(demands, *bare_rules_);
  if (bare.empty()) {
    return result;
  }

  // Most emulation is on by default, and the rest takes a setting.
  FeatureSet forced;
  for (const Breach& breach : breaches_of(demands, *lowering_with({}).enforced)) {
    if (breach.objection.emulated_by) {
      forced.insert(*breach.objection.emulated_by);
    }
  }
  const passes::Options& lowering = lowering_with(forced);
  const passes::enforce::Rules& rules = *lowering.enforced;
  for (const Breach& breach : bare) {
    const std::optional<passes::enforce::Objection> by_default =
        lowering_with({}).enforced->object_to(*breach.demand);
    Breach shown = breach;
    shown.objection.remedy = by_default ? by_default->remedy : "Downshift emulates it";
    result.causes.push_back(cause_of(breach, shown.text(rules), !rules.object_to(*breach.demand)));
  }
  // Emulating one thing can withhold another, which the bare device has.
  const std::vector<Breach> left = breaches_of(demands, rules);
  for (const Breach& breach : left) {
    if (std::ranges::all_of(result.causes, &Cause::is_emulated)) {
      result.causes.push_back(cause_of(breach, "with emulation, " + breach.text(rules), false));
    }
  }
  if (const auto failure =
          left.empty() ? failure_to_lower(shader.words_, lowering) : std::nullopt) {
    result.causes.push_back({.name = "lowering", .text = *failure});
  }
  result.runs =
      std::ranges::all_of(result.causes, &Cause::is_emulated) ? Runs::with_downshift : Runs::never;
  return result;
}

}  // namespace downshift::plan
