#pragma once

#include "cli/trials/conclusion.h"

namespace downshift::cli {

// The page of `sweep` or `bisect`.
void write_runs_page(const Conclusion& conclusion, const Experiment& experiment,
                     const Tolerance& tolerance, const std::string& subcommand);

}  // namespace downshift::cli
