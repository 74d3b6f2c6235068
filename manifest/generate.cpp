// Writes the layer's manifest and a commented settings file from the settings table.

#include <iostream>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "plan/platform.h"
#include "plan/settings/sources.h"
#include "plan/text.h"

namespace {

using Json = nlohmann::ordered_json;
using namespace downshift::plan;

Json manifest_entry(const SettingRow& row) {
  Json entry = {{"key", row.name},
                {"env", environment_variable_for(row.name)},
                {"label", row.label},
                {"description", row.description},
                {"default", row.default_value}};
  switch (row.type) {
    case SettingType::list:
      entry["type"] = "FLAGS";
      entry["default"] = split(row.default_value, ",");
      break;
    case SettingType::choice:
      entry["type"] = "ENUM";
      break;
    case SettingType::boolean:
      entry["type"] = "BOOL";
      entry["default"] = row.default_value == "true";
      break;
    case SettingType::file:
      entry["type"] = "SAVE_FILE";
      break;
    case SettingType::folder:
      entry["type"] = "SAVE_FOLDER";
      break;
  }
  for (const Choice& choice : row.choices) {
    entry["flags"].push_back(
        {{"key", choice.name}, {"label", choice.name}, {"description", choice.description}});
  }
  return entry;
}

std::string manifest(const std::string& template_path) {
  Json json = Json::parse(read_file(template_path));
  for (const SettingRow& row : settings_table()) {
    json["layer"]["features"]["settings"].push_back(manifest_entry(row));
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

void write_text(const std::string& path, const std::string& text) {
  write_file_atomically(path, std::as_bytes(std::span(text)));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: " << argv[0] << " TEMPLATE MANIFEST SETTINGS_FILE\n";
    return 2;
  }
  write_text(argv[2], manifest(argv[1]));
  write_text(argv[3], settings_file());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
