#include "cli/page/report_page.h"

#include <algorithm>

#include "base/text.h"
#include "cli/launch/summary.h"
#include "cli/page/listing.h"
#include "cli/wording.h"
#include "rewriter/dump.h"

namespace downshift::cli {
namespace {

using base::join;
using rewriter::ShaderFate;
using rewriter::ShaderRecord;

std::string range_text(passes::SizeRange sizes) {
  return std::to_string(sizes.min) + (sizes.is_fixed() ? "" : " to " + std::to_string(sizes.max));
}

std::string lanes_of(const ShaderRecord& shader) {
  const std::string seen = range_text(shader.subgroup_size);
  const std::string real = range_text(shader.driver_subgroup_size);
  return seen == real ? seen : seen + ", on the driver's " + real;
}

std::string bytes_of(const ShaderRecord& shader) {
  return std::to_string(shader.original_bytes) +
         (shader.lowered_bytes == 0 ? "" : " → " + std::to_string(shader.lowered_bytes));
}

Html device_entry(const rewriter::DeviceRecord& device) {
  std::map<std::string, std::vector<std::string>> features_by_verdict;
  for (const auto& [name, status, reason] : device.features) {
    features_by_verdict[std::string(status).append(": ").append(reason)].push_back(name);
  }
  Html others;
  for (const auto& [verdict, names] : features_by_verdict) {
    others += tag("tr", tag("th", "Features"),
                  tag("td", tag("em", verdict), tag("div", join(names, ", "))));
  }
  for (const auto& [name, reason] : device.quirks) {
    others += tag("tr", tag("th", "Quirk"), tag("td", name, ": ", reason));
  }
  for (const auto& [name, reason] : device.also_hidden) {
    others += tag("tr", tag("th", "Also hidden"), tag("td", name, ", because ", reason));
  }
  for (const auto& [name, reason] : device.unmatched) {
    others += tag("tr", tag("th", "Not matched"), tag("td", name, ": ", reason));
  }
  const std::string lanes = range_text({device.min_subgroup_size, device.max_subgroup_size}) +
                            "; the driver's is " + std::to_string(device.driver_subgroup_size);
  const std::string role = device.profile.empty() ? "" : ", as " + device.profile;
  return tag(
      "details class=shader",
      tag("summary", device.name, ", Vulkan ", device.api_version, role, ", with ",
          count_of(device.subgroup_size, "lane")),
      tag("section", tag("table", fact("Subgroup size", lanes),
                         fact("Subgroup stages", join(device.subgroup_stages, ", ")),
                         fact("Workgroup memory", count_of(device.max_workgroup_memory, "byte")),
                         fact("Opt-in passes", join(device.passes, ", ")), others)));
}

std::set<std::string> dumps_named_in(const rewriter::Report& report) {
  std::set<std::string> folders;
  for (const rewriter::InstanceRecord& instance : report.instances) {
    folders.insert(instance.dump_dir);
  }
  folders.erase("");
  return folders;
}

// Each result once, in the order that the program created them, and how often it came.
std::vector<std::pair<ShaderRecord, size_t>> distinct_results(const rewriter::Report& report) {
  std::set<std::string> settled;
  for (const ShaderRecord& record : report.shaders) {
    if (record.outcome != ShaderFate::deferred) {
      settled.insert(record.hash);
    }
  }
  std::vector<std::pair<ShaderRecord, size_t>> results;
  std::map<std::string, size_t> places;
  for (const ShaderRecord& record : report.shaders) {
    if (record.outcome == ShaderFate::deferred && settled.contains(record.hash)) {
      continue;
    }
    ShaderRecord timeless = record;
    timeless.microseconds = 0;
    const auto [place, is_new] = places.try_emplace(to_json_line(timeless), results.size());
    if (is_new) {
      results.emplace_back(record, 0);
    }
    ++results[place->second].second;
  }
  return results;
}

// Several are given as "2 violations: [1] ... [2] ...".
std::vector<std::string> violations_in(std::string error) {
  std::vector<std::string> parts;
  for (size_t at = 0;
       (at = error.find(" [" + std::to_string(parts.size() + 1) + "] ")) != std::string::npos;) {
    parts.push_back(error.substr(0, at));
    error.erase(0, at + 1);
  }
  parts.push_back(error);
  return parts;
}

// What makes "nothing was found" say less than it seems to.
Html gaps_in(const rewriter::Report& report) {
  std::set<std::string> gaps;
  for (const ShaderRecord& shader : report.shaders) {
    for (const std::string& gap : shader.unchecked) {
      gaps.insert(rewriter::shader_title(shader.hash, shader.names) + ": " + as_typed(gap));
    }
  }
  for (const rewriter::DroppedRecord& dropped : report.dropped) {
    gaps.insert(as_typed(text_of(dropped, {})));
  }
  for (const std::string& fault : report.faults) {
    gaps.insert("Left out of the report: " + fault);
  }
  std::vector<Html> items;
  items.reserve(gaps.size());
  for (const std::string& gap : gaps) {
    items.push_back(tag("article class=doubtful", gap));
  }
  return first_few(items);
}

}  // namespace

ReportView::ReportView(const rewriter::Report& report, const std::string& dump_dir)
    : report_(report) {
  const std::set<std::string> dumps =
      dump_dir.empty() ? dumps_named_in(report) : std::set{dump_dir};
  for (const auto& [record, times] : distinct_results(report)) {
    shaders_.push_back({record, times, find_original(dumps, record.hash),
                        record.lowered_hash.empty()
                            ? std::nullopt
                            : find_lowered(dumps, record.hash, record.lowered_hash)});
  }
  std::set<std::string> faulty;
  for (const rewriter::FindingRecord& finding : report.findings) {
    faulty.insert(finding.shader);
  }
  std::ranges::stable_sort(shaders_, {}, [&](const Shown& shown) {
    return std::tuple(shown.record.outcome != ShaderFate::failed,
                      !faulty.contains(shown.record.hash),
                      shown.record.outcome != ShaderFate::rewritten);
  });
  for (size_t number = 0; number < shaders_.size(); ++number) {
    numbers_.try_emplace(shaders_[number].record.hash, number);
  }
}

Answer ReportView::answer() const {
  const ShaderCounts counts = count_shaders(report_);
  if (counts.total == 0) {
    return {Answer::Tone::doubtful, "No shader passed through the layer."};
  }
  std::vector<std::string> faults;
  if (counts.refused != 0) {
    faults.push_back(count_of(counts.refused, "shader") + " refused");
  }
  if (counts.findings != 0) {
    faults.push_back(count_of(counts.findings, "finding"));
  }
  const Html summary = tag("p", as_sentence(summary_of(report_)));
  if (!faults.empty()) {
    return {Answer::Tone::bad, as_sentence(join(faults, " and ")), summary};
  }
  if (!gaps_in(report_).empty()) {
    return {Answer::Tone::doubtful, "Nothing was refused or found, but not everything was checked.",
            summary};
  }
  return {Answer::Tone::good, "Nothing was refused or found.", summary};
}

Html ReportView::link_to(const std::string& hash) const {
  if (!numbers_.contains(hash)) {
    return tag("code", hash);
  }
  Html link = Html::link(numbers_.at(hash), tag("code", hash));
  return link += " (" + title_of(shaders_[numbers_.at(hash)].record) + ")";
}

ShaderSources ReportView::sources_of(const std::string& hash) const {
  const bool has_code = numbers_.contains(hash) && shaders_[numbers_.at(hash)].original;
  return ShaderSources(has_code ? std::span(*shaders_[numbers_.at(hash)].original)
                                : std::span<const uint32_t>());
}

Html ReportView::refusal(const Shown& shown) const {
  const ShaderSources sources = sources_of(shown.record.hash);
  Html inner = tag("h3", "Shader ", link_to(shown.record.hash));
  for (const std::string& violation : violations_in(shown.record.error)) {
    inner += tag("p", prose(violation));
    for (const Excerpt& excerpt : sources.excerpts_for(" " + violation)) {
      inner += source_excerpt(excerpt);
    }
  }
  return tag("article class=bad", inner);
}

Html ReportView::finding(const rewriter::FindingRecord& finding) const {
  const ShaderSources sources = sources_of(finding.shader);
  const auto excerpt = [&](const rewriter::SourcePosition& position) {
    return source_excerpt(sources.excerpt(position.file, position.line));
  };
  Html inner = tag("h3", text_of(finding.position), ": ", finding.check);
  inner += tag("p", as_sentence(finding.message));
  inner += excerpt(finding.position);
  if (!finding.related_role.empty() &&
      (finding.related.line != finding.position.line || finding.related.line == 0)) {
    inner += tag("p class=dim", text_of(finding.related), ": ", finding.related_role);
    inner += excerpt(finding.related);
  }
  inner +=
      tag("p", tag("b", "What to do: "), prose(finding.advice),
          finding.position.line == 0 ? " For a file and line, compile the shader with -g." : "");
  inner += tag("p class=dim", "Seen ", count_of(finding.count, "time"), " in shader ",
               link_to(finding.shader));
  return finding.suppressed ? tag("article class=doubtful", inner)
                            : tag("article class=bad", inner);
}

Html ReportView::problems() const {
  std::vector<Html> refusals;
  for (const Shown& shown : shaders_) {
    if (shown.record.outcome == ShaderFate::failed) {
      refusals.push_back(refusal(shown));
    }
  }
  std::vector<rewriter::FindingRecord> records = report_.findings;
  std::ranges::stable_sort(records, {}, [](const rewriter::FindingRecord& record) {
    return std::tie(record.position.file, record.position.line);
  });
  std::vector<Html> findings;
  Html suppressed;
  for (const rewriter::FindingRecord& record : records) {
    (record.suppressed ? suppressed : findings.emplace_back()) += finding(record);
  }
  Html html = titled("Refused", first_few(refusals));
  html += titled("Findings", first_few(findings));
  html += titled("Not checked", gaps_in(report_));
  return html += suppressed.empty()
                     ? Html()
                     : tag("details", tag("summary", "Suppressed findings"), suppressed);
}

Html ReportView::code_of(const Shown& shown) {
  if (shown.original && shown.lowered) {
    return tag(
        "details", tag("summary", "Before and after"),
        side_by_side(rewriter::listing_of(*shown.original), rewriter::listing_of(*shown.lowered)));
  }
  const auto alone = [](const char* name, const std::optional<Spirv>& code) {
    return code ? tag("details", tag("summary", name),
                      tag("div class=listing", tag("pre", rewriter::listing_of(*code))))
                : tag("p", name, " is not in the dump. --dump-dir saves it.");
  };
  Html html = alone("The original code", shown.original);
  return html += shown.record.lowered_hash.empty() ? Html() : alone("The new code", shown.lowered);
}

Html ReportView::entry_for(size_t number, const Shown& shown, const Html& code) {
  const ShaderRecord& shader = shown.record;
  const std::string passes = join(shader.passes, ", ");
  const Html outcome =
      shader.outcome == ShaderFate::failed
          ? tag("b class=bad", "refused")
          : tag("span class=dim", name_of(shader.outcome), passes.empty() ? "" : " by " + passes);
  Html inner =
      tag("table", fact("Error", as_typed(shader.error)), fact("Needs", join(shader.needs, ", ")),
          fact("Capabilities", join(shader.capabilities, ", ")),
          fact("Notes", join(shader.notes, "; ")), fact("Replaced by", shader.replaced_by),
          fact("Left out", shader.selected ? "" : "by --only-shaders or --skip-shaders"),
          fact("Subgroup size", lanes_of(shader)), fact("Bytes", bytes_of(shader)),
          fact("Time", std::to_string(shader.microseconds) + " µs"),
          fact("Created", shown.times == 1 ? "" : count_of(shown.times, "time")));
  return tag("details class=shader",
             tag("summary", tag("code", shader.hash), " ", title_of(shader), " — ", outcome),
             Html::section(number, inner += code));
}

Html ReportView::details() const {
  // A report that several runs share says the same things many times.
  std::set<std::string> said;
  Html devices;
  const auto add_once = [&](const Html& part) {
    devices += said.insert(part.markup()).second ? part : Html();
  };
  for (const rewriter::DeviceRecord& device : report_.plans) {
    add_once(device_entry(device));
  }
  for (const rewriter::InstanceRecord& instance : report_.instances) {
    add_once(
        tag("p class=dim", tag("code", instance.program), " under Downshift ", instance.downshift));
  }

  // A browser lays out only what is unfolded, but must parse it all.
  constexpr size_t most_bytes_of_code = size_t{8} << 20;
  Html shaders;
  for (size_t number = 0; number < shaders_.size(); ++number) {
    const bool has_room = shaders.markup().size() < most_bytes_of_code;
    shaders += entry_for(
        number, shaders_[number],
        has_room ? code_of(shaders_[number])
                 : tag("p", "Its code is left out, to keep the page quick. --dump-dir saves it."));
  }
  Html html = titled("Devices", devices);
  return html += titled("Shaders", shaders);
}

size_t ReportView::shaders_without_code() const {
  return static_cast<size_t>(std::ranges::count_if(shaders_, [](const Shown& shown) {
    return !shown.original || (!shown.lowered && !shown.record.lowered_hash.empty());
  }));
}

}  // namespace downshift::cli
