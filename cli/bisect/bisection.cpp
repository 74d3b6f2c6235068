// Three runs frame the search:
//
//   subject    has the settings, and shows the outcome to explain
//   baseline   is what the user compares it with
//   reference  has the settings, and so sees the subject's device, but applies them to no shader

#include "cli/bisect/bisection.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "cli/bisect/suspects.h"
#include "cli/launch/environment.h"
#include "cli/setting_options.h"
#include "cli/shader_code.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

// The last record, since a deferred shader is recorded again with its stage.
std::string describe_shader(const std::string& hash, const rewriter::Report& report) {
  const auto records = report.shaders | std::views::reverse;
  const auto shader = std::ranges::find(records, hash, &rewriter::ShaderRecord::hash);
  if (shader == records.end()) {
    return "  " + hash + '\n';
  }
  const std::string title = as_table({{hash, title_of(*shader)}});
  if (!shader->error.empty()) {
    return title + "  refused:\n" + last_lines_of(shader->error, std::string::npos);
  }
  return title + (shader->passes.empty()
                      ? ""
                      : "  rewritten by " + base::join(shader->passes, ", ") + '\n');
}

// What tells one failure from another with the same status: the program's last words.
std::string_view complaint_of(const Trial& trial) {
  std::vector<std::string_view> lines = base::lines_of(base::trim(trial.errors));
  std::erase_if(lines, [](std::string_view line) { return line.starts_with("downshift: "); });
  return trial.ending.is_success() || lines.empty() ? "" : lines.back();
}

class Bisection {
 public:
  Bisection(Runner& runner, const plan::Source& against)
      : runner_(runner),
        comparer_(runner.comparer()),
        against_(against),
        options_(runner.experiment().launch.settings),
        settings_(settings_of_layer(options_, base::read_environment()).settings) {}

  Conclusion run() {
    subject_ = runner_.run({"with the settings", options_});
    if (subject_.report.instances.empty()) {
      return *conclude_if_untested(runner_, {&subject_, 1});
    }
    rewrites_ = Rewrites(settings_, subject_.report);
    baseline_ = runner_.run(baseline_variant());
    const bool is_same = comparer_.agree(baseline_, subject_);
    Conclusion conclusion = is_same ? conclude_agreement() : explain_difference();
    conclusion.runs = {
        {baseline_, "A"},
        {subject_, is_same ? "A" : "B", is_same ? "" : comparer_.describe(baseline_, subject_)}};
    return conclusion;
  }

 private:
  Variant baseline_variant() const {
    if (against_.assignments.empty()) {
      plan::Source options = with(rewrites_.keeping(options_, {}), "hide", empty_list);
      options = with(with(options, "subgroup_size", "native"), "workgroup_memory", "native");
      return {"without them", without_profile(options)};
    }
    Variant variant = {"against", options_};
    for (const auto& [name, value, origin] : against_.assignments) {
      variant.label.append(" ").append(name).append("=").append(value);
      variant.options =
          value.empty() ? without(variant.options, name) : with(variant.options, name, value);
    }
    return variant;
  }

  Conclusion conclude_agreement() const {
    if (auto conclusion = conclude_if_untested(runner_, std::array{subject_, baseline_})) {
      return *conclusion;
    }
    if (auto conclusion = conclude_if_uncompared(runner_, subject_)) {
      return *conclusion;
    }
    return {Verdict::agree,
            "The outcome is the same with the settings and " +
                (against_.assignments.empty() ? "without" : printable(baseline_.label)) + ": " +
                subject_.ending.text() + ".\nWhat the driver lacks is emulated in both runs.\n" +
                (subject_.ending.is_success() ? "" : subject_.last_errors())};
  }

  Trial repeat(const Trial& trial) { return runner_.run({trial.label + " again", trial.options}); }

  Conclusion explain_difference() {
    if (const Trial again = repeat(baseline_); !comparer_.agree(baseline_, again)) {
      return conclude_unrepeatable(runner_, baseline_, again);
    }
    const Trial second = repeat(subject_);
    if (second.ending != subject_.ending || comparer_.agree(baseline_, second)) {
      return conclude_unrepeatable(runner_, subject_, second);
    }
    choose_reference(comparer_.agree(subject_, second));
    if (comparer_.agree(reference_, subject_)) {
      return conclude_without_rewriting();
    }
    reacts_to_device_ = !comparer_.agree(reference_, baseline_);
    if (reacts_to_device_) {
      if (const Trial again = repeat(reference_); !comparer_.agree(reference_, again)) {
        return conclude_unrepeatable(runner_, reference_, again);
      }
    }
    is_steady_ = comparer_.departs_alike(reference_, subject_, second);
    has_steady_complaint_ = complaint_of(subject_) == complaint_of(second);
    return search();
  }

