#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/settings/sources.h"

// The environment, as the loader and the layer will read it.
namespace downshift::cli {

// A part of Downshift, by its path from the command's folder. Throws if it is missing.
std::string installed_file(const std::string& relative_path);

// The settings that the layer would have, with the command line's above them all.
plan::Resolved settings_of_layer(const plan::Source& options, const base::Environment& environment);

// For variables that hold a list of paths or layers.
std::vector<std::string_view> entries_of(const base::Environment& environment,
                                         const std::string& variable);

// The variables to set so that a program gets the layer, with these options.
base::Environment variables_for_layer(const plan::Source& options,
                                      const base::Environment& environment);

}  // namespace downshift::cli
