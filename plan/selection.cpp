#include "plan/selection.h"

#include <algorithm>
#include <span>

namespace downshift::plan {

bool has_selection(const Settings& settings) {
  return !settings.only_shaders.empty() || !settings.skip_shaders.empty();
}

bool selects_by_name(const Settings& settings) {
  return !std::ranges::all_of(settings.only_shaders, base::is_shader_hash) ||
         !std::ranges::all_of(settings.skip_shaders, base::is_shader_hash);
}

Settings for_exempt_shaders(Settings settings) {
  settings.force_lower = {};
  settings.passes = {};
  settings.checks = {};
  settings.quirks = QuirkSet();
  if (settings.skipped_subgroup_size) {
    settings.subgroup_size = settings.skipped_subgroup_size;
  }
  settings.only_shaders = {};
  settings.skip_shaders = {};
  return settings;
}

void admit_exempt_shaders(Plan& plan, const Plan& exempt, const Settings& settings) {
  // They use the driver's own features, which must therefore reach vkCreateDevice.
  plan.native = exempt.native;
  plan.prerequisites.insert(plan.prerequisites.end(), exempt.prerequisites.begin(),
                            exempt.prerequisites.end());
  // The rest of the options describe the presented device, which is the same for all shaders.
  plan.exempt_lowering = plan.lowering;
  plan.exempt_lowering.target = exempt.lowering.target;
  plan.exempt_lowering.opt_in = exempt.lowering.opt_in;
  plan.exempt_lowering.checks = exempt.lowering.checks;
  plan.exempt_lowering.quirks = exempt.lowering.quirks;
  if (settings.skipped_subgroup_size) {
    plan.exempt_lowering.subgroup_size = settings.skipped_subgroup_size;
    plan.fingerprint = plan.fingerprint ? plan.fingerprint : exempt.fingerprint;
  } else if (settings.resize_selected_only && exempt.lowering.subgroup_size) {
    // Not reset, or the passes would believe a required size that the driver is never told of.
    plan.exempt_lowering.subgroup_size = exempt.lowering.target.subgroup_size;
  }

  if (plan.fingerprint) {
    std::string choice = settings.resize_selected_only ? "resize" : "";
    choice += std::to_string(settings.skipped_subgroup_size.value_or(0)) + ";";
    for (const ShaderHashes* hashes : {&settings.only_shaders, &settings.skip_shaders}) {
      for (const std::string& hash : *hashes) {
        choice += hash + ",";
      }
      choice += ";";
    }
    plan.fingerprint = plan.fingerprint->extended(std::as_bytes(std::span(choice)));
  }
}

}  // namespace downshift::plan
