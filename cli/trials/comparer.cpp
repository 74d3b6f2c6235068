#include "cli/trials/comparer.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "base/text.h"
#include "cli/compare/image.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

// Absent at the end of the text. Its newline stays, so that equal lines are equal bytes.
std::optional<std::string_view> take_line(std::string_view& text) {
  if (text.empty()) {
    return std::nullopt;
  }
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

std::optional<std::string_view> line_at(std::string_view text, size_t number) {
  for (size_t i = 0; i < number; ++i) {
    take_line(text);
  }
  return take_line(text);
}

// The part of a line around a column.
std::string excerpt(std::optional<std::string_view> whole, size_t column) {
  if (!whole) {
    return "(the end)";
  }
  const std::string_view line = whole->substr(0, whole->find_last_not_of("\r\n") + 1);
  constexpr size_t reach = 60;
  const size_t start = std::min(line.size(), column < reach ? 0 : column - reach / 2);
  const std::string_view part = line.substr(start, reach * 3 / 2);
  return (start > 0 ? "..." : "") + printable(part) +
         (start + part.size() < line.size() ? "..." : "");
}

std::string short_number(long double number) {
  std::ostringstream text;
  text.precision(3);
  text << number;
  return text.str();
}

std::string size_text(const Image& image) {
  return std::to_string(image.width) + "x" + std::to_string(image.height);
}

}  // namespace

Comparer::Comparer(const Experiment& experiment, const HeldSignals& signals)
    : experiment_(experiment), signals_(signals) {
  if (!experiment.tolerance.empty()) {
    tolerance_ = Tolerance::parse(experiment.tolerance);
  }
}

bool Comparer::agree(const Trial& a, const Trial& b) {
  // How far a program had got when its time ran out is chance.
  return a.ending == b.ending &&
         (a.ending.kind == Ending::Kind::timed_out ||
          std::ranges::equal(a.outputs, b.outputs,
                             [&](const Output& x, const Output& y) { return !mismatch(x, y); }));
}

std::string Comparer::describe(const Trial& reference, const Trial& trial) {
  const std::string before = printable(reference.label);
  const std::string after = printable(trial.label);
  std::string text;
  if (reference.ending != trial.ending) {
    text = "  " + reference.ending.text() + " (" + before + ") became " + trial.ending.text() +
           " (" + after + ")\n";
  }
  for (size_t i = 0; i < trial.outputs.size(); ++i) {
    const Output& a = reference.outputs[i];
    const Output& b = trial.outputs[i];
    const std::optional<Mismatch>& found = mismatch(a, b);
    if (!found) {
      continue;
    }
    text += "  " + printable(a.name) + " ";
    text += a.digest && b.digest ? found->text
                                 : "was not written (" + (a.digest ? after : before) + ")\n";
    if (found->line) {
      text += as_table(
          {{"  " + before + ":", excerpt(line_at(a.contents(), *found->line), found->column)},
           {"  " + after + ":", excerpt(line_at(b.contents(), *found->line), found->column)}});
    }
  }
  return text;
}

bool Comparer::departs_alike(const Trial& reference, const Trial& subject, const Trial& trial) {
  if (trial.ending != subject.ending || agree(reference, trial)) {
    return false;
  }
  if (subject.ending.kind == Ending::Kind::timed_out) {
    return true;
  }
  for (size_t i = 0; i < subject.outputs.size(); ++i) {
    if (mismatch(reference.outputs[i], subject.outputs[i])) {
      return departs_alike(reference.outputs[i], subject.outputs[i], trial.outputs[i]);
    }
  }
  return true;
}

bool Comparer::departs_alike(const Output& reference, const Output& subject, const Output& trial) {
  if (!mismatch(subject, trial)) {
    return true;
  }
  if (!reference.digest || !subject.digest || !trial.digest) {
    return false;
  }
  const std::array contents = {reference.contents(), subject.contents(), trial.contents()};
  if (const std::optional<size_t> line = mismatch(reference, subject)->line) {
    const auto at = [&](size_t run) { return line_at(contents.at(run), *line); };
    return lines_agree(at(1), at(2)) ||
           (at(0) && at(1) && at(2) && has_most_of_error(*at(0), *at(1), *at(2), tolerance()));
  }
  const std::array images = {decode_image(contents[0]), decode_image(contents[1]),
                             decode_image(contents[2])};
  return std::ranges::all_of(
             images, [&](const auto& one) { return one && one->has_size_of(*images[0]); }) &&
         has_most_of_error(*images[0], *images[1], *images[2]);
}

