#include "tests/support/environment.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "samples/runtime/instance.h"

namespace downshift::test {
namespace {

namespace fs = std::filesystem;

constexpr auto drivers = std::to_array<Driver>({
    {"swiftshader", DriverFamily::swiftshader, 4},
    {"lavapipe4", DriverFamily::lavapipe, 4},
    {"lavapipe8", DriverFamily::lavapipe, 8},
    {"lavapipe16", DriverFamily::lavapipe, 16},
});

std::optional<Driver> selected_driver;
bool insists_on_system_driver = false;

// How the user's loader finds and configures drivers, as it was before the isolation.
constexpr std::array driver_variables = {"VK_DRIVER_FILES",     "VK_ICD_FILENAMES",
                                         "VK_ADD_DRIVER_FILES", "XDG_CONFIG_DIRS",
                                         "XDG_DATA_DIRS",       "LP_NATIVE_VECTOR_WIDTH"};
std::map<std::string, std::optional<std::string>> users_driver_variables;

void set_variable(const char* name, const std::string& value) {
  setenv(name, value.c_str(), 1);
}

void unset_vulkan_variables() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("VK_") || text.starts_with("LP_") || text.starts_with("MESA_")) {
      names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) {
    unsetenv(name.c_str());
  }
}

Driver select_system_driver() {
  for (const auto& [name, value] : users_driver_variables) {
    value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }
  VkPhysicalDeviceDriverProperties driver{.sType =
                                              VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroup{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, .pNext = &driver};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                         .pNext = &subgroup};
  vkGetPhysicalDeviceProperties2(runtime::Instance().first_physical_device(), &properties);
  DriverFamily family = DriverFamily::other;
  if (driver.driverID == VK_DRIVER_ID_GOOGLE_SWIFTSHADER) {
    family = DriverFamily::swiftshader;
  } else if (driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) {
    family = DriverFamily::lavapipe;
  }
  return {"system", family, subgroup.subgroupSize};
}

}  // namespace

IsolatedEnvironment::IsolatedEnvironment() {
  for (const char* name : driver_variables) {
    const char* value = std::getenv(name);
    users_driver_variables[name] = value ? std::optional<std::string>(value) : std::nullopt;
  }
  unset_vulkan_variables();
  for (const char* name : {"XDG_CACHE_HOME", "XDG_CONFIG_DIRS", "XDG_CONFIG_HOME", "XDG_DATA_DIRS",
                           "XDG_DATA_HOME", "XDG_RUNTIME_DIR"}) {
    set_variable(name, home_.path());
  }
  fs::current_path(home_.path());
  set_variable("VK_DRIVER_FILES", home_.path());
  set_variable("VK_IMPLICIT_LAYER_PATH", home_.path());
  set_variable("VK_LAYER_PATH", layer_folder().string() + ":" + DOWNSHIFT_VALIDATION_LAYER_DIR);
  set_variable("MESA_SHADER_CACHE_DISABLE", "true");
  // Loading LLVM and the validation layer anew for each instance takes longer than most tests.
  set_variable("VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING", "1");
  // Loader 1.3.239 has not heard of VK_EXT_layer_settings, and would refuse it.
  set_variable("VK_LOADER_DISABLE_INST_EXT_FILTER", "1");
}

void select_driver(std::string_view name) {
  require_installed(DOWNSHIFT_VALIDATION_LAYER_DIR, "DOWNSHIFT_VALIDATION_LAYER_DIR");
  if (name == "system" || insists_on_system_driver) {
    selected_driver = select_system_driver();
    return;
  }
  const auto* driver = std::ranges::find(drivers, name, &Driver::name);
  if (driver == drivers.end()) {
    throw std::runtime_error("no driver is called '" + std::string(name) +
                             "': choose swiftshader, lavapipe4, lavapipe8, lavapipe16 or system");
  }
  if (driver->family == DriverFamily::swiftshader) {
    set_variable("VK_DRIVER_FILES",
                 require_installed(DOWNSHIFT_SWIFTSHADER_ICD, "DOWNSHIFT_SWIFTSHADER_ICD"));
  } else {
    set_variable("VK_DRIVER_FILES",
                 require_installed(DOWNSHIFT_LAVAPIPE_ICD, "DOWNSHIFT_LAVAPIPE_ICD"));
    set_variable("LP_NATIVE_VECTOR_WIDTH", std::to_string(32 * driver->lanes));
  }
  selected_driver = *driver;
}

const Driver& current_driver() {
  if (!selected_driver) {
    throw std::runtime_error("this test needs a driver: pass one, as in --driver=swiftshader");
  }
  return *selected_driver;
}

void insist_on_system_driver() {
  insists_on_system_driver = true;
  select_driver("system");
}

bool is_on_system_driver() {
  return selected_driver && selected_driver->name == "system";
}

std::vector<uint32_t> foreign_subgroup_sizes() {
  std::vector<uint32_t> sizes = {1, 2, 4, 8, 16, 32, 64, 128};
  std::erase(sizes, current_driver().lanes);
  return sizes;
}

fs::path layer_folder() {
  return DOWNSHIFT_LAYER_DIR;
}

fs::path require_installed(const fs::path& path, std::string_view variable) {
  if (!fs::exists(path)) {
    throw std::runtime_error(path.string() + " does not exist. `./dev test` installs it; or " +
                             "install it yourself and give CMake its path in " +
                             std::string(variable) + " (see docs/testing.md).");
  }
  return path;
}

}  // namespace downshift::test
