#include "cli/check/inputs.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <spirv/unified1/spirv.hpp11>

#include "base/platform.h"
#include "base/text.h"
#include "plan/settings/settings.h"

namespace downshift::cli {
namespace {

// By its name, so that a damaged one is reported, or else by its first word.
bool is_module(const std::filesystem::path& file) {
  const std::string name = base::to_lower(file.filename().string());
  if (name.ends_with(".spv")) {
    return !name.ends_with(".lowered.spv");
  }
  uint32_t word = 0;
  std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&word), sizeof word);
  return word == spv::MagicNumber;
}

// A folder that cannot be listed is added as if it were a module, to be reported as unreadable.
void add_modules_beneath(const std::filesystem::path& folder, std::vector<std::string>& files) {
  std::error_code error;
  const std::filesystem::directory_iterator listing(folder, error);
  if (error) {
    files.push_back(folder);
  }
  for (const auto& entry : std::set(begin(listing), end(listing))) {
    if (entry.is_directory(error) && !entry.is_symlink(error)) {
      add_modules_beneath(entry.path(), files);
    } else if (entry.is_regular_file(error) && is_module(entry.path())) {
      files.push_back(entry.path());
    }
  }
}

}  // namespace

std::vector<std::string> find_modules(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!base::path_exists(path)) {
      throw plan::SettingError("'" + path + "' does not exist");
    }
    if (base::is_folder(path)) {
      add_modules_beneath(path, files);
    } else {
      files.push_back(path);
    }
  }
  std::set<std::string> seen;
  std::erase_if(files, [&](const std::string& file) {
    return !seen.insert(std::filesystem::absolute(file).lexically_normal()).second;
  });
  if (files.empty()) {
    throw plan::SettingError(
        "there is no SPIR-V module in " + base::join(paths, ", ") +
        ". Compile the shaders first, or save a program's with `downshift run --dump-dir`");
  }
  return files;
}

}  // namespace downshift::cli
