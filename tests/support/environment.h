#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "tests/support/files.h"

namespace downshift::test {

inline constexpr const char* downshift_layer = "VK_LAYER_DOWNSHIFT_lowering";
inline constexpr const char* validation_layer = "VK_LAYER_KHRONOS_validation";

// For stepping around a driver's own faults, and for sharing out work among the CPU drivers. What a
// driver can do is in driver_abilities().
enum class DriverFamily { swiftshader, lavapipe, other };

struct Driver {
  std::string_view name;
  DriverFamily family;
  uint32_t lanes;
};

// Shields this process and its children from the user's Vulkan variables, settings files, implicit
// layers and caches, and moves it to an empty working folder. The loader then finds the layer from
// this build, the validation layer, and no driver until one is selected.
class IsolatedEnvironment {
 public:
  IsolatedEnvironment();

 private:
  TemporaryFolder home_;
};

// Makes `name` the only driver that new instances see. Lavapipe reads its width once in a process.
// Throws, saying how to get the driver, if the build did not find it. "system" is the first device
// that the loader finds with the user's own variables.
void select_driver(std::string_view name);
const Driver& current_driver();

// Selects the system's driver, and makes select_driver() keep it whatever it is asked for.
void insist_on_system_driver();
bool is_on_system_driver();

// The subgroup sizes from 1 to 128 that the current driver does not have.
std::vector<uint32_t> foreign_subgroup_sizes();

// The folder with the manifest of the layer from this build.
std::filesystem::path layer_folder();

// Returns `path`, the value of the CMake variable `variable`, or throws if nothing is there.
std::filesystem::path require_installed(const std::filesystem::path& path,
                                        std::string_view variable);

}  // namespace downshift::test
