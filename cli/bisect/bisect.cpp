// `downshift bisect`: finds the shader, and then the setting, that changes an outcome.

#include <algorithm>

#include "base/text.h"
#include "cli/bisect/bisection.h"
#include "cli/launch/environment.h"
#include "cli/subcommands.h"

namespace downshift::cli {
namespace {

plan::Source parse_against(const std::vector<std::string>& items) {
  plan::Source against;
  for (const std::string& item : items) {
    const size_t equals = item.find('=');
    if (equals == std::string::npos) {
      throw plan::SettingError("--against: '" + item +
                               "' is not SETTING=VALUE, such as subgroup_size=32");
    }
    std::string name(base::trim(std::string_view(item).substr(0, equals)));
    std::ranges::replace(name, '-', '_');
    against.add("", name, item.substr(equals + 1), "--against");
  }
  if (!against.warnings.empty()) {
    std::string warning = against.warnings.front();
    constexpr std::string_view excuse = " is ignored";
    throw plan::SettingError(
        warning.erase(std::min(warning.rfind(excuse), warning.size()), excuse.size()));
  }
  settings_of_layer(against, base::read_environment());  // Throws for a wrong value.
  return against;
}

class BisectCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    Syntax syntax = experiment_.syntax();
    syntax.options.insert(
        syntax.options.begin(),
        {"--against", "SETTING=VALUE",
         "Compare with a run that has this instead, rather than with no settings", &against_});
    syntax.footer = "Exits with 0 if the settings make no difference, and with 1 if they do.";
    syntax.examples = {"--force-lower subgroup_arithmetic,float64 -- ./program",
                       "--subgroup-size 64 --against subgroup_size=32 -- ./program",
                       "--quirks all --compare out.png --tolerance 8 -- ./program"};
    return syntax;
  }

  ExitStatus execute() override {
    const plan::Source against = parse_against(against_);
    Runner runner(experiment_);
    return deliver(bisect(runner, against), runner, "bisect");
  }

 private:
  Experiment experiment_;
  std::vector<std::string> against_;
};

}  // namespace

std::unique_ptr<Subcommand> make_bisect() {
  return std::make_unique<BisectCommand>();
}

}  // namespace downshift::cli
