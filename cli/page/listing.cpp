#include "cli/page/listing.h"

#include "base/text.h"
#include "cli/page/diff.h"
#include "cli/page/document.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

// The disassembler indents for the longest ids, which would waste a third of each column.
std::string trimmed_text(Lines lines) {
  std::string text;
  for (const std::string_view line : lines) {
    text.append(base::trim(line)).append("\n");
  }
  return text;
}

Html unchanged_lines(Lines lines) {
  const auto on_both_sides = [](Lines part) {
    const Html side = tag("pre", trimmed_text(part));
    return tag("div class=pair", side, side);
  };
  constexpr size_t context = 3;
  if (lines.size() <= 3 * context) {
    return on_both_sides(lines);
  }
  const Lines middle = lines.subspan(context, lines.size() - 2 * context);
  return tag("div", on_both_sides(lines.first(context)),
             tag("details", tag("summary", count_of(middle.size(), "unchanged line")),
                 tag("pre", trimmed_text(middle))),
             on_both_sides(lines.last(context)));
}

}  // namespace

Html side_by_side(const std::string& before, const std::string& after) {
  const std::vector<std::string_view> before_lines = base::lines_of(before);
  const std::vector<std::string_view> after_lines = base::lines_of(after);
  Html rows = tag("div class=pair", tag("b", "Before"), tag("b", "After"));
  for (const Hunk& hunk : diff(before_lines, after_lines)) {
    rows += hunk.is_same ? unchanged_lines(hunk.before)
                         : tag("div class=pair", tag("pre class=gone", trimmed_text(hunk.before)),
                               tag("pre class=new", trimmed_text(hunk.after)));
  }
  return tag("div class=listing", rows);
}

}  // namespace downshift::cli
