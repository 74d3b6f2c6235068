#include "plan/profile/documents.h"

#include <algorithm>
#include <system_error>

#include "base/platform.h"
#include "base/text.h"
#include "plan/profile/presets.h"
#include "plan/profile/profile.h"
#include "plan/settings/settings.h"

namespace downshift::plan {
namespace {

constexpr std::string_view how_to_dump =
    "`vulkaninfo --json` writes one, named VP_VULKANINFO_*.json, to the working folder";

std::string text_of(const std::string& source) {
  if (const Preset* preset = find_preset(source)) {
    return std::string(preset->json);
  }
  if (!base::path_exists(source)) {
    std::vector<std::string_view> names;
    std::ranges::transform(presets(), std::back_inserter(names), &Preset::name);
    throw SettingError("'" + source + "' is neither a file nor a preset; the nearest is " +
                       std::string(base::nearest(base::to_lower(source), names)) +
                       ". The presets are " + base::join(names, ", "));
  }
  try {
    std::string text = base::read_file(source, max_profile_bytes + 1);
    if (text.size() > max_profile_bytes) {
      throw SettingError(source + ": a profile may have at most " +
                         std::to_string(max_profile_bytes >> 20) + " MiB");
    }
    if (base::trim(text).empty() || base::trim(text).starts_with("=====")) {
      throw SettingError(source + ": this is " +
                         (base::trim(text).empty() ? "empty" : "vulkaninfo's text report") +
                         ", and not a Vulkan Profiles file; " + std::string(how_to_dump));
    }
    return text;
  } catch (const std::system_error& error) {
    throw SettingError(error.what());
  }
}

std::optional<Definition> find_in(const Json& file, const std::string& name) {
  const Json* profiles = file.is(Json::Kind::object) ? file.find("profiles") : nullptr;
  if (!profiles || !profiles->is(Json::Kind::object)) {
    return std::nullopt;
  }
  if (const Json* profile = profiles->find(name)) {
    return Definition{profile, &file};
  }
  return std::nullopt;
}

}  // namespace

Documents::Documents(std::string source) : source_(std::move(source)) {
  parse(source_, text_of(source_));
}

const Json& Documents::parse(const std::string& source, const std::string& text) {
  auto& [kept_source, file] = *parsed_.try_emplace(source).first;
  file = Json::parse(text, kept_source);
  return file;
}

Definition Documents::chosen(const std::string& name) const {
  const Json& file = root();
  const Json* profiles = file.find("profiles");
  if (profiles == nullptr || profiles->members().empty()) {
    file.refuse("there are no \"profiles\", so this is not a Vulkan Profiles file; a recent " +
                std::string(how_to_dump));
  }
  const std::span<const Json> all = profiles->members();
  const bool has_one = all.front().key() == all.back().key();
  if (const auto found = find_in(file, name.empty() && has_one ? all.front().key() : name)) {
    return *found;
  }

  constexpr size_t most_listed = 20;
  std::vector<std::string_view> names;
  std::ranges::transform(all.first(std::min(all.size(), most_listed)), std::back_inserter(names),
                         &Json::key);
  profiles->refuse((name.empty() ? "there are several profiles" : "there is no '" + name + "'") +
                   "; set profile_name to one of " + base::join(names, ", ") +
                   (all.size() > most_listed ? ", ..." : ""));
}

// Most files in a folder have nothing to do with us, so only one that has the name is parsed.
std::optional<Definition> Documents::find_in_neighbour(const std::string& path,
                                                       const std::string& name) {
  if (const auto known = parsed_.find(path); known != parsed_.end()) {
    return find_in(known->second, name);
  }
  try {
    if (base::read_file(path, max_profile_bytes).find('"' + name + '"') == std::string::npos) {
      return std::nullopt;
    }
  } catch (const std::system_error&) {
    return std::nullopt;
  }
  return find_in(parse(path, text_of(path)), name);
}

Definition Documents::included(const Json& reference, const Definition& includer) {
  const std::string& name = reference.string();
  std::optional<Definition> found = find_in(*includer.file, name);
  if (found) {
    return *found;
  }
  for (const std::string& path : base::files_beside(source_)) {
    const std::optional<Definition> other =
        base::to_lower(path).ends_with(".json") ? find_in_neighbour(path, name) : std::nullopt;
    if (found && other) {
      reference.refuse("the included profile " + name + " is defined both at " +
                       found->profile->place() + " and at " + other->profile->place() +
                       "; move one of the files away");
    }
    found = found ? found : other;
  }
  if (!found) {
    reference.refuse("the included profile " + name +
                     " is not in this file or in a .json file beside it");
  }
  return *found;
}

}  // namespace downshift::plan
