#include "cli/output_file.h"

#include <filesystem>

#include "base/platform.h"
#include "plan/settings/settings.h"

namespace downshift::cli {

void check_output_path(const std::string& path, const std::string& flag) {
  if (path.empty()) {
    return;
  }
  if (base::is_folder(path)) {
    throw plan::SettingError(flag + ": '" + path + "' is a folder; name a file");
  }
  if (!base::is_folder(std::filesystem::absolute(path).parent_path())) {
    throw plan::SettingError(flag + ": the folder of '" + path + "' does not exist");
  }
}

void write_output_file(const std::string& path, std::string_view text) {
  base::write_file_atomically(path, std::as_bytes(std::span(text)));
}

}  // namespace downshift::cli
