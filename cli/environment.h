#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/settings/sources.h"

// The environment, as the loader and the layer will read it.
namespace downshift::cli {

// The settings that the layer would have, with the command line's above them all.
plan::Resolved settings_of_layer(const plan::Source& options, const plan::Environment& environment);

// For variables that hold a list of paths or layers.
std::vector<std::string_view> entries_of(const plan::Environment& environment,
                                         const std::string& variable);
void set_entries(const std::string& variable, std::span<const std::string_view> entries);

}  // namespace downshift::cli
