#include "plan/profile/values.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "plan/device/fact_value.h"
#include "plan/device/stages.h"
#include "plan/profile/shader_facts.h"

namespace downshift::plan {
namespace {

template <typename Number, typename... Base>
std::optional<Number> parse_all(std::string_view text, Base... base) {
  Number number = 0;
  const char* end = std::to_address(text.end());
  const auto [rest, error] = std::from_chars(std::to_address(text.begin()), end, number, base...);
  return error == std::errc() && rest == end ? std::optional(number) : std::nullopt;
}

std::optional<uint64_t> whole_number_in(const Json& json) {
  const std::string_view text = base::trim(json.text());
  if (text.starts_with("0x")) {
    return parse_all<uint64_t>(text.substr(2), 16);
  }
  // Some tools put numbers in quotes. In there, 16.000 may mean sixteen thousand.
  if (const auto exact = parse_all<uint64_t>(text); exact || json.is(Json::Kind::string)) {
    return exact;
  }
  // Others pass them through a double, which rounds the largest up.
  const double number = parse_all<double>(text).value_or(-1);
  if (number < 0 || number > 0x1p64 || number != std::floor(number)) {
    return std::nullopt;
  }
  return number == 0x1p64 ? UINT64_MAX : static_cast<uint64_t>(number);
}

uint64_t read_signed(const Json& json, const Fact& fact) {
  const double most = fact.info().type == ValueType::real ? 0x1p127 : INT32_MAX;
  const std::optional<double> number = parse_all<double>(base::trim(json.text()));
  if (!number || std::isnan(*number) || std::abs(*number) > most) {
    json.refuse_as_not("a number");
  }
  return bits_of_number(fact, *number);
}

uint64_t read_lanes(const Json& json) {
  const uint64_t lanes = read_number(json);
  // A device without subgroups reports zero.
  if (lanes != 0 && (!std::has_single_bit(lanes) || lanes > 128)) {
    json.refuse_as_not("a power of two from 1 to 128");
  }
  return lanes;
}

uint64_t read_boolean(const Json& json) {
  const std::string word = base::to_lower(base::trim(json.text()));
  if (word != "true" && word != "1" && word != "false" && word != "0") {
    json.refuse_as_not("true or false");
  }
  return word == "true" || word == "1" ? VK_TRUE : VK_FALSE;
}

uint64_t read_part_of_version(const Json& json, std::string_view part) {
  const std::vector<std::string_view> numbers = base::split(json.text(), ".");
  const auto number = parse_all<uint8_t>(
      numbers.size() == 4 ? numbers[index_in_conformance_version(part).value()] : json.text());
  if (!number) {
    json.refuse_as_not("a version such as \"1.3.8.0\"");
  }
  return *number;
}

// Older vulkaninfo leaves out the "VK_".
std::string full_name(std::string_view name) {
  const std::string upper = base::to_upper(base::trim(name));
  return upper.starts_with("VK_") ? upper : "VK_" + upper;
}

uint64_t read_enumerant(const Json& json, EnumId enumeration) {
  // A sample count is an enumerant that some tools write as a list of one.
  const Json& one = json.is(Json::Kind::array) && json.items().size() == 1 ? json.items()[0] : json;
  // Some tools leave out the prefix, and some add "_KHR" to names that never had it.
  const std::string& text = one.text();
  for (const std::string& name : {text, std::string(info_of(enumeration).prefix) + text,
                                  text.substr(0, text.rfind("_KHR"))}) {
    if (const std::optional<uint64_t> named = find_enumerant(enumeration, name)) {
      return *named;
    }
  }
  if (!whole_number_in(one)) {
    one.refuse_as_not("a known name that starts with " + std::string(info_of(enumeration).prefix));
  }
  return read_number(one);
}

}  // namespace

std::optional<uint64_t> find_enumerant(EnumId enumeration, std::string_view name) {
  const std::span<const Enumerant> all = info_of(enumeration).enumerants();
  const auto first_from = [&](std::string_view text) {
    const auto found = std::ranges::lower_bound(all, text, {}, &Enumerant::name);
    return found == all.end() ? Enumerant{} : *found;
  };
  if (const Enumerant found = first_from(name); !name.empty() && found.name == name) {
    return found.value;
  }
  const std::string full = full_name(name);
  if (const Enumerant found = first_from(full); found.name == full) {
    return found.value;
  }
  const std::string stem = full.substr(0, full.rfind("_BIT")) + "_BIT";
  const Enumerant found = first_from(stem);
  return found.name.starts_with(stem) ? std::optional(found.value) : std::nullopt;
}

uint64_t read_number(const Json& json, uint64_t most) {
  const std::optional<uint64_t> number = whole_number_in(json);
  if (!number || *number > most) {
    json.refuse_as_not("a whole number from 0 to " + std::to_string(most));
  }
  return *number;
}

uint64_t read_flags(const Json& json, EnumId enumeration, Warnings& warnings) {
  if (whole_number_in(json)) {
    return read_number(json, UINT64_MAX);
  }
  const std::string_view prefix = info_of(enumeration).prefix;
  uint64_t flags = 0;
  std::set<uint64_t> groups;
  for (const Json& flag : json.items()) {
    const std::optional<uint64_t> value = find_enumerant(enumeration, flag.string());
    if (value && std::popcount(*value) > 1) {
      groups.insert(*value == VK_SHADER_STAGE_ALL ? standard_stages : *value);
    } else if (value) {
      flags |= *value;
    } else if (full_name(flag.text()).starts_with(prefix)) {
      warnings.insert(flag.place() + ": unknown flag " + flag.text() + " is ignored");
    } else {
      flag.refuse_as_not("a name that starts with " + std::string(prefix));
    }
  }
  // Dumps name a group of stages as soon as they have one of them, so it counts only by itself.
  for (const uint64_t group : groups) {
    flags |= (flags & group) == 0 ? group : 0;
  }
  return flags;
}

uint64_t read_value(const Json& json, const Fact& fact, Warnings& warnings) {
  const uint64_t most = UINT64_MAX >> (64 - 8 * fact.aliases().front().size);
  switch (fact.info().type) {
    case ValueType::boolean:
      return read_boolean(json);
    case ValueType::natural:
      if (json.is(Json::Kind::string) && name_of(fact).starts_with("conformanceVersion.")) {
        return read_part_of_version(json, name_of(fact).substr(name_of(fact).find('.') + 1));
      }
      if (most == UINT64_MAX && json.text() == "-1") {  // From a tool without unsigned numbers.
        return most;
      }
      return is_subgroup_size(fact) ? read_lanes(json) : read_number(json, most);
    case ValueType::enumerant:
      return read_enumerant(json, fact.info().enumeration);
    case ValueType::flags:
      return read_flags(json, fact.info().enumeration, warnings) & most;
    default:
      return read_signed(json, fact);
  }
}

std::optional<size_t> index_in_conformance_version(std::string_view part) {
  constexpr auto parts = std::to_array<std::string_view>({"major", "minor", "subminor", "patch"});
  const auto* found = std::ranges::find(parts, part);
  return found == parts.end() ? std::nullopt : std::optional<size_t>(found - parts.begin());
}

uint32_t read_api_version(const Json& json) {
  const std::vector<std::string_view> parts = base::split(base::trim(json.text()), ".");
  const auto part = [&](size_t index) {
    return index < parts.size() ? parse_all<uint32_t>(parts[index]) : std::nullopt;
  };
  if (part(0) != 1 || part(1).value_or(UINT32_MAX) > 1023) {
    json.refuse_as_not("a Vulkan version such as \"1.3.204\"");
  }
  return VK_MAKE_API_VERSION(0, 1, *part(1), std::min(part(2).value_or(0), 4095u));
}

}  // namespace downshift::plan
