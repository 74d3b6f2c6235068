// `downshift bisect`: finds the shader, and then the feature or pass, that changes an outcome.

#include <algorithm>
#include <iostream>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "cli/launch/environment.h"
#include "cli/minimize.h"
#include "cli/subcommands.h"
#include "cli/trials.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

// As the value of `only_shaders`: no shader has this hash.
constexpr const char* no_shader = "0000000000000000";

// One item of a setting that `only_shaders` limits.
struct Rewrite {
  std::string setting;
  std::string name;
};

std::vector<Rewrite> rewrites_in(const plan::Settings& settings) {
  // A setting's choices are in the order of its enum.
  const std::map<std::string_view, uint64_t> chosen = {{"force_lower", settings.force_lower.bits()},
                                                       {"passes", settings.passes.bits()},
                                                       {"checks", settings.checks.bits()}};
  std::vector<Rewrite> rewrites;
  for (const plan::SettingRow& row : plan::settings_table()) {
    for (size_t i = 0; chosen.contains(row.name) && i < row.choices.size(); ++i) {
      if ((chosen.at(row.name) >> i & 1) != 0) {
        rewrites.push_back({std::string(row.name), std::string(row.choices[i].name)});
      }
    }
  }
  return rewrites;
}

// The shaders that the settings can have affected, in the order that the program created them.
Suspects suspects_in(const rewriter::Report& report) {
  Suspects hashes;
  std::set<std::string> seen;
  for (const rewriter::ShaderRecord& shader : report.shaders) {
    const bool is_affected =
        shader.outcome != rewriter::ShaderFate::unchanged || shader.uses_subgroups;
    if (shader.selected && is_affected && seen.insert(shader.hash).second) {
      hashes.push_back(shader.hash);
    }
  }
  return hashes;
}

plan::Source only(const plan::Source& options, const Suspects& shaders) {
  return with(options, "only_shaders", shaders.empty() ? no_shader : base::join(shaders, ","));
}

class Bisection {
 public:
  Bisection(const plan::Source& options, const Experiment& experiment)
      : settings_(settings_of_layer(options, base::read_environment()).settings),
        rewrites_(rewrites_in(settings_)),
        runner_(experiment),
        options_(options) {}

  ExitStatus run() {
    const Trial subject = runner_.run("with the settings", options_);
    if (!subject.loaded_layer()) {
      std::cout << never_loaded_message(subject);
      return ExitStatus::failure;
    }
    const Trial plain = runner_.run("without them", plain_options());
    if (plain.agrees_with(subject)) {
      std::cout << "The outcome is the same with the settings and without: " << plain.ending.text()
                << ".\nWhat the driver lacks is emulated in both runs.\n"
                << (plain.ending == Ending{} ? "" : last_errors_of(plain));
      return plain.ending.kind == Ending::Kind::timed_out ? ExitStatus::failure
                                                          : ExitStatus::success;
    }
    if (choose_reference(subject, plain)) {
      search(subject);
    }
    return ExitStatus::failure;
  }

 private:
  plan::Source keeping(plan::Source options, const Suspects& kept) const {
    std::map<std::string, Suspects> lists;
    for (const auto& [setting, name] : rewrites_) {
      Suspects& list = lists[setting];
      if (std::ranges::count(kept, name) != 0) {
        list.push_back(name);
      }
    }
    for (const auto& [setting, list] : lists) {
      options = with(options, setting, list.empty() ? empty_list : base::join(list, ","));
    }
    return options;
  }

  plan::Source plain_options() const {
    plan::Source options = with(keeping(options_, {}), "hide", empty_list);
    options = with(options, "subgroup_size", "native");
    return with(with(options, "profile", ""), "profile_name", "");
  }

  // The reference has the settings, and so sees the same device, but applies them to no shader.
  bool choose_reference(const Trial& subject, const Trial& plain) {
    reference_ = runner_.run("no shader", only(options_, {}));
    const bool is_resized = std::ranges::any_of(subject.report.plans, [](const auto& device) {
      return device.subgroup_size != device.driver_subgroup_size;
    });
    if (is_resized && !reference_.agrees_with(plain)) {
      const plan::Source options = with(options_, "resize_selected_only", "true");
      const Trial unresized = runner_.run("no shader, not resized", only(options, {}));
      if (unresized.agrees_with(plain) || reference_.agrees_with(subject)) {
        options_ = options;
        reference_ = unresized;
        varies_size_ = true;
      }
    }
    if (reference_.agrees_with(subject)) {
      std::cout << "\nThe settings change the outcome, but not by rewriting a shader:\n"
                << difference_between(plain, subject)
                << "The program reacts to what the device presents. `downshift info` shows that.\n";
      return false;
    }
    const Trial again = runner_.run(reference_.label + " again", reference_.options);
    if (!again.agrees_with(reference_)) {
      std::cout << '\n' << unrepeatable_message(reference_, again);
      return false;
    }
    reacts_to_device_ = !reference_.agrees_with(plain);
    return true;
  }

