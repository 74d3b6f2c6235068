#pragma once

#include <string>

#include "cli/page/html.h"

namespace downshift::cli {

// Two disassemblies in columns, with the changes marked and long unchanged stretches folded.
Html side_by_side(const std::string& before, const std::string& after);

}  // namespace downshift::cli
