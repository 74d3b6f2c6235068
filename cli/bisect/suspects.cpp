#include "cli/bisect/suspects.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/setting_options.h"

namespace downshift::cli {

Rewrites::Rewrites(const plan::Settings& settings, const rewriter::Report& report) {
  for (const char* setting : {"force_lower", "passes", "checks", "quirks"}) {
    by_setting_[setting] = chosen_items(settings, setting);
  }
  Suspects& quirks = by_setting_["quirks"];
  for (const rewriter::DeviceRecord& device : report.plans) {
    for (const auto& [name, reason] : device.quirks) {
      if (std::ranges::count(quirks, name) == 0) {
        quirks.push_back(name);
      }
    }
  }
  std::erase_if(by_setting_, [](const auto& entry) { return entry.second.empty(); });
}

Suspects Rewrites::names() const {
  Suspects names;
  for (const auto& [setting, items] : by_setting_) {
    names.insert(names.end(), items.begin(), items.end());
  }
  return names;
}

plan::Source Rewrites::keeping(plan::Source options, const Suspects& kept) const {
  for (auto [setting, items] : by_setting_) {
    std::erase_if(items, [&](const auto& item) { return std::ranges::count(kept, item) == 0; });
    // Without the word, an imitated device would bring its own quirks back.
    const char* nothing = setting == "quirks" ? "none" : empty_list;
    options = with(options, setting, items.empty() ? nothing : base::join(items, ","));
  }
  return options;
}

Suspects affected_shaders(const rewriter::Report& subject, const rewriter::Report& baseline) {
  std::set<std::string> affected;
  for (const rewriter::Report* report : {&subject, &baseline}) {
    for (const rewriter::ShaderRecord& shader : report->shaders) {
      if (shader.outcome != rewriter::ShaderFate::unchanged || shader.uses_subgroups) {
        affected.insert(shader.hash);
      }
    }
  }
  Suspects hashes;
  for (const rewriter::ShaderRecord& shader : subject.shaders) {
    if (shader.selected && affected.erase(shader.hash) != 0) {
      hashes.push_back(shader.hash);
    }
  }
  return hashes;
}

std::vector<passes::quirks::Site> chosen_sites(std::span<const uint32_t> words,
                                               const plan::Settings& settings) {
  std::vector<passes::quirks::Site> sites = passes::quirks::mediump_sites(words);
  const std::set chosen(settings.mediump_sites.begin(), settings.mediump_sites.end());
  std::erase_if(sites, [&](const passes::quirks::Site& site) {
    return !chosen.empty() && !chosen.contains(site.key) && !chosen.contains(site.name) &&
           !chosen.contains(std::to_string(site.line));
  });
  return sites;
}

plan::Source only_shaders(const plan::Source& options, const Suspects& shaders) {
  constexpr const char* no_shader = "0000000000000000";  // No shader has this hash.
  return with(options, "only_shaders", shaders.empty() ? no_shader : base::join(shaders, ","));
}

}  // namespace downshift::cli
