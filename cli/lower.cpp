// `downshift lower`: rewrites one file, without a driver.

#include <array>
#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <system_error>

#include "cli/subcommands.h"
#include "passes/ir/error.h"
#include "passes/ir/header.h"
#include "passes/ir/limits.h"
#include "plan/device/stages.h"
#include "plan/enforcement.h"
#include "plan/plan.h"
#include "plan/profile/profile.h"
#include "rewriter/rewriter.h"
#include "rewriter/shader_summary.h"

namespace downshift::cli {
namespace {

struct LowerRequest {
  std::string input;
  std::string output;
  std::string device;  // A preset or a Vulkan Profiles file. Empty for one with every feature.
  // Empty to match any.
  std::string entry_point;
  std::string stage;
};

std::vector<uint32_t> read_spirv(const std::string& path) try {
  const std::string bytes = base::read_file(path, ir::max_module_bytes + 1);
  if (bytes.size() > ir::max_module_bytes) {
    throw std::runtime_error(path + " is too large: a module may have " +
                             std::to_string(ir::max_module_bytes >> 20) + " MiB");
  }
  std::vector<uint32_t> words = rewriter::words_of_file(bytes);
  ir::read_header(words);
  return words;
} catch (const ir::Error& error) {
  throw std::runtime_error(path + " is not valid SPIR-V: " + error.what());
}

passes::Stage choose_stage(std::span<const uint32_t> words, const LowerRequest& request) {
  std::vector<passes::Stage> matches;
  std::string choices;
  for (const auto& [model, name] : rewriter::summarize(words).entry_points) {
    const std::string stage = plan::stage_name(model);
    choices.append(choices.empty() ? "'" : ", '").append(name).append("' (" + stage + ")");
    if ((request.entry_point.empty() || request.entry_point == name) &&
        (request.stage.empty() || request.stage == stage)) {
      matches.push_back({.model = model, .entry_point = name});
    }
  }
  if (matches.size() != 1) {
    throw plan::SettingError(
        request.input +
        (matches.empty() ? " has no such entry point"
                         : " must be lowered for one entry point; choose with --entry-point or "
                           "--stage") +
        ". It has " + (choices.empty() ? "none" : choices));
  }
  return matches.front();
}

// Renaming a file into place would replace the one that the stream was redirected to.
void write_module(const std::string& path, std::span<const uint32_t> words) {
  if (path != "-" && path != "/dev/stdout" && path != "/dev/fd/1" && path != "/proc/self/fd/1") {
    base::write_file_atomically(path, std::as_bytes(words));
  } else if (std::fwrite(words.data(), sizeof(uint32_t), words.size(), stdout) != words.size() ||
             std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to the standard output");
  }
}

void warn_of(std::span<const std::string> warnings, const rewriter::Log& log) {
  for (const std::string& warning : warnings) {
    log.write(plan::LogLevel::warning, warning);
  }
}

// What the layer would have seen to, and is now the program's to do.
std::vector<std::string> duties_for(const passes::LayerNeeds& needs) {
  std::vector<std::string> duties;
  if (needs.subgroups && needs.subgroups->required_size) {
    duties.push_back("its stage must require a subgroup size of " +
                     std::to_string(*needs.subgroups->required_size));
  }
  if (needs.subgroups && needs.subgroups->requires_full) {
    duties.emplace_back("its stage must require full subgroups");
  }
  if (!needs.memory.empty()) {
    duties.emplace_back("it uses memory that only the layer can provide, so it is only to be read");
  }
  return duties;
}

plan::Plan plan_for(const LowerRequest& request, const plan::Settings& settings,
                    const rewriter::Log& log) {
  if (request.device.empty()) {
    return plan::make_plan(plan::complete_device(), settings);
  }
  const plan::Profile device =
      plan::load_profile(request.device, settings.loaded_profile ? "" : settings.profile_name);
  warn_of(abridged_warnings(device), log);
  plan::Plan plan = plan::make_plan(plan::device_to_lower_for(device), settings);
  // No driver will be there to refuse what is neither native nor emulated.
  plan.lowering.enforced = plan.exempt_lowering.enforced = plan::profile_rules_for(plan, settings);
  return plan;
}

void lower(const plan::Source& options, const LowerRequest& request) {
  // The environment and the settings file are left out, so that a build rule always gives the same.
  const plan::Source defaults = {.assignments = {{"validate", "true", "the default"}}};
  plan::Resolved resolved = plan::resolve(std::array{options, defaults});
  const plan::Settings& settings = resolved.settings;
  if (!request.device.empty()) {  // It takes the settings that would go with a profile.
    std::erase_if(resolved.warnings, [](const std::string& warning) {
      return warning.ends_with("`profile` is not set");
    });
  }
  const rewriter::Log log(settings);
  warn_of(resolved.warnings, log);
  const rewriter::Workspace workspace(settings, log);
  const plan::Plan plan = plan_for(request, settings, log);
  workspace.report.add(rewriter::record_of(plan));
  const rewriter::Rewriter rewriter(plan.lowering, plan.exempt_lowering, workspace);

  const std::vector<uint32_t> words = read_spirv(request.input);
  const bool is_whole = request.entry_point.empty() && request.stage.empty();
  passes::Outcome outcome = is_whole ? rewriter.lower(words) : passes::NeedsStage{};
  if (std::holds_alternative<passes::NeedsStage>(outcome)) {
    outcome = rewriter.lower(words, choose_stage(words, request));
  }
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw std::runtime_error(request.input + ": " +
                             plan::respell(failure->message, plan::Spelling::option));
  }

  const auto* lowered = std::get_if<passes::Lowered>(&outcome);
  if (lowered != nullptr && ir::read_header(words).outline.has_specialization &&
      !ir::read_header(lowered->words).outline.has_specialization) {
    log.write(plan::LogLevel::warning,
              request.input + ": its specialization constants are now fixed at their defaults");
  }
  for (const std::string& duty : duties_for(lowered ? lowered->needs : passes::LayerNeeds())) {
    log.write(plan::LogLevel::warning, request.input + ": " + duty);
  }
  write_module(request.output, lowered ? lowered->words : words);
}

class LowerCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    return {.options = {{"input", "FILE", "The module to read", &request_.input, true},
                        {"-o,--output", "FILE", "The module to write, or - for the standard output",
                         &request_.output, true},
                        {"--device", "PRESET|FILE",
                         "The device to lower for. By default it has 32 lanes and every feature",
                         &request_.device},
                        {"--entry-point", "NAME", "Lower for the entry point so named",
                         &request_.entry_point},
                        {"--stage", "vertex|fragment|compute|...",
                         "Lower for the entry point of this stage", &request_.stage}},
            .settings = &settings_,
            .footer = "Here --validate is on unless you give --validate=false.",
            .examples = {"in.spv -o out.spv --device swiftshader"}};
  }

  ExitStatus execute() override {
    lower(settings_, request_);
    return ExitStatus::success;
  }

 private:
  plan::Source settings_;
  LowerRequest request_;
};

}  // namespace

std::unique_ptr<Subcommand> make_lower() {
  return std::make_unique<LowerCommand>();
}

}  // namespace downshift::cli