  // `only_shaders` leaves the subgroup size alone. If that is a suspect, the shaders that it leaves
  // out must get the baseline's size.
  void choose_reference(bool subject_repeats) {
    reference_ = runner_.run({"no shader", only_shaders(options_, {})});
    if (subject_.report.plans.empty() || baseline_.report.plans.empty()) {
      return;
    }
    const uint32_t size = subject_.report.plans.back().subgroup_size;
    const uint32_t other_size = baseline_.report.plans.back().subgroup_size;
    if (size == other_size || comparer_.agree(reference_, baseline_)) {
      return;
    }
    const plan::Source options = other_size == baseline_.report.plans.back().driver_subgroup_size
                                     ? with(options_, "resize_selected_only", "true")
                                     : with(with(options_, "subgroup_size", std::to_string(size)),
                                            "skipped_subgroup_size", std::to_string(other_size));
    const Trial unresized =
        runner_.run({"no shader, at " + count_of(other_size, "lane"), only_shaders(options, {})});
    if (comparer_.agree(unresized, baseline_) || comparer_.agree(reference_, subject_) ||
        !subject_repeats) {
      options_ = options;
      reference_ = unresized;
      varies_size_ = true;
    }
  }

  Conclusion conclude_without_rewriting() const {
    Conclusion conclusion = {.verdict = Verdict::differ};
    std::string refusals;
    for (const rewriter::ShaderRecord& shader : subject_.report.shaders) {
      if (shader.outcome == rewriter::ShaderFate::failed &&
          std::ranges::count(conclusion.shaders, shader.hash) == 0) {
        conclusion.shaders.push_back(shader.hash);
        refusals += describe_shader(shader.hash, subject_.report);
      }
    }
    const std::string difference = comparer_.describe(baseline_, subject_);
    conclusion.text =
        refusals.empty()
            ? "The settings change the outcome, but not by rewriting a shader:\n" + difference +
                  (subject_.ending.is_success() ? "" : subject_.last_errors()) +
                  "The program reacts to what the device presents. `downshift info` shows that.\n"
            : "The outcome changes, and the presented device cannot run " +
                  count_of(conclusion.shaders.size(), "shader") + ":\n" + refusals + difference;
    return conclusion;
  }

  // Whether `trial` shows the subject's outcome, and not merely another one than the reference's.
  // If a race makes that outcome vary, the ending is all that can be asked for.
  bool reproduces(const Trial& trial) const {
    if (has_steady_complaint_ && complaint_of(trial) != complaint_of(subject_)) {
      return false;
    }
    return is_steady_ ? comparer_.departs_alike(reference_, subject_, trial)
                      : trial.ending == subject_.ending && !comparer_.agree(reference_, trial);
  }

  Conclusion search() {
    const auto is_enough = [&](const Suspects& shaders) {
      const std::string label =
          shaders.size() == 1 ? shaders[0] : count_of(shaders.size(), "shader");
      return reproduces(runner_.run({label, only_shaders(options_, shaders)}));
    };
    const Suspects suspects = affected_shaders(subject_.report, baseline_.report);
    if (suspects.empty() || !is_enough(suspects)) {
      return {Verdict::differ,
              "The difference does not come back when the shaders are named by their hashes:\n" +
                  comparer_.describe(baseline_, subject_) +
                  "The program may differ from itself, or generate other shaders in each run.\n"};
    }
    const Suspects shaders = minimize(suspects, is_enough);
    return explain(shaders, guilty_rewrites(shaders));
  }

  // Empty if the shaders change the outcome under none of them.
  Suspects guilty_rewrites(const Suspects& shaders) {
    const auto is_enough = [&](const Suspects& kept) {
      const plan::Source options = rewrites_.keeping(options_, kept);
      const std::string label = kept.empty() ? "the size alone" : base::join(kept, ",");
      const Trial trial = runner_.run({label, only_shaders(options, shaders)});
      // Each choice of features presents another device, which may need a reference of its own.
      return reproduces(trial) &&
             !(reacts_to_device_ &&
               comparer_.agree(runner_.run({label + ", no shader", only_shaders(options, {})}),
                               trial));
    };
    const Suspects names = rewrites_.names();
    return names.empty() || (varies_size_ && is_enough({})) ? Suspects()
                                                            : minimize(names, is_enough);
  }

