#include "tests/support/dumps.h"

#include <map>

#include "tests/support/files.h"

namespace downshift::test {

std::vector<Dump> read_dumps(const std::filesystem::path& dump_dir) {
  std::map<std::string, Dump> by_hash;
  for (const auto& entry : std::filesystem::directory_iterator(dump_dir)) {
    const std::string name = entry.path().filename();
    const std::string hash = name.substr(0, name.find('.'));
    if (name.ends_with(".original.spv")) {
      by_hash[hash].original = read_words(entry);
    } else if (name.ends_with(".lowered.spv")) {
      by_hash[hash].lowered.push_back(read_words(entry));
    }
  }

  std::vector<Dump> dumps;
  for (auto& [hash, dump] : by_hash) {
    dump.hash = hash;
    dumps.push_back(std::move(dump));
  }
  return dumps;
}

}  // namespace downshift::test
