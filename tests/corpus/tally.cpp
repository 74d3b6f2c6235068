#include "tests/corpus/tally.h"

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace downshift::test::corpus {
namespace {

// The first line, less each word that has a digit, an id or a quote.
std::string cause_of(std::string_view message) {
  std::vector<std::string_view> words = base::split(message.substr(0, message.find('\n')), " ");
  std::erase_if(words, [](std::string_view word) {
    return word.find_first_of("0123456789%'\"") != std::string_view::npos;
  });
  return base::join(words, " ");
}

}  // namespace

void Causes::add(const std::string& message, const std::string& module, const std::string& row) {
  Cause& cause = causes_[cause_of(message)];
  if (cause.modules.empty()) {
    cause.example = module + ": " + message;
  }
  cause.modules.insert(module);
  cause.rows.insert(row);
}

void Causes::print(std::ostream& out, std::string_view title) const {
  std::vector<const Cause*> sorted;
  sorted.reserve(causes_.size());
  for (const auto& [key, cause] : causes_) {
    sorted.push_back(&cause);
  }
  std::ranges::stable_sort(sorted, std::greater(), [](auto* one) { return one->modules.size(); });
  out << '\n' << title << (sorted.empty() ? ": none\n" : ", by cause:\n");
  for (const Cause* cause : sorted) {
    const std::vector<std::string> rows(cause->rows.begin(), cause->rows.end());
    out << "- " << cause->modules.size() << " under " << base::join(rows, ", ") << ". "
        << cause->example << '\n';
    if (cause->modules.size() > 1) {
      const auto some = std::views::take(cause->modules, 8);
      std::vector<std::string> names;
      std::ranges::copy(some, std::back_inserter(names));
      out << "  Among them: " << base::join(names, " ") << '\n';
    }
  }
}

}  // namespace downshift::test::corpus