  // Confines `options` to the relaxed variables and lines of one shader that matter. If the others
  // change the outcome too, it suggests a search among those.
  void narrow_to_sites(const std::string& hash, plan::Source& options, Conclusion& conclusion) {
    const ScratchFolder dump;
    runner_.run({"to read the shader", with(options, "dump_dir", dump / "shaders")});
    const auto code = find_original({dump / "shaders"}, hash);
    const std::vector<passes::quirks::Site> sites =
        code ? chosen_sites(*code, settings_) : std::vector<passes::quirks::Site>();
    const auto with_only = [whole = options](const Suspects& keys) {
      return Variant{count_of(keys.size(), "mediump site"),
                     with(whole, "mediump_sites", base::join(keys, ","))};
    };
    const auto is_enough = [&](const Suspects& keys) {
      return reproduces(runner_.run(with_only(keys)));
    };
    Suspects keys;
    std::ranges::transform(sites, std::back_inserter(keys), &passes::quirks::Site::key);
    if (keys.empty() || !is_enough(keys)) {
      return;
    }
    keys = minimize(keys, is_enough);
    options = with_only(keys).options;

    const ShaderSources sources(*code);
    Suspects others;
    for (const passes::quirks::Site& site : sites) {
      if (std::ranges::count(keys, site.key) != 0) {
        conclusion.sites.push_back({describe(site), sources.excerpt(site.file, site.line)});
      } else {
        others.push_back(site.key);
      }
    }
    if (!others.empty() && !comparer_.agree(reference_, runner_.run(with_only(others)))) {
      conclusion.suggestions.push_back(
          {"bisect_sites",
           "Other places in it matter too. To find the next",
           {runner_.experiment().bisect_command(with_only(others).options, against_)}});
    }
  }

  Conclusion explain(const Suspects& shaders, const Suspects& rewrites) {
    Conclusion conclusion = {.verdict = Verdict::differ, .shaders = shaders, .causes = rewrites};
    plan::Source options = only_shaders(rewrites_.keeping(options_, rewrites), shaders);
    if (shaders.size() == 1 && std::ranges::count(rewrites, "mediump") != 0) {
      narrow_to_sites(shaders.front(), options, conclusion);
    }
    reference_.label = "left alone";
    const Trial least = runner_.run({"rewritten", options});

    std::string& text = conclusion.text;
    text = std::string("The outcome changes with ") +
           (shaders.size() == 1 ? "this shader:\n" : "these shaders together:\n");
    for (const std::string& hash : shaders) {
      text += describe_shader(hash, least.report);
    }
    if (varies_size_) {
      conclusion.causes.emplace_back("the subgroup size");
    }
    text += "The cause is " + base::join(conclusion.causes, " together with ") + ":\n" +
            comparer_.describe(reference_, least) +
            (least.ending.is_success() ? "" : least.last_errors());
    if (!is_steady_) {
      text +=
          "The result also varies from run to run, as with a data race. `downshift diagnose` can "
          "name the line.\n";
    }
    if (reacts_to_device_) {
      text += "Beware: with no shader rewritten, the outcome still differs from the one " +
              printable(baseline_.label) +
              ".\nThe program also reacts to what the device presents.\n";
    }
    conclusion.suggestions.insert(
        conclusion.suggestions.begin(),
        {{"run", "To reproduce it", {runner_.experiment().run_command(options)}},
         what_remains(shaders)});
    return conclusion;
  }

  Suggestion what_remains(Suspects skipped) {
    skipped.insert(skipped.end(), settings_.skip_shaders.begin(), settings_.skip_shaders.end());
    const Trial rest =
        runner_.run({"all the others", with(options_, "skip_shaders", base::join(skipped, ","))});
    const Experiment& experiment = runner_.experiment();
    if (comparer_.agree(reference_, rest)) {
      return {"avoid",
              "Leaving it out brings the other outcome back",
              {experiment.run_command(rest.options)}};
    }
    return {"bisect",
            "It is not the only one. To find the next",
            {experiment.bisect_command(rest.options, against_)}};
  }

  Runner& runner_;
  Comparer& comparer_;
  const plan::Source& against_;
  plan::Source options_;
  plan::Settings settings_;
  Rewrites rewrites_;
  Trial subject_;
  Trial baseline_;
  Trial reference_;
  bool varies_size_ = false;
  bool reacts_to_device_ = false;
  bool is_steady_ = true;
  bool has_steady_complaint_ = true;
};

}  // namespace

Conclusion bisect(Runner& runner, const plan::Source& against) {
  return Bisection(runner, against).run();
}

}  // namespace downshift::cli
