// Turns each subcommand's Syntax into CLI11's. No other file includes CLI11, which is slow to
// compile.

#include "cli/parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "base/text.h"
#include "cli/setting_options.h"

namespace downshift::cli {
namespace {

void add_setting(CLI::App& command, const SettingOption& setting, plan::Source& source) {
  const auto store = [&source, setting](const CLI::results_t& values) {
    if (const std::string value = base::join(values, ","); !value.empty()) {
      setting.store(source, value);
    }
    return true;
  };
  CLI::Option* option = command.add_option(setting.flag, store, setting.help)->group("SETTINGS");
  if (setting.value_name.empty()) {
    // Never takes the next argument, which may be a file or a program.
    option->expected(0)->default_str("true")->take_last();
  } else if (setting.value_name.ends_with(",...")) {
    option->type_name(setting.value_name)->take_all();
  } else {
    option->type_name(setting.value_name)->take_last();
  }
}

void add_option(CLI::App& command, const Option& option) {
  const auto add = [&]<typename Value>(Value* target) {
    if constexpr (std::is_same_v<Value, bool>) {
      return command.add_flag(option.names, *target, option.help);
    } else {
      return command.add_option(option.names, *target, option.help);
    }
  };
  CLI::Option* added = std::visit(add, option.target)->required(option.is_required);
  constexpr std::string_view commas = ",...";
  std::string value_name = option.value_name;
  if (value_name.ends_with(commas)) {
    value_name.resize(value_name.size() - commas.size());
    added->delimiter(',');
  }
  added->type_name(value_name);
}

std::string examples_of(const std::string& name, const Syntax& syntax) {
  std::string text;
  for (const std::string& arguments : syntax.examples) {
    text.append("\n$ downshift ").append(name).append(" ").append(arguments);
  }
  return text;
}

void add_syntax(CLI::App& command, const Syntax& syntax) {
  for (const Option& option : syntax.options) {
    add_option(command, option);
  }
  if (syntax.settings) {
    for (const SettingOption& setting : setting_options()) {
      add_setting(command, setting, *syntax.settings);
    }
    command.get_option("--as")->excludes("--profile", "--imitate");
  }
  if (syntax.program) {
    command.usage("downshift " + command.get_name() + " [OPTIONS] -- PROGRAM [ARGUMENT...]");
  }
  std::string footer = syntax.footer;
  if (!syntax.examples.empty()) {
    footer +=
        (footer.empty() ? "EXAMPLES:" : "\n\nEXAMPLES:") + examples_of(command.get_name(), syntax);
  }
  command.footer(footer);
}

// The parser never sees the program's arguments, so it cannot reinterpret them.
std::span<char*> take_program(CLI::App& command, std::span<char*> arguments, Program& program) {
  const auto separator = std::ranges::find(arguments, std::string_view("--"));
  program.assign(separator + (separator == arguments.end() ? 0 : 1), arguments.end());
  if (program.empty()) {
    command.allow_extras()->callback([name = command.get_name()] {
      throw CLI::RequiredError("A program after --, as in `downshift " + name + " -- vkcube`,");
    });
  }
  return {arguments.begin(), separator};
}

}  // namespace

ExitStatus parse_and_execute(std::span<const SubcommandRow> table, std::span<char*> arguments) {
  CLI::App app("Runs Vulkan programs as on another GPU, and finds out why they fail there.",
               "downshift");
  app.set_version_flag("--version", "downshift " DOWNSHIFT_VERSION);
  app.require_subcommand(0, 1);

  std::map<std::string, std::unique_ptr<Subcommand>> subcommands;
  std::string examples = "EXAMPLES:";
  for (const SubcommandRow& row : table) {
    const Syntax syntax = subcommands.emplace(row.name, row.make()).first->second->syntax();
    CLI::App& command = *app.add_subcommand(row.name, row.summary);
    examples += examples_of(row.name, syntax);
    // Declaring every subcommand's options takes longer than lowering a small shader.
    if (std::ranges::count(arguments, std::string_view(row.name)) > 0) {
      add_syntax(command, syntax);
    }
    if (syntax.program != nullptr && arguments.size() > 1 && command.check_name(arguments[1])) {
      arguments = take_program(command, arguments, *syntax.program);
    }
  }
  app.footer(examples);

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    if (app.get_subcommands().empty()) {
      throw CLI::RequiredError("A subcommand");
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::success : ExitStatus::misuse;
  }
  return subcommands.at(app.get_subcommands().front()->get_name())->execute();
}

}  // namespace downshift::cli
