#pragma once

#include <string>
#include <vector>

#include "plan/settings/settings.h"

namespace downshift::plan {

struct QuirkStatus {
  Quirk quirk;
  std::string reason;  // Why it is on, with the source if it came with the imitated device.
};

struct ChosenQuirks {
  QuirkOptions options;
  std::vector<QuirkStatus> reasons;  // In the order of the enum.
};

// Those that `quirks` names or, without that setting, those of the device that is imitated whole.
ChosenQuirks choose_quirks(const Settings& settings);

}  // namespace downshift::plan