  void search(const Trial& subject) {
    const auto is_enough = [&](const Suspects& shaders) {
      const std::string label =
          shaders.size() == 1 ? shaders[0] : count_of(shaders.size(), "shader");
      return !runner_.run(label, only(options_, shaders)).agrees_with(reference_);
    };
    const Suspects suspects = suspects_in(subject.report);
    if (suspects.empty() || !is_enough(suspects)) {
      std::cout
          << "\nThe difference does not come back when the shaders are named by their hashes.\n"
             "The program may differ from itself, or generate other shaders in each run.\n";
      return;
    }
    const Suspects shaders = minimize(suspects, is_enough);
    const Suspects rewrites = guilty_rewrites(shaders);
    explain(shaders, rewrites);
  }

  // Empty if the shaders change the outcome under none of them.
  Suspects guilty_rewrites(const Suspects& shaders) {
    const auto is_enough = [&](const Suspects& kept) {
      const plan::Source options = keeping(options_, kept);
      const std::string label = kept.empty() ? "the size alone" : base::join(kept, ",");
      // Each choice of features presents another device, which may need a reference of its own.
      const Trial reference =
          reacts_to_device_ ? runner_.run(label + ", no shader", only(options, {})) : reference_;
      return !runner_.run(label, only(options, shaders)).agrees_with(reference);
    };
    Suspects names;
    std::ranges::transform(rewrites_, std::back_inserter(names), &Rewrite::name);
    return names.empty() || (varies_size_ && is_enough({})) ? Suspects()
                                                            : minimize(names, is_enough);
  }

  void explain(const Suspects& shaders, const Suspects& rewrites) {
    reference_.label = "left alone";
    const Trial least = runner_.run("rewritten", only(keeping(options_, rewrites), shaders));
    Suspects skipped = shaders;
    skipped.insert(skipped.end(), settings_.skip_shaders.begin(), settings_.skip_shaders.end());
    const Trial rest =
        runner_.run("all the others", with(options_, "skip_shaders", base::join(skipped, ",")));

    std::cout << "\nThe outcome changes with "
              << (shaders.size() == 1 ? "this shader" : "these shaders together") << ":\n";
    for (const std::string& hash : shaders) {
      print_shader(hash, least.report);
    }
    Suspects causes = rewrites;
    if (varies_size_) {
      causes.emplace_back("the subgroup size");
    }
    std::cout << "The cause is " << base::join(causes, " together with ") << ":\n"
              << difference_between(reference_, least) << "\nTo reproduce it:\n  "
              << runner_.run_command(least.options) << '\n'
              << (rest.agrees_with(reference_)
                      ? "Leaving it out brings the other outcome back:\n  " +
                            runner_.run_command(rest.options)
                      : "It is not the only one. To find the next:\n  " +
                            runner_.bisect_command(rest.options))
              << '\n';
    if (reacts_to_device_) {
      std::cout
          << "Beware: with no shader rewritten, the outcome still differs from the one without "
             "the settings.\nThe program also reacts to what the device presents.\n";
    }
  }

  static void print_shader(const std::string& hash, const rewriter::Report& report) {
    // The last, since a deferred shader is recorded again with its stage.
    const auto records = report.shaders | std::views::reverse;
    const auto shader = std::ranges::find(records, hash, &rewriter::ShaderRecord::hash);
    if (shader == records.end()) {
      std::cout << "  " << hash << '\n';
      return;
    }
    std::cout << as_table({{hash, title_of(*shader)}});
    if (!shader->passes.empty()) {
      std::cout << "  rewritten by " << base::join(shader->passes, ", ") << '\n';
    } else if (!shader->error.empty()) {
      std::cout << "  refused: " << printable(shader->error) << '\n';
    }
  }

  plan::Settings settings_;
  std::vector<Rewrite> rewrites_;
  Trials runner_;
  plan::Source options_;
  Trial reference_;
  bool varies_size_ = false;
  bool reacts_to_device_ = false;
};

class BisectCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    Syntax syntax = experiment_.syntax();
    syntax.footer = "Exits with 0 if the settings make no difference, and with 1 if they do.";
    syntax.examples = {"--force-lower subgroup_arithmetic,float64 -- ./program"};
    return syntax;
  }

  ExitStatus execute() override {
    return Bisection(experiment_.launch.settings, experiment_).run();
  }

 private:
  Experiment experiment_;
};

}  // namespace

std::unique_ptr<Subcommand> make_bisect() {
  return std::make_unique<BisectCommand>();
}

}  // namespace downshift::cli
