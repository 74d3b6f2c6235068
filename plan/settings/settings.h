#pragma once

#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "passes/check.h"
#include "passes/feature.h"
#include "passes/opt_in.h"
#include "passes/quirk.h"
#include "plan/settings/spelling.h"
#include "plan/settings/suppressions.h"

namespace downshift::plan {

inline constexpr std::string_view layer_name = "VK_LAYER_DOWNSHIFT_lowering";

// Each level includes the ones before it.
enum class LogLevel { off, error, warning, info, debug };

std::string_view name_of(LogLevel level);

struct Profile;

// Hashes as shader_hash() spells them, and patterns for debug names.
using ShaderHashes = std::set<std::string>;

// How much of a profile's device is presented.
enum class Imitation { shaders, all };

inline constexpr uint32_t most_workgroup_memory = 131072;

struct Settings {
  FeatureSet force_lower;
  FeatureSet hide;
  std::set<std::string_view> hidden_names;  // The Vulkan features and extensions in `hide`.
  OptInSet passes;
  std::optional<uint32_t> subgroup_size;
  std::optional<uint32_t> workgroup_memory;  // In bytes.
  std::string profile;
  std::string profile_name;
  std::shared_ptr<const Profile> loaded_profile;  // What those two name, once they are resolved.
  Imitation imitate = Imitation::shaders;
  CheckSet checks;
  std::vector<Suppression> suppressions;
  std::optional<QuirkSet> quirks;  // Absent for those of the device that is imitated.
  std::vector<std::string> mediump_sites;
  ShaderHashes only_shaders;  // Empty for all.
  ShaderHashes skip_shaders;
  bool resize_selected_only = false;
  std::optional<uint32_t> skipped_subgroup_size;
  bool validate = false;
  LogLevel log_level = LogLevel::warning;
  std::string log_file;
  bool log_findings = true;
  std::string dump_dir;
  std::string replace_dir;
  std::string report_file;

  Spelling spelling = Spelling::setting;  // That of the strongest source that sets anything.

  bool imitates_whole_device() const { return loaded_profile && imitate == Imitation::all; }

  friend bool operator==(const Settings&, const Settings&) = default;
};

// A setting cannot be understood. The text is for the user.
class SettingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class SettingType { list, choice, boolean, file, folder, profile, text };

struct Choice {
  std::string_view name;
  std::string_view description;
};

struct SettingRow {
  std::string_view name;
  std::string_view label;
  std::string_view description;
  SettingType type;
  std::vector<Choice> choices;     // Of a choice, or of a list that is not free text.
  std::string_view default_value;  // As a user would write it.
  // Stores the value that `text` spells, or throws SettingError.
  void (*assign)(Settings& settings, const SettingRow& row, std::string_view text);
  bool is_input = false;  // A file that the layer reads.

  bool is_path(std::string_view value) const;
  std::vector<std::string_view> choice_names() const;
};

// Every source of settings, the manifest and the command's options are made from this table.
std::vector<SettingRow> settings_table();

}  // namespace downshift::plan
