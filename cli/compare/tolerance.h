#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace downshift::cli {

// How far two numbers may be apart and still count as the same.
struct Tolerance {
  long double amount = 0;
  bool is_relative = false;  // `amount` is then a share of the larger number.

  // "0.001" or "0.1%". Throws plan::SettingError.
  static Tolerance parse(std::string_view text);

  bool admits(long double a, long double b) const;
};

struct LineMismatch {
  size_t column = 0;  // In the first line.
  // If only numbers differ: how far apart the first pair is that the tolerance does not admit.
  std::optional<long double> distance;
};

// Numbers are compared by value and everything else as text. Blanks only separate, since columns
// shift when a number gains a digit.
std::optional<LineMismatch> compare_lines(std::string_view a, std::string_view b,
                                          const Tolerance& tolerance);

// Whether `trial` has most of the error that makes `subject` differ from `reference`. Rounding
// errors add up, so a part of their causes gives nearly the same number, but seldom the very same.
bool has_most_of_error(long double reference, long double subject, long double trial);
// The same for the first number in which two lines differ. False unless it has a fraction.
bool has_most_of_error(std::string_view reference, std::string_view subject, std::string_view trial,
                       const Tolerance& tolerance);

}  // namespace downshift::cli
