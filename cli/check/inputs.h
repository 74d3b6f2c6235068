#pragma once

#include <string>
#include <vector>

namespace downshift::cli {

// The files that `paths` name, and the modules anywhere beneath those that are folders, each once.
// Of a dump, only the originals count. Throws plan::SettingError if a path does not exist or there
// is no module.
std::vector<std::string> find_modules(const std::vector<std::string>& paths);

}  // namespace downshift::cli
