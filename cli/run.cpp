// `downshift run`: becomes a program, with the layer enabled.

#include <algorithm>
#include <stdexcept>

#include "cli/commands.h"
#include "cli/environment.h"

namespace downshift::cli {
namespace {

std::string find_manifest_folder() {
  std::string folder =
      plan::absolute_path(plan::folder_of_executable() + "/" DOWNSHIFT_MANIFEST_DIR);
  const std::string manifest = folder + "/" DOWNSHIFT_MANIFEST_NAME;
  if (!plan::path_exists(manifest)) {
    throw std::runtime_error("the layer is not installed beside this command: " + manifest +
                             " does not exist");
  }
  if (folder.find(plan::path_list_separator) != std::string::npos) {
    throw std::runtime_error("the Vulkan loader cannot search " + folder + ", because of the '" +
                             std::string(plan::path_list_separator) + "' in its name");
  }
  return folder;
}

void enable_layer(const plan::Environment& environment) {
  // Where VK_LAYER_PATH is set, the loader looks nowhere else.
  const std::string search_path =
      environment.contains("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
  const std::string folder = find_manifest_folder();
  std::vector<std::string_view> folders = entries_of(environment, search_path);
  std::erase(folders, folder);
  folders.insert(folders.begin(), folder);
  set_entries(search_path, folders);

  // Last is nearest the driver, so the user's layers see the device that the program sees.
  std::vector<std::string_view> layers = entries_of(environment, "VK_INSTANCE_LAYERS");
  if (std::ranges::count(layers, plan::layer_name) == 0) {
    layers.push_back(plan::layer_name);
  }
  set_entries("VK_INSTANCE_LAYERS", layers);
}

void export_settings(const plan::Source& options) {
  const std::vector<plan::SettingRow> table = plan::settings_table();
  for (const plan::Assignment& option : options.assignments) {
    // The program may change its working folder before it starts Vulkan.
    const bool is_path =
        std::ranges::find(table, option.name, &plan::SettingRow::name)->is_path(option.value);
    plan::set_environment_variable(plan::environment_variable_for(option.name),
                                   is_path ? plan::absolute_path(option.value) : option.value);
  }
}

}  // namespace

void run(const plan::Source& options, const Program& program) {
  const plan::Environment environment = plan::read_environment();
  // An invalid value is better found now than by a program that hides its errors. Warnings are
  // left to the layer.
  settings_of_layer(options, environment);
  enable_layer(environment);
  export_settings(options);
  plan::replace_process(program);
}

}  // namespace downshift::cli
