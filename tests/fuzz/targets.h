#pragma once

#include <string_view>

// Each takes any bytes. Refusing them is right; a crash, a hang or an exception is a finding.
namespace downshift::test::fuzz {

enum class Verdict { unchanged, lowered, refused };

// Lowers a module without validation, and throws if a valid one comes out invalid. The generator
// word of its header picks the settings and the device, so an input is also a plain SPIR-V file.
Verdict try_module(std::string_view bytes);

// Reads a settings file, and plans with what it says.
void try_settings(std::string_view bytes);

// The same for a Vulkan Profiles file.
void try_profile(std::string_view bytes);

}  // namespace downshift::test::fuzz
