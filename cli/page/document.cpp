#include "cli/page/document.h"

#include <sstream>

#include "cli/output_file.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

constexpr const char* page_head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
  :root { color-scheme: light dark; --line: #8884; --good: #2a9150; --doubtful: #c07f00; --bad: #dd3c3c; }
  body { font: 15px/1.45 system-ui, sans-serif; margin: 1.5em auto 4em; max-width: 78em; padding: 0 1.2em; overflow-wrap: anywhere; }
  h1 { font-size: 1.45em; margin: 0; }
  h2 { font-size: 1.15em; margin: 1.8em 0 .5em; }
  h3 { font-size: 1em; margin: 0; }
  p { margin: .4em 0; }
  table { border-collapse: collapse; margin: .5em 0; }
  th, td { border-bottom: 1px solid var(--line); padding: .2em 1.2em .2em 0; text-align: left; vertical-align: top; }
  th { overflow-wrap: normal; }
  code, pre { font: 13px/1.45 ui-monospace, monospace; }
  pre { margin: 0; white-space: pre-wrap; }
  summary { cursor: pointer; }
  .dim { opacity: .7; }
  .good { --tone: var(--good); } .doubtful { --tone: var(--doubtful); } .bad { --tone: var(--bad); }
  b[class], td[class] { color: var(--tone); }
  header, article { border-left: 4px solid var(--tone); margin: .9em 0; padding: .5em 1em; }
  header { background: color-mix(in srgb, var(--tone) 11%, transparent); padding: .8em 1em; }
  header pre, .command { margin-top: .5em; }
  .source, .command { background: #8881; border: 1px solid var(--line); margin: .5em 0; padding: .3em .6em; }
  .source mark { background: #fb04; color: inherit; display: block; }
  .wide { overflow-x: auto; }
  .wide td { white-space: nowrap; }
  .grid td + td, .grid th + th { padding: .2em .45em; text-align: center; }
  .upright th + th { vertical-align: bottom; }
  .upright th span { white-space: nowrap; writing-mode: vertical-rl; transform: rotate(180deg); }
  .pictures { display: grid; gap: 1em; grid-template-columns: repeat(3, 1fr); margin-bottom: 1em; }
  figure { margin: 0; }
  img { border: 1px solid var(--line); box-sizing: border-box; display: block; image-rendering: pixelated; width: 100%; }
  .shader { border-bottom: 1px solid var(--line); }
  .shader > summary { padding: .2em 0; }
  .shader > section { margin: 0 0 1em 1.1em; }
  .listing { border: 1px solid var(--line); margin-top: .4em; }
  .listing pre { padding: 0 .5em; }
  .listing summary, .listing b { background: #8882; font-size: 13px; padding: .1em .5em; }
  .pair { display: grid; grid-template-columns: 1fr 1fr; }
  .pair > * + * { border-left: 1px solid var(--line); }
  .gone:not(:empty) { background: #f333; }
  .new:not(:empty) { background: #2c43; }
</style>
)";

Html::Tag header_for(Answer::Tone tone) {
  switch (tone) {
    case Answer::Tone::good:
      return "header class=good";
    case Answer::Tone::doubtful:
      return "header class=doubtful";
    default:
      return "header class=bad";
  }
}

}  // namespace

void write_page(const std::string& path, const std::string& subcommand, const std::string& subject,
                const Answer& answer, const Html& body) {
  Html page = Html::verbatim(page_head);
  page += tag("title", "Downshift: ", answer.headline);
  page += tag("p class=dim", tag("b", "downshift ", subcommand), " ", tag("code", subject));
  page += tag(header_for(answer.tone), tag("h1", answer.headline), answer.details);
  page += body;
  write_output_file(path, page.markup() + "\n");
}

Html fact(const char* name, const std::string& value) {
  return value.empty() ? Html() : tag("tr", tag("th", name), tag("td", value));
}

Html titled(const std::string& title, const Html& content) {
  Html heading = tag("h2", title);
  return content.empty() ? Html() : heading += content;
}

Html source_excerpt(const Excerpt& excerpt) {
  Html lines;
  for (const auto& [number, text] : excerpt.lines) {
    std::string label = std::to_string(number);
    label.insert(0, std::to_string(excerpt.lines.rbegin()->first).size() - label.size(), ' ');
    Html line = tag("span class=dim", label, "  ");
    line += text + "\n";
    lines += number == excerpt.line ? tag("mark", line) : line;
  }
  return lines.empty() ? Html() : tag("pre class=source", lines);
}

Html prose(std::string_view message) {
  Html html;
  std::istringstream parts(as_typed(message));
  bool is_code = false;
  for (std::string part; std::getline(parts, part, '`'); is_code = !is_code) {
    html += is_code ? tag("code", part) : part;
  }
  return html;
}

Html header_row(std::initializer_list<const char*> names) {
  Html cells;
  for (const char* name : names) {
    cells += tag("th", name);
  }
  return tag("tr", cells);
}

Html first_few(const std::vector<Html>& items) {
  constexpr size_t few = 20;
  Html shown;
  Html folded;
  for (size_t i = 0; i < items.size(); ++i) {
    (i < few ? shown : folded) += items[i];
  }
  if (items.size() > few) {
    shown += tag("details", tag("summary", std::to_string(items.size() - few), " more"), folded);
  }
  return shown;
}

}  // namespace downshift::cli
