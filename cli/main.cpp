// Parses the command line and turns exceptions into exit statuses.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "cli/commands.h"
#include "plan/text.h"

namespace downshift::cli {
namespace {

enum ExitStatus { success = 0, failure = 1, misuse = 2 };

void add_setting(CLI::App& command, const plan::SettingRow& row, plan::Source& options) {
  std::string flag = "--" + std::string(row.name);
  std::ranges::replace(flag, '_', '-');
  const auto store = [&options, flag, name = std::string(row.name)](const CLI::results_t& values) {
    const std::vector<std::string_view> items(values.begin(), values.end());
    if (const std::string value = plan::join(items, ","); !value.empty()) {
      options.assignments.push_back({name, value, flag});
    }
    return true;
  };

  std::string help(row.description);
  if (!row.choices.empty()) {
    help += ": " + plan::join(row.choice_names(), ", ");
  }
  CLI::Option* option = command.add_option(flag, store, help)->group("SETTINGS");
  switch (row.type) {
    case plan::SettingType::list:
      option->type_name("NAME,...")->take_all();
      break;
    case plan::SettingType::choice:
      option->type_name("NAME")->take_last();
      break;
    case plan::SettingType::boolean:
      // Never takes the next argument, which may be a file or a program.
      option->expected(0)->default_str("true")->take_last();
      break;
    case plan::SettingType::file:
    case plan::SettingType::folder:
      option->type_name("PATH")->take_last();
      break;
  }
}

ExitStatus execute(int argc, char** argv) {
  CLI::App app("Runs Vulkan shaders that need what the device lacks.", "downshift");
  app.set_version_flag("--version", "downshift " DOWNSHIFT_VERSION);
  app.require_subcommand(0, 1);

  plan::Source options;
  const auto add_command = [&](const std::string& name, const std::string& description) {
    CLI::App* command = app.add_subcommand(name, description);
    for (const plan::SettingRow& row : plan::settings_table()) {
      add_setting(*command, row, options);
    }
    return command;
  };

  std::vector<std::string> program;
  CLI::App* run_command = add_command("run", "Run a program with the layer enabled");
  run_command->usage("downshift run [SETTINGS] -- PROGRAM [ARGUMENT...]");

  CLI::App* info_command = add_command("info", "Show what is native, emulated or unavailable");
  const CLI::Option* json = info_command->add_flag("--json", "Print JSON");

  LowerPaths paths;
  CLI::App* lower_command = add_command(
      "lower", "Rewrite a SPIR-V file for 32 lanes and every feature, less --force-lower");
  lower_command->add_option("input", paths.input, "The module to read")->required();
  lower_command->add_option("-o,--output", paths.output, "The module to write")->required();
  lower_command->footer("Here --validate is on unless you give --validate=false.");

  // The parser never sees the program's arguments, so it cannot reinterpret them.
  if (argc > 1 && run_command->check_name(argv[1])) {
    char** const separator = std::find(argv, argv + argc, std::string_view("--"));
    program.assign(std::min(separator + 1, argv + argc), argv + argc);
    argc = static_cast<int>(separator - argv);
    if (program.empty()) {
      run_command->allow_extras();
    }
  }
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      throw CLI::RequiredError("One of run, info and lower");
    }
    if (*run_command && program.empty()) {
      throw CLI::RequiredError("A program after --, as in `downshift run -- vkcube`,");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : misuse;
  }

  if (*run_command) {
    run(options, program);
  } else if (*info_command) {
    info(options, *json ? Format::json : Format::text);
  } else {
    lower(options, paths);
  }
  return success;
}

}  // namespace
}  // namespace downshift::cli

int main(int argc, char** argv) try {
  return downshift::cli::execute(argc, argv);
} catch (const downshift::plan::SettingError& error) {
  std::cerr << "downshift: error: " << error.what() << '\n';
  return downshift::cli::misuse;
} catch (const std::exception& error) {
  std::cerr << "downshift: error: " << error.what() << '\n';
  return downshift::cli::failure;
}
