#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace downshift::test {

// A new, empty folder that goes away with the object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// All four throw if the file cannot be opened.
std::string read_text(const std::filesystem::path& file);
std::vector<uint32_t> read_words(const std::filesystem::path& file);
void write_text(const std::filesystem::path& file, std::string_view text);
void write_words(const std::filesystem::path& file, std::span<const uint32_t> words);

}  // namespace downshift::test
