#pragma once

#include <array>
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

// What the declarations say about how the module will be launched.
struct Outline {
  uint32_t entry_points = 0;
  bool has_compute_entry_point = false;
  bool has_workgroup_memory = false;
  // Atomic loads, stores and exchanges of floats take a feature, but no capability.
  bool may_move_floats_atomically = false;
  bool has_specialization = false;
  bool has_specialized_workgroup = false;
  std::array<uint32_t, 3> workgroup = {1, 1, 1};  // Holds any that is not specialized.
};

// The start of a module. It is cheap to read, and enough to tell that most modules need nothing.
struct Header {
  Version version = Version::v1_3;
  uint32_t generator = 0;
  uint32_t id_bound = 1;
  std::vector<spv::Capability> capabilities;
  std::vector<std::string> extensions;
  Outline outline;  // Of the module as it was read.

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