const std::optional<Comparer::Mismatch>& Comparer::mismatch(const Output& a, const Output& b) {
  constexpr base::Fingerprint unwritten{};
  const std::pair key(a.digest.value_or(unwritten).bytes, b.digest.value_or(unwritten).bytes);
  if (!known_.contains(key)) {
    std::optional<Mismatch> found;
    if (!a.digest || !b.digest) {
      found = a.digest == b.digest ? std::nullopt : std::optional(Mismatch{});
    } else if (!experiment_.compare_with.empty()) {
      found = ask_judge(a, b);
    } else if (a.digest != b.digest) {
      found = compare_contents(a.contents(), b.contents());
    }
    known_.emplace(key, found);
  }
  return known_.at(key);
}

std::optional<Comparer::Mismatch> Comparer::compare_contents(const std::string& a,
                                                             const std::string& b) const {
  const std::optional<Image> left = decode_image(a);
  const std::optional<Image> right = decode_image(b);
  if (left && right) {
    if (!left->has_size_of(*right)) {
      return Mismatch{"differs in size: " + size_text(*left) + " became " + size_text(*right) +
                      "\n"};
    }
    const auto [count, largest] = compare_pixels(*left, *right, tolerance());
    if (count != 0) {
      return Mismatch{"differs in " + std::to_string(count) + " of " +
                      count_of(left->pixels.size(), "pixel") + ", by up to " +
                      short_number(largest) + " of 255 levels\n"};
    }
    return tolerance_ ? std::nullopt
                      : std::optional(Mismatch{
                            "differs, but not in its pixels. --tolerance 0 compares only those\n"});
  }
  if (a.find('\0') == std::string::npos && b.find('\0') == std::string::npos) {
    return compare_text(a, b);
  }
  return Mismatch{"differs at byte " + std::to_string(std::ranges::mismatch(a, b).in1 - a.begin()) +
                  (tolerance_
                       ? ". --tolerance reads only text, PNG, PPM and PGM; use --compare-with\n"
                       : "\n")};
}

std::optional<Comparer::Mismatch> Comparer::compare_text(std::string_view a,
                                                         std::string_view b) const {
  for (size_t number = 0; !a.empty() || !b.empty(); ++number) {
    const std::optional<std::string_view> left = take_line(a);
    const std::optional<std::string_view> right = take_line(b);
    if (lines_agree(left, right)) {
      continue;
    }
    const LineMismatch where =
        compare_lines(left.value_or(""), right.value_or(""), tolerance()).value_or(LineMismatch{});
    std::string text = "differs at line " + std::to_string(number + 1);
    if (where.distance && std::isfinite(*where.distance)) {
      text += ", by " + short_number(*where.distance);
      // Fractions that are this close are more likely rounding than a fault.
      const bool is_rounding = !tolerance_ && left->find('.') != std::string_view::npos &&
                               !compare_lines(*left, *right, {1e-3L, true});
      text += is_rounding ? " (--tolerance allows for rounding)" : "";
    }
    return Mismatch{text + ":\n", number, where.column};
  }
  return std::nullopt;
}

bool Comparer::lines_agree(std::optional<std::string_view> a,
                           std::optional<std::string_view> b) const {
  return a == b || (tolerance_ && a && b && !compare_lines(*a, *b, *tolerance_));
}

std::optional<Comparer::Mismatch> Comparer::ask_judge(const Output& a, const Output& b) const {
  std::string script = experiment_.compare_with;
  const auto mentions = [&](const char* word) { return script.find(word) != std::string::npos; };
  if (std::ranges::none_of(std::array{"$1", "${1", "$@"}, mentions)) {
    script += " \"$@\"";
  }
  const ScratchFolder scratch;
  BackgroundJobs jobs(signals_);
  jobs.start(
      {.program = {"sh", "-c", script, "sh", a.copy, b.copy}, .timeout = experiment_.timeout},
      {scratch / "out", scratch / "err"});
  const Ending ending = jobs.wait_for_any().second.ending;
  if (ending.is_success()) {
    return std::nullopt;
  }
  const std::string remarks =
      last_lines_of(base::read_file(scratch / "out") + base::read_file(scratch / "err"), 5);
  constexpr int cannot_execute = 126;  // From here up, the status is the shell's own.
  if (ending.kind != Ending::Kind::exited || ending.number >= cannot_execute) {
    throw std::runtime_error("--compare-with gave no verdict (" + ending.text() + ")\n" + remarks);
  }
  return Mismatch{"differs, by --compare-with (" + ending.text() + ")\n" + remarks};
}

}  // namespace downshift::cli
