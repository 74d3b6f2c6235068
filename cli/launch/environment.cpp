#include "cli/launch/environment.h"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "base/text.h"

namespace downshift::cli {
namespace {

std::string find_manifest_folder() {
  const std::string manifest = installed_file(DOWNSHIFT_MANIFEST_DIR "/" DOWNSHIFT_MANIFEST_NAME);
  std::string folder = manifest.substr(0, manifest.rfind('/'));
  if (folder.find(base::path_list_separator) != std::string::npos) {
    throw std::runtime_error("the Vulkan loader cannot search " + folder + ", because of the '" +
                             std::string(base::path_list_separator) + "' in its name");
  }
  return folder;
}

}  // namespace

std::string installed_file(const std::string& relative_path) {
  std::string path = base::absolute_path(base::folder_of_executable() + "/" + relative_path);
  if (!base::path_exists(path)) {
    throw std::runtime_error("the layer is not installed beside this command: " + path +
                             " does not exist");
  }
  return path;
}

plan::Resolved settings_of_layer(const plan::Source& options,
                                 const base::Environment& environment) {
  return plan::resolve(
      std::array{options, plan::from_environment(environment), plan::from_file(environment)});
}

std::vector<std::string_view> entries_of(const base::Environment& environment,
                                         const std::string& variable) {
  if (!environment.contains(variable)) {
    return {};
  }
  return base::split(environment.at(variable), base::path_list_separator);
}

base::Environment variables_for_layer(const plan::Source& options,
                                      const base::Environment& environment) {
  base::Environment variables = {{plan::command_variable, "1"}};

  // Where VK_LAYER_PATH is set, the loader looks nowhere else.
  const std::string search_path =
      environment.contains("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
  const std::string folder = find_manifest_folder();
  std::vector<std::string_view> folders = entries_of(environment, search_path);
  std::erase(folders, folder);
  folders.insert(folders.begin(), folder);
  variables[search_path] = base::join(folders, base::path_list_separator);

  // Last is nearest the driver, so the user's layers see the device that the program sees.
  std::vector<std::string_view> layers = entries_of(environment, "VK_INSTANCE_LAYERS");
  if (std::ranges::count(layers, plan::layer_name) == 0) {
    layers.push_back(plan::layer_name);
  }
  variables["VK_INSTANCE_LAYERS"] = base::join(layers, base::path_list_separator);

  const std::vector<plan::SettingRow> table = plan::settings_table();
  for (const auto& [name, value, origin] : options.assignments) {
    // The program may change its working folder before it starts Vulkan.
    const bool is_path =
        !value.empty() && std::ranges::find(table, name, &plan::SettingRow::name)->is_path(value);
    variables[plan::environment_variable_for(name)] = is_path ? base::anchored_path(value) : value;
  }
  // The loader refuses a hidden extension before the layer is called, and only it can name it.
  const auto hides = [](const plan::Assignment& one) {
    return one.name == "hide" || one.name == "profile";
  };
  if (std::ranges::any_of(options.assignments, hides) && !environment.contains("VK_LOADER_DEBUG")) {
    variables["VK_LOADER_DEBUG"] = "error";
  }
  return variables;
}

}  // namespace downshift::cli
