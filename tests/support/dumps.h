#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace downshift::test {

using Words = std::vector<uint32_t>;

// One shader as the layer's `dump_dir` records it.
struct Dump {
  std::string hash;
  Words original;
  std::vector<Words> lowered;  // One for each variant; none if the shader was left alone.
};

std::vector<Dump> read_dumps(const std::filesystem::path& dump_dir);

}  // namespace downshift::test
