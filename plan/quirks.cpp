#include "plan/quirks.h"

#include "passes/quirks/table.h"

namespace downshift::plan {

ChosenQuirks choose_quirks(const Settings& settings) {
  ChosenQuirks chosen{.options = {.enabled = settings.quirks.value_or(QuirkSet()),
                                  .mediump_sites = settings.mediump_sites}};
  for (const passes::quirks::Row& row : passes::quirks::table()) {
    if (chosen.options.enabled.contains(row.quirk)) {
      chosen.reasons.push_back({row.quirk, "named in quirks"});
    }
  }
  return chosen;
}

}  // namespace downshift::plan
