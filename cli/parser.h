#pragma once

#include <span>

#include "cli/subcommand.h"

namespace downshift::cli {

struct SubcommandRow {
  const char* name;
  const char* summary;
  std::unique_ptr<Subcommand> (*make)();
};

// Parses the arguments, and executes the subcommand that they name or prints help.
ExitStatus parse_and_execute(std::span<const SubcommandRow> table, std::span<char*> arguments);

}  // namespace downshift::cli
