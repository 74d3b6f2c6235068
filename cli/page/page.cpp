#include "cli/page/page.h"

#include <map>
#include <set>

#include "base/text.h"
#include "cli/page/diff.h"
#include "cli/page/html.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

using base::join;
using rewriter::ShaderFate;
using rewriter::ShaderRecord;

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Downshift report</title>
<style>
  :root { color-scheme: light dark; }
  body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 110em; padding: 0 1.5em; }
  h3 { margin-bottom: .4em; overflow-wrap: anywhere; }
  table { border-collapse: collapse; margin: .6em 0; }
  th, td { border-bottom: 1px solid #8884; padding: .2em 1.2em .2em 0; text-align: left; vertical-align: top; }
  td { max-width: 60em; overflow-wrap: break-word; }
  code, pre { font: 12.5px/1.4 ui-monospace, monospace; }
  pre { margin: 0; padding: 0 .5em; white-space: pre-wrap; overflow-wrap: anywhere; }
  summary { cursor: pointer; }
  section { margin-top: 2em; }
  .number { text-align: right; white-space: nowrap; }
  .failed { color: #d33; font-weight: bold; }
  .listing { border: 1px solid #8884; margin-top: .4em; }
  .listing summary, .listing b { background: #8882; font-size: 13px; padding: .1em .5em; }
  .pair { display: grid; grid-template-columns: 1fr 1fr; }
  .pair > * + * { border-left: 1px solid #8884; }
  .gone:not(:empty) { background: #f333; }
  .new:not(:empty) { background: #2c43; }
</style>
)";

template <typename... Children>
Html tag(Html::Tag name, const Children&... children) {
  return Html::element(name, children...);
}

// Nothing, if there is no value.
Html fact(const char* name, const std::string& value) {
  return value.empty() ? Html() : tag("tr", tag("th", name), tag("td", value));
}

Html header_row(std::initializer_list<const char*> names) {
  Html cells;
  for (const char* name : names) {
    cells += tag("th", name);
  }
  return tag("tr", cells);
}

std::string text_of(passes::SizeRange sizes) {
  return std::to_string(sizes.min) + (sizes.is_fixed() ? "" : " to " + std::to_string(sizes.max));
}

std::string lanes_of(const ShaderRecord& shader) {
  const std::string seen = text_of(shader.subgroup_size);
  const std::string real = text_of(shader.driver_subgroup_size);
  return seen == real ? seen : seen + ", on the driver's " + real;
}

std::string bytes_of(const ShaderRecord& shader) {
  return std::to_string(shader.original_bytes) +
         (shader.lowered_bytes == 0 ? "" : " → " + std::to_string(shader.lowered_bytes));
}

Html plan_section(const rewriter::DeviceRecord& device) {
  std::map<std::string, std::vector<std::string>> features_by_verdict;
  for (const auto& [name, status, reason] : device.features) {
    features_by_verdict[std::string(status).append(": ").append(reason)].push_back(name);
  }
  Html others;
  for (const auto& [verdict, names] : features_by_verdict) {
    others += tag("tr", tag("th", "Features"),
                  tag("td", tag("em", verdict), tag("div", join(names, ", "))));
  }
  for (const auto& [name, reason] : device.also_hidden) {
    others += tag("tr", tag("th", "Also hidden"), tag("td", name, ", because ", reason));
  }
  for (const auto& [name, reason] : device.unmatched) {
    others += tag("tr", tag("th", "Not matched"), tag("td", name, ": ", reason));
  }
  const std::string lanes = text_of({device.min_subgroup_size, device.max_subgroup_size}) +
                            "; the driver's is " + std::to_string(device.driver_subgroup_size);
  return tag("div", tag("h3", device.name, ", Vulkan ", device.api_version),
             tag("table", fact("Profile", device.profile), fact("Subgroup size", lanes),
                 fact("Subgroup stages", join(device.subgroup_stages, ", ")),
                 fact("Workgroup memory", count_of(device.max_workgroup_memory, "byte")),
                 fact("Opt-in passes", join(device.passes, ", ")), others));
}

Html summary_row(size_t number, const ShaderRecord& shader) {
  const std::string_view outcome = name_of(shader.outcome);
  return tag(
      "tr", tag("td", Html::link(number, tag("code", shader.hash))), tag("td", title_of(shader)),
      tag("td", join(shader.needs, ", ")),
      shader.outcome == ShaderFate::failed ? tag("td class=failed", outcome) : tag("td", outcome),
      tag("td", join(shader.passes, ", ")),
      tag("td", shader.uses_subgroups ? lanes_of(shader) : ""),
      tag("td class=number", bytes_of(shader)),
      tag("td class=number", std::to_string(shader.microseconds)));
}

// The disassembler indents for the longest ids, which would waste a third of each column.
std::string text_of(Lines lines) {
  std::string text;
  for (const std::string_view line : lines) {
    text.append(base::trim(line)).append("\n");
  }
  return text;
}

Html unchanged_lines(Lines lines) {
  const auto on_both_sides = [](Lines part) {
    const Html side = tag("pre", text_of(part));
    return tag("div class=pair", side, side);
  };
  constexpr size_t context = 3;
  if (lines.size() <= 3 * context) {
    return on_both_sides(lines);
  }
  const Lines middle = lines.subspan(context, lines.size() - 2 * context);
  return tag("div", on_both_sides(lines.first(context)),
             tag("details", tag("summary", count_of(middle.size(), "unchanged line")),
                 on_both_sides(middle)),
             on_both_sides(lines.last(context)));
}

Html side_by_side(const std::string& before, const std::string& after) {
  const std::vector<std::string_view> before_lines = base::lines_of(before);
  const std::vector<std::string_view> after_lines = base::lines_of(after);
  Html rows = tag("div class=pair", tag("b", "Before"), tag("b", "After"));
  for (const Hunk& hunk : diff(before_lines, after_lines)) {
    rows += hunk.is_same ? unchanged_lines(hunk.before)
                         : tag("div class=pair", tag("pre class=gone", text_of(hunk.before)),
                               tag("pre class=new", text_of(hunk.after)));
  }
  return tag("div class=listing", rows);
}

Html code_of(const ShownShader& shown, bool is_open) {
  if (shown.before && shown.after) {
    Html inner = tag("summary", "Before and after");
    inner += side_by_side(*shown.before, *shown.after);
    return is_open ? tag("details open", inner) : tag("details", inner);
  }
  const auto alone = [](const char* name, const std::optional<std::string>& listing) {
    return listing ? tag("details", tag("summary", name), tag("pre class=listing", *listing))
                   : tag("p", name, " is not in the dump. Setting dump_dir saves it.");
  };
  Html html = alone("The original code", shown.before);
  return html += shown.record.lowered_hash.empty() ? Html() : alone("The new code", shown.after);
}

Html shader_section(size_t number, const ShownShader& shown, bool is_open) {
  const ShaderRecord& shader = shown.record;
  Html inner = tag("h3", tag("code", shader.hash), " ", title_of(shader));
  inner += tag("table", fact("Error", shader.error),
               fact("Capabilities", join(shader.capabilities, ", ")),
               fact("Passes", join(shader.passes, ", ")), fact("Notes", join(shader.notes, "; ")),
               fact("Replaced by", shader.replaced_by),
               fact("Left out", shader.selected ? "" : "by only_shaders or skip_shaders"),
               fact("Subgroup size", lanes_of(shader)),
               fact("Created", shown.times == 1 ? "" : count_of(shown.times, "time")));
  return Html::section(number, inner += code_of(shown, is_open));
}

}  // namespace

std::string page_for(const rewriter::Report& report, std::span<const ShownShader> shaders) {
  Html page = Html::verbatim(head);
  page += tag("h1", "Downshift report");
  // A report that several runs share says the same things many times.
  std::set<std::string> said;
  const auto add_once = [&](const Html& part) {
    page += said.insert(part.markup()).second ? part : Html();
  };
  for (const rewriter::InstanceRecord& instance : report.instances) {
    add_once(tag("p", tag("code", instance.program), " under Downshift ", instance.downshift));
  }
  for (const std::string& fault : report.faults) {
    page += tag("p class=failed", "Left out: ", fault);
  }
  page += tag("h2", "Devices");
  for (const rewriter::DeviceRecord& device : report.plans) {
    add_once(plan_section(device));
  }

  Html rows = header_row({"Hash", "Name", "Needs", "Outcome", "Passes", "Lanes", "Bytes", "µs"});
  Html sections;
  // A browser lays out only what is open, and a game has thousands of shaders.
  constexpr size_t most_open = 10;
  for (size_t number = 0; number < shaders.size(); ++number) {
    rows += summary_row(number, shaders[number].record);
    sections += shader_section(number, shaders[number], shaders.size() <= most_open);
  }
  page += tag("h2", "Shaders");
  page += shaders.empty() ? tag("p", "The program created none.") : tag("table", rows);
  page += sections;
  return page.markup() + "\n";
}

}  // namespace downshift::cli
