#include "cli/page/runs_page.h"

#include <algorithm>

#include "base/text.h"
#include "cli/compare/image.h"
#include "cli/launch/summary.h"
#include "cli/page/report_page.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

Answer answer_for(const Conclusion& conclusion) {
  const size_t end = conclusion.text.find('\n');
  Answer answer = {Answer::Tone::bad, conclusion.text.substr(0, end)};
  if (const std::string rest = conclusion.text.substr(end + 1); !rest.empty()) {
    answer.details = tag("pre", rest);
  }
  if (conclusion.verdict == Verdict::agree) {
    // Whatever follows the first line is a reservation.
    answer.tone = answer.details.empty() ? Answer::Tone::good : Answer::Tone::doubtful;
  }
  return answer;
}

// The first run of each outcome, starting with that of outcome A.
std::vector<const JudgedRun*> representatives(const Conclusion& conclusion) {
  std::vector<const JudgedRun*> runs;
  for (const JudgedRun& run : conclusion.runs) {
    if (std::ranges::count(runs, run.outcome, &JudgedRun::outcome) == 0) {
      runs.push_back(&run);
    }
  }
  std::ranges::stable_sort(runs, {}, [](const JudgedRun* run) { return run->outcome != "A"; });
  return runs;
}

std::optional<Image> image_of(const JudgedRun& run, size_t output) {
  const Output& file = run.trial.outputs[output];
  return file.digest ? decode_image(file.contents()) : std::nullopt;
}

Html figure(const Image& image, const std::string& caption) {
  return tag("figure", Html::picture(encode_png(image), caption), tag("figcaption", caption));
}

// A row for each outcome: the picture of outcome A, its own, and their difference.
Html pictures_of(const std::vector<const JudgedRun*>& runs, size_t output,
                 const Tolerance& tolerance) {
  const std::optional<Image> reference = image_of(*runs.front(), output);
  if (!reference) {
    return {};
  }
  const Html first = figure(*reference, "A: " + runs.front()->trial.label);
  Html rows;
  for (const JudgedRun* run : std::span(runs).subspan(1)) {
    const std::optional<Image> image = image_of(*run, output);
    if (!image) {
      continue;
    }
    Html difference = tag("p", "The sizes differ.");
    if (image->has_size_of(*reference)) {
      const size_t count = compare_pixels(*reference, *image, tolerance).count;
      difference = figure(difference_image(*reference, *image, tolerance),
                          "Difference: " + count_of(count, "pixel") + ", the largest in yellow");
    }
    rows += tag("div class=pictures", first, figure(*image, run->outcome + ": " + run->trial.label),
                difference);
  }
  return titled(runs.front()->trial.outputs[output].name,
                rows.empty() ? tag("div class=pictures", first) : rows);
}

Html runs_table(const Conclusion& conclusion) {
  Html rows;
  for (const auto& [trial, outcome, difference] : conclusion.runs) {
    const std::string ending = trial.ending.text();
    rows +=
        tag("tr", tag("th", trial.label),
            outcome == "A" ? tag("td", outcome) : tag("td", tag("b class=bad", outcome)),
            trial.ending.is_success() ? tag("td", ending) : tag("td class=bad", ending),
            tag("td", seconds_text(trial.seconds)), tag("td", count_shaders(trial.report).text()));
    const std::string more = difference + (trial.ending.is_success() ? "" : trial.last_errors());
    rows += more.empty() ? Html() : tag("tr", tag("td"), tag("td colspan=4", tag("pre", more)));
  }
  return rows.empty()
             ? Html()
             : tag("div class=wide",
                   tag("table", header_row({"Run", "Outcome", "Ending", "Time", "Shaders"}), rows));
}

// Its shaders are the ones to show.
const JudgedRun& most_telling(const std::vector<JudgedRun>& runs) {
  return *std::ranges::max_element(runs, {}, [](const JudgedRun& run) {
    const ShaderCounts counts = count_shaders(run.trial.report);
    return std::tuple(counts.refused + counts.findings, run.outcome != "A");
  });
}

}  // namespace

void write_runs_page(const Conclusion& conclusion, const Experiment& experiment,
                     const Tolerance& tolerance, const std::string& subcommand) {
  Html sites;
  for (const auto& [description, source] : conclusion.sites) {
    sites += tag("article class=bad", tag("h3", description), source_excerpt(source));
  }
  Html body = titled("Where 16 bits are too few", sites);

  const std::vector<const JudgedRun*> runs = representatives(conclusion);
  for (size_t output = 0; !runs.empty() && output < runs.front()->trial.outputs.size(); ++output) {
    body += pictures_of(runs, output, tolerance);
  }

  Html next;
  for (const auto& [key, purpose, commands] : conclusion.suggestions) {
    next +=
        tag("div", tag("p", purpose, ":"), tag("pre class=command", base::join(commands, "\n")));
  }
  Html rest = titled("What to do next", next);
  rest += titled("Runs", runs_table(conclusion));
  if (!runs.empty()) {
    const Trial& trial = most_telling(conclusion.runs).trial;
    const ReportView view(trial.report);
    const Html note = tag("p class=dim", "From the run: ", trial.label);
    body += view.problems().empty() ? Html() : tag("div", view.problems(), note);
    rest += tag("div", view.details(), note);
  }
  write_page(experiment.launch.html, subcommand, as_shell_command(experiment.launch.program),
             answer_for(conclusion), body += rest);
}

}  // namespace downshift::cli
