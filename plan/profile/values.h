#pragma once

#include <optional>
#include <set>
#include <string>

#include "plan/device/fact.h"
#include "plan/profile/json.h"

// Reads values in the ways that profiles and reports spell them. All throw SettingError.
namespace downshift::plan {

using Warnings = std::set<std::string>;

// A flag newer than the registry is left out, with a warning.
uint64_t read_value(const Json& json, const Fact& fact, Warnings& warnings);
uint64_t read_flags(const Json& json, EnumId enumeration, Warnings& warnings);
uint64_t read_number(const Json& json, uint64_t most = UINT32_MAX);

// Of "major", "minor", "subminor" or "patch".
std::optional<size_t> index_in_conformance_version(std::string_view part);

// "1.3.204", packed as Vulkan does.
uint32_t read_api_version(const Json& json);

// In any letter case, and with or without "VK_" and a vendor's suffix after "_BIT".
std::optional<uint64_t> find_enumerant(EnumId enumeration, std::string_view name);

}  // namespace downshift::plan
