// Parses the command line and turns exceptions into exit statuses.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

enum ExitStatus { success = 0, failure = 1, misuse = 2 };

ExitStatus status_for(Finding finding) {
  return finding == Finding::nothing ? success : failure;
}

void add_setting(CLI::App& command, const plan::SettingRow& row, plan::Source& options) {
  const std::string flag = flag_for(row.name);
  const auto store = [&options, flag, name = std::string(row.name)](const CLI::results_t& values) {
    const std::vector<std::string_view> items(values.begin(), values.end());
    if (const std::string value = base::join(items, ","); !value.empty()) {
      options.assignments.push_back({name, value, flag});
    }
    return true;
  };

  std::string help(row.description);
  if (!row.choices.empty()) {
    help += ": " + base::join(row.choice_names(), ", ");
  }
  CLI::Option* option = command.add_option(flag, store, help)->group("SETTINGS");
  switch (row.type) {
    case plan::SettingType::list:
      option->type_name(row.choices.empty() ? "HASH,..." : "NAME,...")->take_all();
      break;
    case plan::SettingType::choice:
    case plan::SettingType::text:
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
    case plan::SettingType::profile:
      option->type_name("PRESET|FILE")->take_last();
      break;
  }
}

struct Example {
  const char* command;
  const char* arguments;
};

constexpr auto examples = std::to_array<Example>({
    {"run", "-- vkcube"},
    {"run", "--subgroup-size 32 --force-lower int64,float16 -- ./program"},
    {"run", "--profile raspberry-pi-4 -- ./program"},
    {"info", "--profile android-2022"},
    {"lower", "in.spv -o out.spv --device swiftshader"},
    {"sweep", "--sizes 4,32,64 --compare out.png -- ./program"},
    {"bisect", "--force-lower subgroup_arithmetic,float64 -- ./program"},
    {"report", "run.jsonl -o run.html"},
});

// Each example goes at the end of its subcommand's help, and of the command's own.
void add_examples(CLI::App& app) {
  for (const auto& [name, arguments] : examples) {
    for (CLI::App* command : {&app, app.get_subcommand(name)}) {
      std::string footer = command->get_footer();
      if (footer.find("EXAMPLES:") == std::string::npos) {
        footer += footer.empty() ? "EXAMPLES:" : "\n\nEXAMPLES:";
      }
      command->footer(footer + "\n$ downshift " + name + " " + arguments);
    }
  }
}

