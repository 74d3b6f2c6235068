// A survey as text, JSON and SARIF.

#include <algorithm>
#include <map>

#include "base/text.h"
#include "cli/check/survey.h"
#include "cli/json.h"
#include "cli/wording.h"
#include "rewriter/report/sarif.h"

namespace downshift::cli {
namespace {

// Each is indexed by plan::Runs.
using RunsNames = std::array<const char*, 3>;
constexpr RunsNames runs_in_words = {"runs", "with Downshift", "cannot run"};
constexpr RunsNames runs_in_marks = {".", "D", "X"};
constexpr RunsNames runs_in_json = {"as_it_is", "with_downshift", "never"};

std::string spelt(const plan::Compatibility& result, const RunsNames& names) {
  return names.at(static_cast<size_t>(result.runs));
}

// With more devices than fit a terminal, the columns are numbered and the cells are marks.
std::string shaders_by_devices(const Survey& survey) {
  const bool is_wide = survey.devices.size() > 4;
  std::vector<std::vector<std::string>> rows(1);
  std::vector<std::vector<std::string>> totals = {
      {"Device", "Run as they are", "With Downshift", "Cannot run"}};
  for (size_t device = 0; device < survey.devices.size(); ++device) {
    const std::string number = std::to_string(device + 1);
    rows.front().push_back(is_wide ? number : survey.devices[device]);
    totals.push_back({(is_wide ? number + " " : "") + survey.devices[device]});
    for (const size_t count : survey.tally(device)) {
      totals.back().push_back(std::to_string(count));
    }
  }
  rows.front().emplace_back("Shader");
  bool has_doubt = false;
  for (const CheckedShader& shader : survey.shaders) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const plan::Compatibility& result : shader.results) {
      has_doubt = has_doubt || depends_on_specialization(result);
      row.push_back(spelt(result, is_wide ? runs_in_marks : runs_in_words) +
                    (depends_on_specialization(result) ? "?" : ""));
    }
    row.push_back(title_of(shader));
  }
  return as_table(rows) + '\n' +
         (is_wide ? "  . runs as it is    D runs with Downshift    X cannot run\n" : "") +
         (has_doubt ? "  ? depends on specialization, and was judged at the constants' defaults\n"
                    : "") +
         (is_wide || has_doubt ? "\n" : "") + as_table(totals) + '\n';
}

Json cause_as_json(const plan::Cause& cause) {
  return {{"name", cause.name},
          {"message", as_typed(cause.text)},
          {"entry_point", cause.entry_point},
          {"file", cause.file},
          {"line", cause.line},
          {"emulated", cause.is_emulated},
          {"depends_on_specialization", cause.depends_on_specialization}};
}

Json shader_as_json(const CheckedShader& shader, const Survey& survey) {
  Json devices = Json::object();
  for (size_t device = 0; device < survey.devices.size(); ++device) {
    const plan::Compatibility& result = shader.results[device];
    Json causes = Json::array();
    std::ranges::transform(result.causes, std::back_inserter(causes), cause_as_json);
    devices[survey.devices[device]] = {{"runs", spelt(result, runs_in_json)},
                                       {"causes", std::move(causes)},
                                       {"specialized", result.specialized}};
  }
  return {{"path", shader.path},
          {"hash", shader.hash},
          {"source_file", shader.source_file},
          {"devices", std::move(devices)}};
}

std::vector<std::string> every_name_of(std::span<const size_t> devices, const Survey& survey) {
  std::vector<std::string> names;
  names.reserve(devices.size());
  for (const size_t device : devices) {
    names.push_back(survey.devices[device]);
  }
  return names;
}

}  // namespace

std::string to_text(const Survey& survey) {
  std::string text = survey.shaders.empty() ? "" : shaders_by_devices(survey);
  for (const CauseGroup& group : survey.causes()) {
    constexpr size_t most_examples = 3;
    std::vector<std::vector<std::string>> rows;
    rows.reserve(group.occurrences.size());
    for (const Occurrence& occurrence : group.occurrences) {
      rows.push_back({title_of(*occurrence.shader) + ": " + explanation_of(*occurrence.cause)});
    }
    text += printable(title_of(group, survey)) + '\n' + as_table(rows, most_examples) + '\n';
  }
  for (const auto& [path, error] : survey.damaged) {
    text += printable(path) + " is " + printable(error) + '\n';
  }
  return text + survey.headline() + '\n';
}

std::string to_json(const Survey& survey) {
  Json json = {{"passed", survey.passed()},
               {"devices", survey.devices},
               {"shaders", Json::array()},
               {"causes", Json::array()},
               {"damaged", Json::array()}};
  for (const CheckedShader& shader : survey.shaders) {
    json["shaders"].push_back(shader_as_json(shader, survey));
  }
  for (const CauseGroup& group : survey.causes()) {
    json["causes"].push_back({{"name", group.name},
                              {"emulated", group.is_emulated},
                              {"shaders", group.occurrences.size()},
                              {"devices", every_name_of(group.devices, survey)}});
  }
  for (const auto& [path, error] : survey.damaged) {
    json["damaged"].push_back({{"path", path}, {"error", error}});
  }
  return json_text(json) + '\n';
}

std::string to_sarif(const Survey& survey) {
  rewriter::SarifRun run;
  std::set<std::string> rules;
  for (const CauseGroup& group : survey.causes()) {
    if (rules.insert(group.name).second) {
      run.rules.push_back({group.name, "A shader needs more than a device has: " + group.name});
    }
    for (const auto& [shader, cause, devices] : group.occurrences) {
      const bool has_line = cause->line != 0 && !cause->file.empty();
      run.results.push_back(
          {.rule = group.name,
           .message = (group.is_emulated ? "Needs Downshift on " : "Cannot run on ") +
                      base::join(every_name_of(devices, survey), ", ") + ": " +
                      explanation_of(*cause),
           .position = {has_line ? cause->file : shader->path, has_line ? cause->line : 0},
           .shader = shader->path,
           .identity = shader->path + ":" + group.name + (group.is_emulated ? ":emulated" : "")});
    }
  }
  if (!survey.damaged.empty()) {
    run.rules.push_back({"damaged", "A file cannot be read as a SPIR-V module"});
  }
  for (const auto& [path, error] : survey.damaged) {
    run.results.push_back({.rule = "damaged",
                           .message = "The file is " + error,
                           .position = {path},
                           .shader = path,
                           .identity = path});
  }
  return rewriter::to_sarif(run);
}

}  // namespace downshift::cli
