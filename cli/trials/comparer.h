#pragma once

#include <map>

#include "cli/compare/tolerance.h"
#include "cli/trials/trial.h"

namespace downshift::cli {

// Decides whether two runs had the same outcome: byte for byte, within --tolerance, or as
// --compare-with judges.
class Comparer {
 public:
  Comparer(const Experiment& experiment, const HeldSignals& signals);

  bool agree(const Trial& a, const Trial& b);
  // Indented lines that say how `trial` differs from `reference`.
  std::string describe(const Trial& reference, const Trial& trial);
  // Whether `trial` departs from `reference` as `subject` does: in the first line of text that
  // differs, or the worst pixel, so that a fault that shows elsewhere is not mixed up with it.
  bool departs_alike(const Trial& reference, const Trial& subject, const Trial& trial);

  Tolerance tolerance() const { return tolerance_.value_or(Tolerance{}); }

 private:
  struct Mismatch {
    std::string text;            // Follows the output's name, and ends in a newline.
    std::optional<size_t> line;  // The first that differs, from 0, in text.
    size_t column = 0;
  };

  bool departs_alike(const Output& reference, const Output& subject, const Output& trial);
  const std::optional<Mismatch>& mismatch(const Output& a, const Output& b);
  std::optional<Mismatch> compare_contents(const std::string& a, const std::string& b) const;
  std::optional<Mismatch> compare_text(std::string_view a, std::string_view b) const;
  std::optional<Mismatch> ask_judge(const Output& a, const Output& b) const;
  bool lines_agree(std::optional<std::string_view> a, std::optional<std::string_view> b) const;

  const Experiment& experiment_;
  const HeldSignals& signals_;
  std::optional<Tolerance> tolerance_;
  using Digest = decltype(base::Fingerprint::bytes);
  std::map<std::pair<Digest, Digest>, std::optional<Mismatch>> known_;
};

}  // namespace downshift::cli
