// Writes the layer's manifest, a commented settings file and the man page from the settings table.

#include <iostream>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "base/platform.h"
#include "base/text.h"
#include "plan/profile/presets.h"
#include "plan/profile/profile.h"
#include "plan/settings/sources.h"

namespace {

using Json = nlohmann::ordered_json;
using namespace downshift;
using namespace downshift::plan;

Json manifest_entry(const SettingRow& row) {
  Json entry = {{"key", row.name},
                {"env", environment_variable_for(row.name)},
                {"label", row.label},
                {"description", row.description},
                {"default", row.default_value}};
  switch (row.type) {
    case SettingType::list:
      entry["type"] = row.choices.empty() ? "LIST" : "FLAGS";
      entry["default"] = base::split(row.default_value, ",");
      break;
    case SettingType::choice:
      entry["type"] = "ENUM";
      break;
    case SettingType::boolean:
      entry["type"] = "BOOL";
      entry["default"] = row.default_value == "true";
      break;
    case SettingType::file:
      entry["type"] = row.is_input ? "LOAD_FILE" : "SAVE_FILE";
      break;
    case SettingType::folder:
      entry["type"] = "SAVE_FOLDER";
      break;
    case SettingType::profile:
      entry["type"] = "LOAD_FILE";
      entry["filter"] = "*.json";
      break;
    case SettingType::text:
      entry["type"] = "STRING";
      break;
  }
  for (const Choice& choice : row.choices) {
    entry["flags"].push_back(
        {{"key", choice.name}, {"label", choice.name}, {"description", choice.description}});
  }
  return entry;
}

Json manifest_entry(const Preset& preset) {
  const Profile profile = load_profile(std::string(preset.name), "");
  return {{"label", profile.device.name()},
          {"description", profile.description},
          {"settings", Json::array({{{"key", "profile"}, {"value", preset.name}}})}};
}

std::string manifest(const std::string& template_path) {
  Json json = Json::parse(base::read_file(template_path));
  for (const SettingRow& row : settings_table()) {
    json["layer"]["features"]["settings"].push_back(manifest_entry(row));
  }
  for (const Preset& preset : presets()) {
    json["layer"]["features"]["presets"].push_back(manifest_entry(preset));
  }
  return json.dump(2) + "\n";
}

std::string settings_file() {
  std::string text = "# The settings of " + std::string(layer_name) + ", at their defaults.\n";
  for (const SettingRow& row : settings_table()) {
    text.append("\n# ").append(row.description).append(".\n");
    for (const Choice& choice : row.choices) {
      text.append("#   ").append(choice.name).append(": ").append(choice.description).append("\n");
    }
    text.append(file_key_prefix).append(row.name).append(" =");
    text.append(row.default_value.empty() ? "" : " ").append(row.default_value).append("\n");
  }
  return text;
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";  // Keeps a leading dot or quote from starting a request.
  for (const char letter : text) {
    escaped += letter == '\\' ? "\\e" : std::string(1, letter);
  }
  return escaped;
}

std::string man_page(const std::string& template_path) {
  std::string settings;
  for (const SettingRow& row : settings_table()) {
    settings.append(".TP\n\\fB\\-\\-").append(base::join(base::split(row.name, "_"), "\\-"));
    settings.append("\\fR, \\fB").append(environment_variable_for(row.name)).append("\\fR\n");
    settings.append(roff(row.description)).append(".\n");
    if (!row.choices.empty()) {
      settings.append(row.type == SettingType::list ? "Any of: " : "One of: ");
      settings.append(base::join(row.choice_names(), ", ")).append(".\n");
    }
    if (!row.default_value.empty()) {
      settings.append("The default is ").append(row.default_value).append(".\n");
    }
  }
  constexpr std::string_view marker = ".\\\" The rows of the settings table go here.\n";
  std::string page = base::read_file(template_path);
  return page.replace(page.find(marker), marker.size(), settings);
}

void write_text(const std::string& path, const std::string& text) {
  base::write_file_atomically(path, std::as_bytes(std::span(text)));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6) {
    std::cerr << "usage: " << argv[0] << " TEMPLATE MANIFEST SETTINGS_FILE MAN_TEMPLATE MAN_PAGE\n";
    return 2;
  }
  write_text(argv[2], manifest(argv[1]));
  write_text(argv[3], settings_file());
  write_text(argv[5], man_page(argv[4]));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
