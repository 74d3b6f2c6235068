#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "plan/device/device_description.h"
#include "plan/profile/json.h"
#include "plan/profile/values.h"
#include "plan/settings/settings.h"

// Claims are a description that states only what a file does.
namespace downshift::plan {

// The claims of a device that meets both.
void add_claims(DeviceDescription& claims, const DeviceDescription& more);
// Intersects two alternative sets of claims.
void keep_common_claims(DeviceDescription& claims, const DeviceDescription& alternative);

// A mistake in a shader fact refuses the file. Any other costs only its own fact, with a warning
// that matters only to those who use the whole device.
struct ProfileWarnings {
  Warnings of_shader_facts;
  Warnings of_the_rest;
};

// Gathers the claims of one block of a profile, or of one report. Throws SettingError.
class ClaimReader {
 public:
  ClaimReader(const std::set<FactId>& shader_facts, ProfileWarnings& warnings, bool is_dump);

  // `name` may be an alias, or one of Vulkan 1.0's structs. An unknown struct is skipped.
  void read_struct(std::string_view name, const Json& json);
  // `path` leads from `json` to the number, as in "limits.maxViewportDimensions[0]".
  void read_fact(const Fact& fact, const Json& json, std::string_view path);
  // The members that are not facts: the three names and the two lists of layouts.
  void read_text_or_list(std::string_view key, const Json& value);
  void read_extension(const std::string& name, const Json* version);
  // An object with the members of VkFormatProperties.
  void read_format(VkFormat format, const Json& features, EnumId flags);

  // Runs `read`, and makes a warning of the mistake that it finds.
  void tolerate(const auto& read) {
    try {
      read();
    } catch (const SettingError& error) {
      warnings_.of_the_rest.insert(std::string(error.what()) + "; it is ignored");
    }
  }

  DeviceDescription finish();

 private:
  void claim(const Fact& fact, const Json& json, Warnings& warnings);

  const std::set<FactId>& shader_facts_;
  ProfileWarnings& warnings_;
  bool is_dump_;
  DeviceDescription claims_;
  Formats formats_;
  std::map<FactId, const Json*> origins_;
};

// Reads one of the blocks under a Vulkan Profiles file's "capabilities".
DeviceDescription read_block(const Json& block, const std::set<FactId>& shader_facts,
                             ProfileWarnings& warnings);

}  // namespace downshift::plan
