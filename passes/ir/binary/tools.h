#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What Downshift takes from SPIRV-Tools besides the parser. All of it goes through the C API,
// because the host process may have loaded another version of the library first.
namespace downshift::ir {

// The first thing that makes `words` invalid for Vulkan, or nothing. Rules that depend on enabled
// device features, such as block layouts, are applied in their most permissive form.
std::optional<std::string> find_invalidity(std::span<const uint32_t> words);

// The validator walks a struct again for each use of it, so a few dozen structs that each hold the
// one before twice would take it hours.
bool can_validate_promptly(std::span<const uint32_t> words);

// Both throw ir::Error on malformed input.
std::string disassemble(std::span<const uint32_t> words);
std::vector<uint32_t> assemble(std::string_view text, uint32_t spirv_version);

}  // namespace downshift::ir
