#pragma once

#include "cli/subcommand.h"

// Each is defined in the file or folder of its name.
namespace downshift::cli {

std::unique_ptr<Subcommand> make_bisect();
std::unique_ptr<Subcommand> make_check();
std::unique_ptr<Subcommand> make_diagnose();
std::unique_ptr<Subcommand> make_info();
std::unique_ptr<Subcommand> make_lower();
std::unique_ptr<Subcommand> make_presets();
std::unique_ptr<Subcommand> make_report();
std::unique_ptr<Subcommand> make_run();
std::unique_ptr<Subcommand> make_sweep();

}  // namespace downshift::cli
