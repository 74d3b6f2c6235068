#include "plan/profile/values.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

#include "base/text.h"
#include "plan/device/stages.h"

namespace downshift::plan {
namespace {

using Kind = ShaderFact::Kind;

// Both by bit number.
constexpr auto stage_names = std::to_array<std::string_view>({"vertex",
                                                              "tessellation_control",
                                                              "tessellation_evaluation",
                                                              "geometry",
                                                              "fragment",
                                                              "compute",
                                                              "task",
                                                              "mesh",
                                                              "raygen",
                                                              "any_hit",
                                                              "closest_hit",
                                                              "miss",
                                                              "intersection",
                                                              "callable",
                                                              "subpass_shading",
                                                              "",
                                                              "",
                                                              "",
                                                              "",
                                                              "cluster_culling"});
constexpr auto operation_names = std::to_array<std::string_view>(
    {"basic", "vote", "arithmetic", "ballot", "shuffle", "shuffle_relative", "clustered", "quad",
     "partitioned", "rotate", "rotate_clustered"});

std::span<const std::string_view> names_for(Kind kind) {
  return kind == Kind::stages ? std::span<const std::string_view>(stage_names) : operation_names;
}

std::optional<uint32_t> number_in(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x");
  text.remove_prefix(is_hexadecimal ? 2 : 0);
  uint32_t number = 0;
  const char* end = std::to_address(text.end());
  const auto [rest, error] =
      std::from_chars(std::to_address(text.begin()), end, number, is_hexadecimal ? 16 : 10);
  const std::string_view fraction(rest, end);
  const bool is_whole =
      fraction.empty() ||
      (fraction.starts_with('.') && fraction.find_first_not_of('0', 1) == std::string_view::npos);
  return error == std::errc() && is_whole ? std::optional(number) : std::nullopt;
}

// Some tools put numbers in quotes. In there, 16.000 may mean sixteen thousand.
uint32_t read_number(const Json& json) {
  const std::optional<uint32_t> number = number_in(base::trim(json.text()));
  if (!number || (json.is(Json::Kind::string) && json.text().find('.') != std::string::npos)) {
    json.refuse_as_not("a whole number from 0 to 4294967295");
  }
  return *number;
}

uint32_t read_lanes(const Json& json) {
  const uint32_t lanes = read_number(json);
  // A device without subgroups reports zero.
  if (lanes != 0 && (!std::has_single_bit(lanes) || lanes > 128)) {
    json.refuse_as_not("a power of two from 1 to 128");
  }
  return lanes;
}

uint32_t read_boolean(const Json& json) {
  const std::string word = base::to_lower(base::trim(json.text()));
  if (word != "true" && word != "1" && word != "false" && word != "0") {
    json.refuse_as_not("true or false");
  }
  return word == "true" || word == "1" ? VK_TRUE : VK_FALSE;
}

// "VK_SHADER_STAGE_TASK_BIT_EXT" gives "task". Older vulkaninfo leaves out the "VK_".
std::string stem_of(const Json& flag, Kind kind) {
  const std::string_view prefix = kind == Kind::stages ? "shader_stage_" : "subgroup_feature_";
  const std::string name = base::to_lower(base::trim(flag.string()));
  const size_t start = (name.starts_with("vk_") ? 3 : 0) + prefix.size();
  if (name.size() <= start || name.compare(start - prefix.size(), prefix.size(), prefix) != 0) {
    flag.refuse_as_not("a name that starts with VK_" + base::to_upper(prefix));
  }
  return name.substr(start, name.rfind("_bit") - start);
}

uint32_t read_flags(const Json& json, Kind kind, std::set<std::string>& warnings) {
  if (json.is(Json::Kind::number)) {
    return read_number(json);
  }
  const std::span<const std::string_view> names = names_for(kind);
  uint32_t flags = 0;
  std::set<uint32_t> groups;
  for (const Json& flag : json.items()) {
    const std::string stem = stem_of(flag, kind);
    const auto known = std::ranges::find(names, stem);
    if (!stem.empty() && known != names.end()) {
      flags |= 1u << (known - names.begin());
    } else if (kind == Kind::stages && (stem == "all" || stem == "all_graphics")) {
      groups.insert(stem == "all" ? standard_stages : uint32_t{VK_SHADER_STAGE_ALL_GRAPHICS});
    } else {
      warnings.insert(flag.place() + ": unknown flag " + flag.text() + " is ignored");
    }
  }
  // Dumps name a group as soon as they have one stage of it, so it counts only by itself.
  for (const uint32_t group : groups) {
    flags |= (flags & group) == 0 ? group : 0;
  }
  return flags;
}

}  // namespace

uint32_t read_value(const Json& json, Kind kind, std::set<std::string>& warnings) {
  switch (kind) {
    case Kind::boolean:
      return read_boolean(json);
    case Kind::limit:
      return read_number(json);
    case Kind::lanes:
      return read_lanes(json);
    default:
      return read_flags(json, kind, warnings);
  }
}

uint32_t read_api_version(const Json& json) {
  const std::vector<std::string_view> parts = base::split(base::trim(json.text()), ".");
  const std::optional<uint32_t> minor = parts.size() >= 2 ? number_in(parts[1]) : std::nullopt;
  if (!minor || *minor > 1023 || parts[0] != "1") {
    json.refuse_as_not("a Vulkan version such as \"1.3.204\"");
  }
  return VK_MAKE_API_VERSION(0, 1, *minor, 0);
}

std::string names_of_flags(uint32_t flags, Kind kind) {
  const std::span<const std::string_view> names = names_for(kind);
  std::vector<std::string_view> chosen;
  for (size_t bit = 0; bit < names.size(); ++bit) {
    if ((flags >> bit & 1) != 0 && !names[bit].empty()) {
      chosen.push_back(names[bit]);
    }
  }
  return chosen.empty() ? "none" : base::join(chosen, ", ");
}

}  // namespace downshift::plan
