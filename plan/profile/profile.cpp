#include "plan/profile/profile.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/text.h"
#include "plan/profile/claims.h"
#include "plan/profile/documents.h"
#include "plan/profile/values.h"
#include "plan/profile/weakest_device.h"

namespace downshift::plan {
namespace {

const Json& required(const Json& object, const std::string& key) {
  const Json* member = object.find(key);
  if (!member) {
    object.refuse((object.key().empty() ? "the file" : object.key()) + " has no \"" + key + '"');
  }
  return *member;
}

std::string text_or(const Json& object, std::string_view key, const std::string& fallback) {
  const Json* member = object.find(key);
  return member && !member->text().empty() ? member->text() : fallback;
}

const Claims& read_block(const Json& reference, const Json& file, BlockReader& reader) {
  const Json* block = required(file, "capabilities").find(reference.string());
  if (!block) {
    reference.refuse("the file's capabilities have no block \"" + reference.text() + '"');
  }
  return reader.read(*block);
}

// An entry names one block, or is a list of blocks of which a device needs only one.
Claims read_entry(const Json& entry, const Json& file, BlockReader& reader) {
  if (!entry.is(Json::Kind::array)) {
    return read_block(entry, file, reader);
  }
  std::optional<Claims> common;
  for (const Json& alternative : entry.items()) {
    const Claims& claims = read_block(alternative, file, reader);
    common = common.value_or(claims);
    common->keep_common(claims);
  }
  return common.value_or(Claims{});
}

// The profile and all that it includes, directly or not, each once.
std::vector<Definition> with_included(const Definition& chosen, Documents& documents) {
  std::vector<Definition> all = {chosen};
  std::set<std::string> names = {chosen.profile->key()};
  for (size_t next = 0; next < all.size(); ++next) {
    const Definition includer = all[next];
    const Json* references = includer.profile->find("profiles");
    for (const Json& reference : references ? references->items() : std::span<const Json>()) {
      if (names.insert(reference.string()).second) {
        all.push_back(documents.included(reference, includer));
      }
    }
  }
  return all;
}

// A requirement has no reason to say that a feature is absent.
bool denies_a_feature(const Claims& claims) {
  return std::ranges::any_of(claims.facts, [](const auto& entry) {
    return entry.second.about.kind == ShaderFact::Kind::boolean && entry.second.value == VK_FALSE;
  });
}

}  // namespace

Profile load_profile(const std::string& source, const std::string& name) {
  Documents documents(source);
  const Definition chosen = documents.chosen(std::string(base::trim(name)));

  BlockReader reader;
  Claims claims;
  uint32_t api_version = 0;
  for (const auto& [profile, file] : with_included(chosen, documents)) {
    api_version = std::max(api_version, read_api_version(required(*profile, "api-version")));
    for (const Json& entry : required(*profile, "capabilities").items()) {
      claims.add(read_entry(entry, *file, reader));
    }
  }

  const Json& profile = *chosen.profile;
  return {.device = weakest_device(claims, text_or(profile, "label", profile.key()), api_version),
          .is_dump = denies_a_feature(claims),
          .description = text_or(profile, "description", ""),
          .warnings = {reader.warnings().begin(), reader.warnings().end()}};
}

DeviceDescription device_to_lower_for(const Profile& profile) {
  DeviceDescription device = profile.device;
  const uint32_t size = device.get(facts::subgroup_size);
  if (!profile.is_dump || size == 0) {
    const bool has_quads = device.has({facts::subgroup_operations, VK_SUBGROUP_FEATURE_QUAD_BIT});
    const uint32_t fewest = has_quads ? 4 : 1;
    device.set(facts::subgroup_size, std::max(size, fewest));
    device.set(facts::min_subgroup_size, fewest);
    device.set(facts::max_subgroup_size, 128);
  }
  return device;
}

}  // namespace downshift::plan
