#include "tests/support/files.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <system_error>

namespace downshift::test {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "downshift-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + name);
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_text(const fs::path& file) {
  std::string text(fs::file_size(file), '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), std::ssize(text))) {
    throw std::runtime_error("cannot read " + file.string());
  }
  return text;
}

std::vector<uint32_t> read_words(const fs::path& file) {
  const std::string bytes = read_text(file);
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  return words;
}

void write_text(const fs::path& file, std::string_view text) {
  if (!(std::ofstream(file, std::ios::binary) << text)) {
    throw std::runtime_error("cannot write " + file.string());
  }
}

void write_words(const fs::path& file, std::span<const uint32_t> words) {
  write_text(file, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

}  // namespace downshift::test
