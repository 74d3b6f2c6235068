#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace downshift::cli {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, as a path or a program's output may have, become U+FFFD.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

inline std::string as_utf8(const std::string& text) {
  return Json::parse(json_text(text)).get<std::string>();
}

}  // namespace downshift::cli
