#include "cli/compare/tolerance.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "plan/settings/settings.h"

namespace downshift::cli {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

struct Token {
  std::string_view text;  // Empty at the end of the line.
  std::optional<long double> number;
};

// Takes a number, a word or one other character from the front of `rest`.
Token take_token(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t\r")));
  const auto take = [&](size_t length) {
    const std::string_view text = rest.substr(0, length);
    rest.remove_prefix(text.size());
    return text;
  };
  const std::string_view digits = rest.substr(rest.starts_with('+') ? 1 : 0);
  long double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  const std::string_view spelling(rest.begin(), end);
  // "1.5ms" is a number and a unit, but "15ab" is a hash and "info" is not infinity.
  if (error == std::errc() && (end == rest.end() || !is_word_character(*end) ||
                               spelling.find('.') != std::string_view::npos)) {
    return {take(spelling.size()), number};
  }
  const auto word = std::ranges::find_if_not(rest, is_word_character) - rest.begin();
  return {take(std::max<size_t>(1, static_cast<size_t>(word)))};
}

}  // namespace

Tolerance Tolerance::parse(std::string_view text) {
  std::string_view rest = text;
  const std::optional<long double> amount = take_token(rest).number;
  rest = base::trim(rest);
  if (!amount || !std::isfinite(*amount) || *amount < 0 || !(rest.empty() || rest == "%")) {
    throw plan::SettingError("--tolerance: '" + std::string(text) +
                             "' is not a distance such as 0.001, or a share such as 0.1%");
  }
  return rest.empty() ? Tolerance{*amount} : Tolerance{*amount / 100, true};
}

bool Tolerance::admits(long double a, long double b) const {
  if (!std::isfinite(a) || !std::isfinite(b)) {
    return a == b || (std::isnan(a) && std::isnan(b));
  }
  constexpr long double slack = 1 + 1e-9L;  // In binary, 1.1 - 1 is a little more than 0.1.
  return std::abs(a - b) <= slack * amount * (is_relative ? std::max(std::abs(a), std::abs(b)) : 1);
}

std::optional<LineMismatch> compare_lines(std::string_view a, std::string_view b,
                                          const Tolerance& tolerance) {
  const char* start = a.data();
  while (a != b) {
    const Token left = take_token(a);
    const Token right = take_token(b);
    const auto column = static_cast<size_t>(left.text.data() - start);
    if (left.number && right.number) {
      if (!tolerance.admits(*left.number, *right.number)) {
        return LineMismatch{column, std::abs(*left.number - *right.number)};
      }
    } else if (left.text != right.text) {
      return LineMismatch{column};
    }
  }
  return std::nullopt;
}

bool has_most_of_error(long double reference, long double subject, long double trial) {
  const long double error = std::abs(subject - reference);
  return Tolerance{std::isfinite(error) ? error / 4 : 0}.admits(subject, trial);
}

bool has_most_of_error(std::string_view reference, std::string_view subject, std::string_view trial,
                       const Tolerance& tolerance) {
  while (!reference.empty()) {
    const Token right = take_token(reference);
    const Token wrong = take_token(subject);
    const Token tried = take_token(trial);
    if (right.number && wrong.number && !tolerance.admits(*right.number, *wrong.number)) {
      const auto is_whole = [](long double number) {
        return std::trunc(number) == number && std::isfinite(number);
      };
      return tried.number && !(is_whole(*right.number) && is_whole(*wrong.number)) &&
             has_most_of_error(*right.number, *wrong.number, *tried.number);
    }
    if (!(right.number && wrong.number) && right.text != wrong.text) {
      break;
    }
  }
  return false;
}

}  // namespace downshift::cli
