// `downshift diagnose`: runs a program with the reporting checks on, and prints what they find.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "base/text.h"
#include "cli/launch/environment.h"
#include "cli/launch/launch.h"
#include "cli/output_file.h"
#include "cli/setting_options.h"
#include "cli/subcommands.h"
#include "cli/wording.h"
#include "rewriter/log.h"
#include "rewriter/report/sarif.h"

namespace downshift::cli {
namespace {

using rewriter::Diagnosis;
using rewriter::FindingRecord;
using rewriter::ShaderFate;

// Keeps a program's output out of a document that is to go to the standard output.
class OutputToErrors {
 public:
  OutputToErrors() { dup2(STDERR_FILENO, STDOUT_FILENO); }
  OutputToErrors(const OutputToErrors&) = delete;
  OutputToErrors& operator=(const OutputToErrors&) = delete;
  ~OutputToErrors() {
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
  }

 private:
  int saved_ = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
};

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::count(texts, text) == 0) {
    texts.push_back(text);
  }
}

// One source line is often compiled into many shaders.
void add_finding(std::vector<FindingRecord>& findings, const FindingRecord& finding) {
  const auto known = std::ranges::find(findings, finding.key, &FindingRecord::key);
  if (known == findings.end() || finding.position.line == 0) {
    findings.push_back(finding);
    return;
  }
  known->other_shaders.push_back(finding.shader);
  known->count += finding.count;
}

// A shader that got no checks was either proved safe, or beyond them altogether.
bool was_checked(const rewriter::ShaderRecord& shader) {
  return shader.selected && shader.outcome != ShaderFate::deferred &&
         (shader.unchecked.empty() || std::ranges::count(shader.passes, "checks") != 0);
}

void review_shaders(const rewriter::Report& report, Diagnosis& diagnosis) {
  std::set<std::string> checked;
  for (const rewriter::ShaderRecord& shader : report.shaders) {
    const std::string title = rewriter::shader_title(shader.hash, shader.names);
    if (shader.outcome == ShaderFate::failed) {
      add_once(diagnosis.errors, title + " was refused: " + shader.error);
    } else if (was_checked(shader)) {
      checked.insert(shader.hash);
    }
    for (const std::string& gap : shader.unchecked) {
      add_once(diagnosis.warnings, std::string(title).append(": ").append(gap));
    }
  }
  diagnosis.shaders_checked = checked.size();
  if (report.shaders.empty()) {
    diagnosis.errors.emplace_back("no shader passed through the layer, so nothing was checked");
  } else if (checked.empty() && diagnosis.errors.empty()) {
    diagnosis.errors.emplace_back(
        diagnosis.warnings.empty()
            ? "no shader was checked: each was left out by --only-shaders or --skip-shaders, or "
              "never became part of a pipeline"
            : "no shader could be checked. Run the program on another driver, such as lavapipe");
  }
}

Diagnosis diagnosis_of(const RecordedRun& run) {
  Diagnosis diagnosis = {.program_ending = run.ending.text()};
  review_shaders(run.report, diagnosis);
  if (!run.saw_shaders && !run.report.shaders.empty()) {
    diagnosis.errors.emplace_back("the page's WebGPU shaders were not checked");
  }
  if (!run.ending.is_success()) {
    diagnosis.errors.push_back("the program failed (" + run.ending.text() + ")");
  }
  for (const std::string& fault : run.report.faults) {
    diagnosis.errors.push_back("a part of the layer's report was lost: " + fault);
  }
  for (const rewriter::DroppedRecord& dropped : run.report.dropped) {
    diagnosis.errors.push_back(plan::respell(text_of(dropped, {}), plan::Spelling::option));
  }
  for (const FindingRecord& finding : run.report.findings) {
    add_finding(finding.suppressed ? diagnosis.suppressed : diagnosis.findings, finding);
  }
  std::ranges::sort(diagnosis.findings, {}, [](const FindingRecord& finding) {
    return std::tie(finding.position.file, finding.position.line, finding.shader, finding.key);
  });
  diagnosis.passed = diagnosis.findings.empty() && diagnosis.errors.empty();
  return diagnosis;
}

// As in "3 findings (bounds: 1, races: 2) in 1 of 5 shaders; 1 suppressed."
std::string summary_of(const Diagnosis& diagnosis) {
  std::map<std::string, size_t> by_check;
  std::set<std::string> shaders;
  for (const FindingRecord& finding : diagnosis.findings) {
    ++by_check[finding.check];
    shaders.insert(finding.shader);
    shaders.insert(finding.other_shaders.begin(), finding.other_shaders.end());
  }
  std::vector<std::string> parts;
  parts.reserve(by_check.size());
  for (const auto& [check, count] : by_check) {
    parts.push_back(check + ": " + std::to_string(count));
  }
  std::string text = parts.empty() ? "No findings in "
                                   : count_of(diagnosis.findings.size(), "finding") + " (" +
                                         base::join(parts, ", ") + ") in " +
                                         std::to_string(shaders.size()) + " of ";
  text += count_of(diagnosis.shaders_checked, "shader");
  if (!diagnosis.suppressed.empty()) {
    text += "; " + std::to_string(diagnosis.suppressed.size()) + " suppressed";
  }
  const bool is_whole = diagnosis.errors.empty() && diagnosis.warnings.empty();
  return text + (is_whole ? "." : ". The run was not checked in full: see above.");
}

