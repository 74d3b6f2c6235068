#pragma once

#include <optional>
#include <span>
#include <vector>

#include "passes/enforce/rules.h"
#include "plan/features/feature_table.h"
#include "plan/plan.h"

namespace downshift::plan {

// Finds the setting that would give a shader what the presented device lacks. Of an Objection it
// fills in the remedy, and `refuses` says whether the user's own settings are the cause.
class Remedies {
 public:
  Remedies(const Plan& plan, const Settings& settings);

  // Any one of the terms would do.
  passes::enforce::Objection for_lack_of(std::span<const Term> terms) const;
  passes::enforce::Objection for_excess(const Fact& limit, uint64_t amount) const;

 private:
  passes::enforce::Objection for_workgroup_size(const Fact& limit, uint64_t amount) const;
  passes::enforce::Objection for_workgroup_memory(uint64_t amount) const;

  std::vector<FeatureRow> table_ = feature_table();
  FeatureSet hidden_;
  FeatureSet could_force_;  // Those that `force_lower` does not name, and would emulate.
  std::vector<std::pair<Term, Feature>> emulable_;  // What each of those would add.
  bool chooses_workgroup_memory_;
  uint32_t drivers_workgroup_memory_;
  std::string hidden_names_;
  std::optional<DeviceDescription> without_hidden_names_;  // What would be presented then.
};

}  // namespace downshift::plan
