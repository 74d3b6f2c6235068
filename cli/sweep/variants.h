#pragma once

#include <string>
#include <vector>

#include "cli/trials/trial.h"

// Which runs a sweep makes.
namespace downshift::cli {

struct SweepAxes {
  std::vector<std::string> sizes;
  std::vector<std::string> profiles;
};

// The runs for one size or profile are adjacent: first its baseline, then one for each quirk.
struct Schedule {
  std::vector<Variant> variants;
  std::vector<std::string> quirks;  // With several, the last is all of them together.

  size_t runs_per_device() const { return quirks.size() + 1; }
};

// Throws plan::SettingError, so that a slip in the last run's settings does not wait for the rest.
Schedule schedule_for(const Launch& launch, SweepAxes axes);

// The swept settings in which `reference` differs from `subject`, with the reference's values.
plan::Source differing_settings(const plan::Source& reference, const plan::Source& subject);

}  // namespace downshift::cli
