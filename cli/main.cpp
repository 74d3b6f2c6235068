// Lists the subcommands, and turns exceptions into exit statuses.

#include <array>
#include <iostream>

#include "cli/parser.h"
#include "cli/subcommands.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

constexpr auto subcommand_table = std::to_array<SubcommandRow>({
    {"run", "Run a program with the layer enabled", make_run},
    {"check", "Tell which devices can run these shaders, without a driver", make_check},
    {"diagnose", "Run a program, and name the lines of its shaders that are not portable",
     make_diagnose},
    {"sweep", "Run a program as on several devices, and compare the outcomes", make_sweep},
    {"bisect", "Find the shader, and the setting, that changes the outcome", make_bisect},
    {"info", "Show what is native, emulated or unavailable", make_info},
    {"lower", "Rewrite a SPIR-V file for a device, less --force-lower", make_lower},
    {"report", "Make an HTML page of a report file", make_report},
    {"presets", "List the devices that are known by name", make_presets},
});

ExitStatus execute(std::span<char*> arguments) try {
  const ExitStatus status = parse_and_execute(subcommand_table, arguments);
  if (!std::cout.flush()) {
    throw std::runtime_error("cannot write to standard output");
  }
  return status;
} catch (const plan::SettingError& error) {
  tell_error(as_typed(error.what()));
  return ExitStatus::misuse;
} catch (const std::exception& error) {
  tell_error(as_typed(error.what()));
  return ExitStatus::failure;
}

}  // namespace
}  // namespace downshift::cli

int main(int argc, char** argv) {
  return static_cast<int>(downshift::cli::execute({argv, argv + argc}));
}
