#include "cli/page/survey_page.h"

#include <algorithm>

#include "cli/page/document.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

Html cause_article(const CauseGroup& group, const Survey& survey) {
  constexpr size_t in_full = 3;
  Html inner = tag("h3", title_of(group, survey));
  Html folded;
  for (size_t i = 0; i < group.occurrences.size(); ++i) {
    const auto& [shader, cause, devices] = group.occurrences[i];
    Html& part = i < in_full ? inner : folded;
    part += tag("p", tag("code", title_of(*shader)), ": ", prose(explanation_of(*cause)));
    if (cause->line != 0) {
      part += source_excerpt(ShaderSources(shader->words).excerpt(cause->file, cause->line));
    }
  }
  if (!folded.empty()) {
    inner +=
        tag("details", tag("summary", std::to_string(group.occurrences.size() - in_full), " more"),
            folded);
  }
  return group.is_emulated ? tag("article class=doubtful", inner) : tag("article class=bad", inner);
}

Html totals_table(const Survey& survey) {
  Html rows = header_row({"Device", "Run as they are", "With Downshift", "Cannot run"});
  for (size_t device = 0; device < survey.devices.size(); ++device) {
    const auto [as_it_is, with_downshift, never] = survey.tally(device);
    rows += tag("tr", tag("td", survey.devices[device]), tag("td", std::to_string(as_it_is)),
                with_downshift == 0 ? tag("td", "0")
                                    : tag("td class=doubtful", std::to_string(with_downshift)),
                never == 0 ? tag("td", "0") : tag("td class=bad", std::to_string(never)));
  }
  return tag("table class=grid", rows);
}

Html result_cell(const plan::Compatibility& result) {
  const char* doubt = depends_on_specialization(result) ? "?" : "";
  switch (result.runs) {
    case plan::Runs::as_it_is:
      return tag("td", "·", doubt);
    case plan::Runs::with_downshift:
      return tag("td class=doubtful", "D", doubt);
    default:
      return tag("td class=bad", "X", doubt);
  }
}

// A browser takes seconds to lay out a table of thousands of rows, so it comes in folded parts.
Html shader_tables(const Survey& survey) {
  std::vector<const CheckedShader*> shaders;
  for (const bool is_fine : {false, true}) {
    for (const CheckedShader& shader : survey.shaders) {
      if (shader.runs_everywhere() == is_fine) {
        shaders.push_back(&shader);
      }
    }
  }
  Html heads = tag("th", "Shader");
  for (const std::string& device : survey.devices) {
    heads += tag("th", tag("span", device));
  }
  Html html =
      tag("p class=dim",
          "· runs as it is;  D runs with Downshift;  X cannot run;  ? depends on specialization");
  constexpr size_t rows_per_table = 100;
  for (size_t first = 0; first < shaders.size(); first += rows_per_table) {
    const size_t end = std::min(shaders.size(), first + rows_per_table);
    Html rows = survey.devices.size() > 4 ? tag("tr class=upright", heads) : tag("tr", heads);
    for (size_t i = first; i < end; ++i) {
      Html cells = tag("td", tag("code", title_of(*shaders[i])));
      for (const plan::Compatibility& result : shaders[i]->results) {
        cells += result_cell(result);
      }
      rows += tag("tr", cells);
    }
    const Html table = tag("div class=wide", tag("table class=grid", rows));
    html += first == 0 ? table
                       : tag("details", tag("summary", "From ", title_of(*shaders[first])), table);
  }
  return html;
}

}  // namespace

void write_survey_page(const std::string& path, const Survey& survey,
                       const SurveyRequest& request) {
  std::vector<Html> damaged;
  damaged.reserve(survey.damaged.size());
  for (const auto& [file, error] : survey.damaged) {
    damaged.push_back(tag("article class=bad", tag("code", file), " is ", error));
  }
  std::vector<Html> causes;
  for (const CauseGroup& group : survey.causes()) {
    causes.push_back(cause_article(group, survey));
  }
  Html body = titled("Causes", first_few(causes));
  body += titled("Not checked", first_few(damaged));
  body += titled("Devices", totals_table(survey));
  body += titled("Shaders", shader_tables(survey));
  write_page(path, "check", as_shell_command(request.paths),
             {survey.passed() ? Answer::Tone::good : Answer::Tone::bad, survey.headline()}, body);
}

}  // namespace downshift::cli
