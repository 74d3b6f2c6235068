#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <vector>

namespace downshift::ir {

enum class Version : uint32_t {
  v1_0 = 0x10000,
  v1_3 = 0x10300,
  v1_4 = 0x10400,
  v1_5 = 0x10500,
  v1_6 = 0x10600,
};

// The start of a module. It is cheap to read, and enough to tell that most modules need nothing.
struct Header {
  Version version = Version::v1_3;
  uint32_t generator = 0;
  uint32_t id_bound = 1;
  std::vector<spv::Capability> capabilities;
  std::vector<std::string> extensions;

  bool declares(spv::Capability capability) const;
  bool declares(std::string_view extension) const;
  void declare(spv::Capability capability);
  void declare(std::string_view extension);
  void withdraw(spv::Capability capability);
  void withdraw(std::string_view extension);
};

// Throws ir::Error if `words` does not start as SPIR-V does.
Header read_header(std::span<const uint32_t> words);

}  // namespace downshift::ir
