// A conclusion for machines: --json and --junit.

#include <algorithm>
#include <array>
#include <sstream>

#include "base/text.h"
#include "cli/json.h"
#include "cli/launch/summary.h"
#include "cli/trials/conclusion.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

constexpr auto verdict_names =
    std::to_array<const char*>({"agree", "differ", "unrepeatable", "failed", "inconclusive"});

// XML has no way to write a control character, or bytes that are not UTF-8.
std::string xml_text(const std::string& text) {
  const std::map<char, const char*> entities = {
      {'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}};
  std::string escaped;
  for (const char c : as_utf8(text)) {
    if (entities.contains(c)) {
      escaped += entities.at(c);
    } else {
      escaped += c == '\n' ? "\n" : printable({&c, 1});
    }
  }
  return escaped;
}

struct TestCase {
  std::string name;
  double seconds = 0;
  std::string failure;  // Empty for a pass.
};

std::vector<TestCase> test_cases_of(const Conclusion& conclusion) {
  std::vector<TestCase> cases;
  for (const auto& [trial, outcome, difference] : conclusion.runs) {
    TestCase& one = cases.emplace_back(TestCase{trial.label, trial.seconds});
    if (!difference.empty()) {
      one.failure = "The outcome differs.\n" + difference;
    } else if (conclusion.verdict != Verdict::agree && !trial.ending.is_success()) {
      one.failure = "The run ended with " + trial.ending.text() + ".\n" + trial.last_errors();
    }
  }
  cases.push_back(
      {"verdict", 0, conclusion.verdict == Verdict::agree ? "" : conclusion.whole_text()});
  return cases;
}

}  // namespace

std::string to_json(const Conclusion& conclusion, const Experiment& experiment) {
  Json runs = Json::array();
  for (const auto& [trial, outcome, difference] : conclusion.runs) {
    const auto [total, rewritten, refused, findings] = count_shaders(trial.report);
    runs.push_back({{"label", trial.label},
                    {"outcome", outcome},
                    {"ending", trial.ending.text()},
                    {"succeeded", trial.ending.is_success()},
                    {"seconds", trial.seconds},
                    {"shaders", total},
                    {"rewritten", rewritten},
                    {"refused", refused},
                    {"findings", findings},
                    {"difference", difference},
                    {"command", experiment.run_command(trial.options)}});
  }
  Json sites = Json::array();
  for (const auto& [description, source] : conclusion.sites) {
    sites.push_back({{"description", description}, {"file", source.file}, {"line", source.line}});
  }
  Json commands = Json::object();
  for (const Suggestion& suggestion : conclusion.suggestions) {
    commands[suggestion.key] = suggestion.commands;
  }
  return json_text({{"verdict", verdict_names.at(static_cast<size_t>(conclusion.verdict))},
                    {"message", conclusion.text},
                    {"runs", runs},
                    {"shaders", conclusion.shaders},
                    {"causes", conclusion.causes},
                    {"sites", sites},
                    {"commands", commands}});
}

std::string to_junit(const Conclusion& conclusion, const std::string& name) {
  const std::vector<TestCase> cases = test_cases_of(conclusion);
  std::ostringstream xml;
  xml << std::fixed << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      << "  <testsuite name=\"downshift " << name << "\" tests=\"" << cases.size()
      << "\" failures=\""
      << std::ranges::count_if(cases, [](const TestCase& one) { return !one.failure.empty(); })
      << "\" errors=\"0\">\n";
  for (const auto& [label, seconds, failure] : cases) {
    xml << "    <testcase classname=\"downshift." << name << "\" name=\"" << xml_text(label)
        << "\" time=\"" << seconds << "\">";
    if (!failure.empty()) {
      xml << "<failure message=\"" << xml_text(failure.substr(0, failure.find('\n'))) << "\">"
          << xml_text(failure) << "</failure>";
    }
    xml << "</testcase>\n";
  }
  xml << "  </testsuite>\n</testsuites>\n";
  return xml.str();
}

}  // namespace downshift::cli