// Each subcommand has a function that declares its options and what to do with them.
class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "downshift " DOWNSHIFT_VERSION);
    app_.require_subcommand(0, 1);
    add_run();
    add_info();
    add_lower();
    add_sweep();
    add_bisect();
    add_report();
    app_.add_subcommand("presets", "List the devices that --profile knows by name")
        ->callback(presets);
    add_examples(app_);
  }

  ExitStatus execute(std::span<char*> arguments) {
    try {
      experiment_.downshift = arguments.front();
      arguments = take_program(arguments);
      app_.parse(static_cast<int>(arguments.size()), arguments.data());
      if (app_.get_subcommands().empty()) {
        throw CLI::RequiredError("A subcommand");
      }
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? success : misuse;
    }
    return status_;
  }

 private:
  CLI::App& add_with_settings(const std::string& name, const std::string& description) {
    CLI::App& command = *app_.add_subcommand(name, description);
    for (const plan::SettingRow& row : plan::settings_table()) {
      add_setting(command, row, settings_);
    }
    return command;
  }

  CLI::App& add_with_program(const std::string& name, const std::string& description) {
    CLI::App& command = add_with_settings(name, description);
    command.usage("downshift " + name + " [OPTIONS] -- PROGRAM [ARGUMENT...]");
    commands_with_program_.push_back(&command);
    return command;
  }

  // The parser never sees the program's arguments, so it cannot reinterpret them.
  std::span<char*> take_program(std::span<char*> arguments) {
    const auto command = std::ranges::find_if(commands_with_program_, [&](const CLI::App* one) {
      return arguments.size() > 1 && one->check_name(arguments[1]);
    });
    if (command == commands_with_program_.end()) {
      return arguments;
    }
    const auto separator = std::ranges::find(arguments, std::string_view("--"));
    experiment_.program.assign(separator + (separator == arguments.end() ? 0 : 1), arguments.end());
    if (experiment_.program.empty()) {
      (*command)->allow_extras()->callback([name = (*command)->get_name()] {
        throw CLI::RequiredError("A program after --, as in `downshift " + name + " -- vkcube`,");
      });
    }
    return {arguments.begin(), separator};
  }

  void add_run() {
    add_with_program("run", "Run a program with the layer enabled").callback([this] {
      run(settings_, experiment_.program);
    });
  }

  void add_info() {
    CLI::App& command = add_with_settings("info", "Show what is native, emulated or unavailable");
    const CLI::Option* json = command.add_flag("--json", "Print JSON");
    command.callback([this, json] { info(settings_, *json ? Format::json : Format::text); });
  }

  void add_lower() {
    CLI::App& command =
        add_with_settings("lower", "Rewrite a SPIR-V file for a device, less --force-lower");
    command.add_option("input", lower_.input, "The module to read")->required();
    command.add_option("-o,--output", lower_.output, "The module to write")->required();
    command
        .add_option("--device", lower_.device,
                    "The device to lower for. By default it has 32 lanes and every feature")
        ->type_name("PRESET|FILE");
    command.add_option("--entry-point", lower_.entry_point, "Lower for the entry point so named")
        ->type_name("NAME");
    command.add_option("--stage", lower_.stage, "Lower for the entry point of this stage")
        ->type_name("vertex|fragment|compute|...");
    command.footer("Here --validate is on unless you give --validate=false.");
    command.callback([this] { lower(settings_, lower_); });
  }

  CLI::App& add_experiment(const std::string& name, const std::string& description) {
    CLI::App& command = add_with_program(name, description);
    command
        .add_option("--compare", experiment_.compare,
                    "Compare these files that the program writes, instead of its standard output")
        ->type_name("FILE");
    command.add_option("--timeout", experiment_.timeout, "Stop each run after this long")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, 1e9).description(""))
        ->capture_default_str();
    return command;
  }

  void add_sweep() {
    CLI::App& command =
        add_experiment("sweep", "Run a program at each subgroup size, and compare the outcomes");
    command.add_option("--sizes", sweep_.sizes, "The subgroup sizes to try, instead of 1 to 128")
        ->type_name("LANES")
        ->delimiter(',');
    command.add_option("--profiles", sweep_.profiles, "Presets or Vulkan Profiles files to try")
        ->type_name("PROFILE")
        ->delimiter(',');
    command.footer("Exits with 0 if all runs agree, and with 1 if not.");
    command.callback([this] { status_ = status_for(sweep(settings_, experiment_, sweep_)); });
  }

  void add_bisect() {
    add_experiment("bisect", "Find the shader, and the feature or pass, that changes the outcome")
        .footer("Exits with 0 if the settings make no difference, and with 1 if they do.")
        ->callback([this] { status_ = status_for(bisect(settings_, experiment_)); });
  }

  void add_report() {
    CLI::App& command = *app_.add_subcommand("report", "Make an HTML page of a report file");
    command.add_option("input,--report-file", report_.input, "What report_file recorded")
        ->type_name("FILE")
        ->required();
    command.add_option("-o,--output", report_.output, "The page to write")
        ->type_name("FILE")
        ->required();
    command.add_option("--dump-dir", report_.dump_dir, "The dump, if it has moved since the run")
        ->type_name("PATH");
    command.callback([this] { report(report_); });
  }

  CLI::App app_{"Runs Vulkan shaders that need what the device lacks.", "downshift"};
  std::vector<CLI::App*> commands_with_program_;
  ExitStatus status_ = success;

  plan::Source settings_;
  Experiment experiment_;
  LowerRequest lower_;
  SweepRequest sweep_;
  ReportRequest report_;
};

}  // namespace
}  // namespace downshift::cli

int main(int argc, char** argv) try {
  return downshift::cli::CommandLine().execute({argv, argv + argc});
} catch (const downshift::plan::SettingError& error) {
  std::cerr << "downshift: error: " << error.what() << '\n';
  return downshift::cli::misuse;
} catch (const std::exception& error) {
  std::cerr << "downshift: error: " << error.what() << '\n';
  return downshift::cli::failure;
}
