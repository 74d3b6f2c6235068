#pragma once

#include <set>
#include <string>

#include "plan/profile/json.h"
#include "plan/profile/shader_facts.h"

// Between the value of a fact and the ways that profiles spell it.
namespace downshift::plan {

// Throws SettingError. A flag newer than this program is left out, with a warning.
uint32_t read_value(const Json& json, ShaderFact::Kind kind, std::set<std::string>& warnings);

// "1.3.204", packed as Vulkan does.
uint32_t read_api_version(const Json& json);

// Stages or operations, as "vertex, compute".
std::string names_of_flags(uint32_t flags, ShaderFact::Kind kind);

}  // namespace downshift::plan
