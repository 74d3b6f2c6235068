#include "cli/page/diff.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_map>

namespace downshift::cli {
namespace {

// The places of one line in both texts.
struct Match {
  size_t before;
  size_t after;
};

// In the order of `before`.
std::vector<Match> unique_matches(Lines before, Lines after) {
  struct Census {
    size_t in_before = 0;
    size_t in_after = 0;
    size_t place_after = 0;
  };
  std::unordered_map<std::string_view, Census> census;
  for (const std::string_view line : before) {
    ++census[line].in_before;
  }
  for (size_t i = 0; i < after.size(); ++i) {
    ++census[after[i]].in_after;
    census[after[i]].place_after = i;
  }
  std::vector<Match> matches;
  for (size_t i = 0; i < before.size(); ++i) {
    if (const Census& line = census[before[i]]; line.in_before == 1 && line.in_after == 1) {
      matches.push_back({i, line.place_after});
    }
  }
  return matches;
}

// The longest chain of matches that is also in the order of `after`.
std::vector<Match> longest_chain(const std::vector<Match>& matches) {
  std::vector<size_t> ends;  // For each length, the match with which such a chain ends earliest.
  std::vector<std::optional<size_t>> previous(matches.size());
  for (size_t i = 0; i < matches.size(); ++i) {
    const auto slot = std::ranges::lower_bound(ends, matches[i].after, {},
                                               [&](size_t end) { return matches[end].after; });
    if (slot != ends.begin()) {
      previous[i] = *(slot - 1);
    }
    (slot == ends.end() ? ends.emplace_back() : *slot) = i;
  }
  std::vector<Match> chain;
  for (auto i = ends.empty() ? std::nullopt : std::optional(ends.back()); i; i = previous[*i]) {
    chain.push_back(matches[*i]);
  }
  std::ranges::reverse(chain);
  return chain;
}

void append(std::vector<Hunk>& hunks, const Hunk& hunk) {
  if (hunk.before.empty() && hunk.after.empty()) {
    return;
  }
  if (hunks.empty() || hunks.back().is_same != hunk.is_same) {
    hunks.push_back(hunk);
    return;
  }
  Hunk& last = hunks.back();
  last.before = {last.before.data(), last.before.size() + hunk.before.size()};
  last.after = {last.after.data(), last.after.size() + hunk.after.size()};
}

size_t common_length(auto&& a, auto&& b) {
  return static_cast<size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

// Between two matches, only the ends are compared.
void append_gap(std::vector<Hunk>& hunks, Lines before, Lines after) {
  const size_t head = common_length(before, after);
  append(hunks, {before.first(head), after.first(head), true});
  before = before.subspan(head);
  after = after.subspan(head);
  const size_t tail = common_length(before | std::views::reverse, after | std::views::reverse);
  append(hunks, {before.first(before.size() - tail), after.first(after.size() - tail), false});
  append(hunks, {before.last(tail), after.last(tail), true});
}

}  // namespace

std::vector<Hunk> diff(Lines before, Lines after) {
  std::vector<Match> chain = longest_chain(unique_matches(before, after));
  chain.push_back({before.size(), after.size()});
  std::vector<Hunk> hunks;
  Match from = {0, 0};
  for (const Match& to : chain) {
    append_gap(hunks, before.subspan(from.before, to.before - from.before),
               after.subspan(from.after, to.after - from.after));
    from = to;
  }
  return hunks;
}

}  // namespace downshift::cli
