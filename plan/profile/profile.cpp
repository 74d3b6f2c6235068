#include "plan/profile/profile.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/text.h"
#include "plan/profile/claims.h"
#include "plan/profile/documents.h"
#include "plan/profile/gpuinfo_report.h"
#include "plan/profile/shader_facts.h"
#include "plan/profile/values.h"
#include "plan/profile/weakest_device.h"

namespace downshift::plan {
namespace {

const Json& required(const Json& object, std::string_view key) {
  const Json* member = object.find(key);
  if (!member) {
    object.refuse((object.key().empty() ? "the file" : object.key()) + " has no \"" +
                  std::string(key) + '"');
  }
  return *member;
}

std::string text_or(const Json& object, std::string_view key, const std::string& fallback) {
  const Json* member = object.find(key);
  return member && !member->text().empty() ? member->text() : fallback;
}

class BlockReader {
 public:
  const std::set<FactId> facts_of_shaders = shader_facts();
  ProfileWarnings warnings;

  // An entry names one block, or is a list of blocks of which a device needs only one.
  void add_entry(const Json& entry, const Json& file, DeviceDescription& claims) {
    std::optional<DeviceDescription> common;
    for (const Json& reference :
         entry.is(Json::Kind::array) ? entry.items() : std::span(&entry, 1)) {
      if (common) {
        keep_common_claims(*common, read(reference, file));
      } else {
        common = read(reference, file);
      }
    }
    if (common) {
      add_claims(claims, *common);
    }
  }

 private:
  DeviceDescription read(const Json& reference, const Json& file) {
    const Json* block = required(file, "capabilities").find(reference.string());
    if (!block) {
      reference.refuse("the file's capabilities have no block \"" + reference.text() + '"');
    }
    if (++blocks_read_ > max_blocks) {
      reference.refuse("a profile may name at most " + std::to_string(max_blocks) + " blocks");
    }
    return read_block(*block, facts_of_shaders, warnings);
  }

  static constexpr size_t max_blocks = 256;
  size_t blocks_read_ = 0;
};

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

// A requirement has no reason to name a vendor, or to say that a shader feature is absent.
bool is_dump(const DeviceDescription& claims, const std::set<FactId>& facts_of_shaders) {
  return claims.states(facts::vendor_id) || std::ranges::any_of(facts_of_shaders, [&](Fact fact) {
           return fact.info().type == ValueType::boolean && claims.states(fact) &&
                  !claims.has({fact});
         });
}

Profile finish(DeviceDescription claims, std::string description, const BlockReader& reader) {
  const bool dump = is_dump(claims, reader.facts_of_shaders);
  const auto& [of_shader_facts, of_the_rest] = reader.warnings;
  return {.device = weakest_device(std::move(claims), dump ? Origin::dump : Origin::requirement),
          .is_dump = dump,
          .description = std::move(description),
          .warnings = {of_shader_facts.begin(), of_shader_facts.end()},
          .warnings_on_the_rest = {of_the_rest.begin(), of_the_rest.end()}};
}

Profile load_report(const Json& file, BlockReader& reader) {
  const DeviceDescription read =
      read_gpuinfo_report(file, reader.facts_of_shaders, reader.warnings);
  const Json& properties = required(file, "properties");
  const uint32_t version = read.get(facts::api_version);
  if (version < VK_API_VERSION_1_0 || VK_API_VERSION_MAJOR(version) != 1) {
    required(properties, "apiVersion").refuse_as_not("a packed Vulkan version");
  }
  DeviceDescription claims(text_or(properties, "deviceName", "a device without a name"), version);
  add_claims(claims, read);
  return finish(std::move(claims),
                "Driver " + text_or(properties, "driverVersionText", "unknown") +
                    ". From a report in the format of vulkan.gpuinfo.org",
                reader);
}

}  // namespace

Profile load_profile(const std::string& source, const std::string& name) {
  Documents documents(source);
  BlockReader reader;
  if (is_gpuinfo_report(documents.root())) {
    return load_report(documents.root(), reader);
  }

  const Definition chosen = documents.chosen(std::string(base::trim(name)));
  DeviceDescription claims(text_or(*chosen.profile, "label", chosen.profile->key()), 0);
  uint32_t api_version = 0;
  for (const auto& [profile, file] : with_included(chosen, documents)) {
    api_version = std::max(api_version, read_api_version(required(*profile, "api-version")));
    for (const Json& entry : required(*profile, "capabilities").items()) {
      reader.add_entry(entry, *file, claims);
    }
  }
  claims.set_api_version(api_version);
  return finish(std::move(claims), text_or(*chosen.profile, "description", ""), reader);
}

std::vector<std::string> abridged_warnings(const Profile& profile) {
  constexpr size_t most = 5;
  std::vector<std::string> all = profile.warnings;
  std::ranges::copy(profile.warnings_on_the_rest, std::back_inserter(all));
  if (const size_t count = all.size(); count > most) {
    all.resize(most - 1);
    all.push_back("the profile has " + std::to_string(count - all.size()) +
                  " more such faults; `downshift presets --export FILE` lists them");
  }
  return all;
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