void print_diagnosis(const Diagnosis& diagnosis, std::ostream& stream) {
  for (const FindingRecord& finding : diagnosis.findings) {
    stream << rewriter::as_log_lines("finding", text_of(finding));
  }
  for (const std::string& warning : diagnosis.warnings) {
    stream << rewriter::as_log_lines("warning", warning);
  }
  for (const std::string& error : diagnosis.errors) {
    stream << rewriter::as_log_lines("error", error);
  }
  stream << summary_of(diagnosis) << '\n';
}

rewriter::SarifRun sarif_run_of(const Diagnosis& diagnosis) {
  rewriter::SarifRun run = {.warnings = diagnosis.warnings, .errors = diagnosis.errors};
  for (size_t index = 0; index < check_rows.size(); ++index) {
    if (reporting_checks.contains(static_cast<Check>(index))) {
      run.rules.push_back(
          {std::string(check_rows.at(index).name), std::string(check_rows.at(index).summary)});
    }
  }
  for (const auto* findings : {&diagnosis.findings, &diagnosis.suppressed}) {
    for (const FindingRecord& finding : *findings) {
      run.results.push_back(
          {.rule = finding.check,
           .message = finding.message + ". " + finding.advice,
           .position = finding.position,
           .shader = rewriter::shader_title(finding.shader, finding.shader_names),
           .identity = finding.position.line == 0 ? finding.shader + finding.key : finding.key,
           .related = finding.related,
           .related_role = finding.related_role,
           .count = finding.count,
           .is_suppressed = finding.suppressed});
    }
  }
  return run;
}

class DiagnoseCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    Syntax syntax = launch_.syntax();
    syntax.options.push_back({"--json", "", "Print the result as JSON", &json_});
    syntax.options.push_back(
        {"--sarif", "FILE", "Write the findings as SARIF; - for stdout", &sarif_});
    syntax.footer =
        "Runs every reporting check, unless --checks names some. Exits with 1 if there is a "
        "finding, if the program or a shader failed, or if no shader was checked.";
    syntax.examples = {"-- ./program", "--checks races --subgroup-size 8 -- ./program",
                       "--suppressions known.txt --sarif findings.sarif -- ./program"};
    return syntax;
  }

  ExitStatus execute() override {
    if (json_ && sarif_ == "-") {
      throw plan::SettingError("--json and --sarif cannot both go to the standard output");
    }
    check_output_path(sarif_, "--sarif");
    turn_checks_on();
    const Diagnosis diagnosis = diagnosis_of(run());
    print_diagnosis(diagnosis, has_document() ? std::cerr : std::cout);
    if (json_) {
      std::cout << to_json_document(diagnosis) << '\n';
    }
    if (!sarif_.empty()) {
      write_sarif(to_sarif(sarif_run_of(diagnosis)));
    }
    return diagnosis.passed ? ExitStatus::success : ExitStatus::failure;
  }

 private:
  bool has_document() const { return json_ || sarif_ == "-"; }

  void turn_checks_on() {
    plan::Source& options = launch_.settings;
    const plan::Settings given = settings_of_layer(options, base::read_environment()).settings;
    if (!given.checks.contains_any(reporting_checks)) {
      options = with(options, "checks", given.checks.empty() ? "all" : "all,poison");
    }
    // They are printed at the end, with their final counts, unless the user also wants them live.
    if (given.log_file.empty() &&
        std::ranges::count(options.assignments, "log_findings", &plan::Assignment::name) == 0) {
      options = with(options, "log_findings", "false");
    }
  }

  RecordedRun run() const {
    std::optional<OutputToErrors> diversion;
    if (has_document()) {
      diversion.emplace();
    }
    return run_under_layer(launch_, WaitFor::every_layer_user);
  }

  void write_sarif(const std::string& text) const {
    if (sarif_ == "-") {
      std::cout << text;
    } else {
      write_output_file(sarif_, text);
    }
  }

  Launch launch_;
  bool json_ = false;
  std::string sarif_;
};

}  // namespace

std::unique_ptr<Subcommand> make_diagnose() {
  return std::make_unique<DiagnoseCommand>();
}

}  // namespace downshift::cli
