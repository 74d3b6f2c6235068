#include "plan/remedies.h"

#include <algorithm>

#include "base/text.h"

namespace downshift::plan {
namespace {

using passes::enforce::Objection;

bool is_among(const Term& term, const std::vector<Flag>& flags) {
  return term.kind == Term::Kind::flag && std::ranges::any_of(flags, [&](const Flag& flag) {
           return flag.fact == Fact(FactId{term.index}) && (flag.mask & term.value) != 0;
         });
}

bool is_extension(const Term& term, std::string_view name) {
  return term.kind == Term::Kind::extension && device_extensions()[term.index] == name;
}

bool is_same(const Term& a, const Term& b) {
  return a.kind == b.kind && a.index == b.index &&
         (a.kind == Term::Kind::extension || (a.value & b.value) != 0);
}

// What a device gains when the row's feature is emulated.
std::vector<Term> terms_emulated_by(const FeatureRow& row) {
  std::vector<Term> terms;
  for (const auto* flags : {&row.flags, &row.secondary_flags, &row.optional_flags}) {
    for (const Flag& flag : *flags) {
      terms.push_back({Term::Kind::flag, static_cast<uint16_t>(flag.fact.id()), flag.mask});
    }
  }
  for (const Extension& extension : row.extensions) {
    if (const std::optional<uint16_t> index = index_of_extension(extension.name)) {
      terms.push_back({Term::Kind::extension, *index});
    }
  }
  return terms;
}

bool is_hidden_with(const Term& term, const FeatureRow& row) {
  return is_among(term, flags_of(row)) ||
         std::ranges::any_of(row.extensions,
                             [&](const Extension& own) { return is_extension(term, own.name); }) ||
         std::ranges::any_of(row.dependents, [&](const Dependent& dependent) {
           return is_among(term, dependent.flags) ||
                  std::ranges::any_of(dependent.extensions,
                                      [&](auto name) { return is_extension(term, name); });
         });
}

Objection take_out_of_hide(std::string_view name) {
  return {.remedy = "Take " + std::string(name) + " out of `hide`"};
}

Objection emulate(Feature feature, std::string remedy) {
  return {.remedy = std::move(remedy), .emulated_by = feature, .refuses = false};
}

Objection no_remedy(std::string text) {
  return {.remedy = std::move(text), .refuses = false};
}

}  // namespace

Remedies::Remedies(const Plan& plan, const Settings& settings)
    : hidden_(settings.hide),
      chooses_workgroup_memory_(settings.workgroup_memory.has_value()),
      drivers_workgroup_memory_(plan.driver.get(facts::max_workgroup_memory)) {
  Settings amended = settings;
  for (const FeatureRow& row : table_) {
    amended.force_lower = settings.force_lower | FeatureSet{row.feature};
    const Situation situation{plan.driver, amended, plan.lowering.target};
    if (!settings.force_lower.contains(row.feature) &&
        std::holds_alternative<Possible>(row.emulation(row.feature, situation))) {
      could_force_.insert(row.feature);
      for (const Term& term : terms_emulated_by(row)) {
        emulable_.emplace_back(term, row.feature);
      }
    }
  }
  if (!settings.hidden_names.empty()) {
    hidden_names_ =
        base::join(std::vector(settings.hidden_names.begin(), settings.hidden_names.end()), ", ");
    amended = settings;
    amended.hidden_names.clear();
    without_hidden_names_ = make_plan(plan.driver, amended).presented;
  }
}

Objection Remedies::for_lack_of(std::span<const Term> terms) const {
  const auto for_any = [&](const auto& test) { return std::ranges::any_of(terms, test); };
  if (without_hidden_names_ &&
      for_any([&](Term term) { return without_hidden_names_->meets(term); })) {
    return take_out_of_hide(hidden_names_);
  }
  for (const FeatureRow& row : table_) {
    if (hidden_.contains(row.feature) &&
        for_any([&](Term term) { return is_hidden_with(term, row); })) {
      return take_out_of_hide(name_of(row.feature));
    }
  }
  for (const auto& [term, feature] : emulable_) {
    if (is_same(term, terms.front())) {
      return emulate(feature,
                     "`force_lower = " + std::string(name_of(feature)) + "` would emulate it");
    }
  }
  return no_remedy("No setting emulates it");
}

Objection Remedies::for_excess(const Fact& limit, uint64_t amount) const {
  if (limit == facts::max_workgroup_memory) {
    return for_workgroup_memory(amount);
  }
  if (name_of(limit).starts_with("maxComputeWorkGroup")) {
    return for_workgroup_size(limit, amount);
  }
  return no_remedy("No setting raises that limit");
}

Objection Remedies::for_workgroup_size(const Fact& limit, uint64_t amount) const {
  if (hidden_.contains(Feature::large_workgroups)) {
    return take_out_of_hide(name_of(Feature::large_workgroups));
  }
  const std::vector<Floor>& floors =
      std::ranges::find(table_, Feature::large_workgroups, &FeatureRow::feature)->floors;
  const bool would_fit = std::ranges::any_of(
      floors, [&](const Floor& floor) { return floor.fact == limit && floor.at_least >= amount; });
  return would_fit && could_force_.contains(Feature::large_workgroups)
             ? emulate(Feature::large_workgroups,
                       "`force_lower = large_workgroups` would emulate up to 1024 invocations")
             : no_remedy("No setting emulates more");
}

Objection Remedies::for_workgroup_memory(uint64_t amount) const {
  if (hidden_.contains(Feature::workgroup_memory)) {
    return take_out_of_hide(name_of(Feature::workgroup_memory));
  }
  Objection objection =
      amount > most_workgroup_memory
          ? no_remedy("`workgroup_memory` presents at most " +
                      std::to_string(most_workgroup_memory))
          : emulate(Feature::workgroup_memory,
                    "`workgroup_memory = " + std::to_string(amount) + "` would present enough");
  if (objection.emulated_by && amount > drivers_workgroup_memory_ &&
      !could_force_.contains(Feature::workgroup_memory)) {
    objection = no_remedy("No setting adds workgroup memory on this driver");
  }
  objection.refuses = chooses_workgroup_memory_;
  return objection;
}

}  // namespace downshift::plan
