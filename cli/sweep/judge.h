#pragma once

#include <span>

#include "cli/sweep/variants.h"
#include "cli/trials/conclusion.h"

namespace downshift::cli {

struct SweepRules {
  bool requires_success = false;
  bool overlapped = false;  // Whether runs were made at the same time.
};

// `trials` follow the schedule. Runs that disagree are repeated, to tell a difference from chance.
Conclusion judge_sweep(Runner& runner, const Schedule& schedule, std::span<const Trial> trials,
                       SweepRules rules);

}  // namespace downshift::cli
