#pragma once

#include <string>
#include <string_view>

// The files that options such as --html name. An empty path means that the option was not given.
namespace downshift::cli {

// Throws plan::SettingError now, so that a slip in the path does not cost a long run.
void check_output_path(const std::string& path, const std::string& flag);

void write_output_file(const std::string& path, std::string_view text);

}  // namespace downshift::cli
