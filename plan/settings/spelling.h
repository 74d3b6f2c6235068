#pragma once

#include <string>
#include <string_view>

// Messages name a setting between backquotes, and the user reads it as they would type it.
namespace downshift::plan {

enum class Spelling {
  setting,   // `force_lower = int8`
  variable,  // `VK_DOWNSHIFT_FORCE_LOWER=int8`
  option,    // `--force-lower int8`
};

// The command hands its options to the layer as variables, and sets this one to say so.
inline constexpr const char* command_variable = "DOWNSHIFT_COMMAND";

// Rewrites each `name` and `name = value` in `text` that is a setting.
std::string respell(std::string_view text, Spelling spelling);

}  // namespace downshift::plan
