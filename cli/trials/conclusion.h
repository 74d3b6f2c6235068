#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/shader_code.h"
#include "cli/trials/runner.h"

// The result of `sweep` or `bisect`, and the forms in which it is delivered.
namespace downshift::cli {

enum class Verdict {
  agree,
  differ,
  unrepeatable,  // The program differs from itself.
  failed,        // The runs agree, but they failed under --require-success, or had findings.
  inconclusive,  // Nothing was tested or compared.
};

struct JudgedRun {
  Trial trial;
  std::string outcome;     // A letter that the runs which agree share.
  std::string difference;  // From outcome A, as indented lines.
};

// A variable or line to blame.
struct Place {
  std::string description;
  Excerpt source;
};

// What to type next.
struct Suggestion {
  std::string key;  // For --json.
  std::string purpose;
  std::vector<std::string> commands;
};

struct Conclusion {
  Verdict verdict = Verdict::agree;
  std::string text;             // For people. Its first line is the answer.
  std::string tables;           // Printed before it.
  std::vector<JudgedRun> runs;  // The first of outcome A is what the others are compared with.

  std::vector<std::string> shaders;  // The hashes of those to blame.
  std::vector<std::string> causes;   // Names of features, passes, checks and quirks.
  std::vector<Place> sites;          // Where `mediump` matters.
  std::vector<Suggestion> suggestions;

  // `text`, and then the sites and suggestions.
  std::string whole_text() const;
};

// If no shader of these runs passed through the layer, or there was no output to compare.
std::optional<Conclusion> conclude_if_untested(const Runner& runner, std::span<const Trial> trials);
std::optional<Conclusion> conclude_if_uncompared(const Runner& runner, const Trial& trial);
Conclusion conclude_unrepeatable(Runner& runner, const Trial& first, const Trial& again);

// Prints it as text or JSON, and writes --junit and --html. `name` is the subcommand's.
ExitStatus deliver(const Conclusion& conclusion, Runner& runner, const std::string& name);

std::string to_json(const Conclusion& conclusion, const Experiment& experiment);
std::string to_junit(const Conclusion& conclusion, const std::string& name);

}  // namespace downshift::cli
