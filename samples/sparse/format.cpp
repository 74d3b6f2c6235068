#include "samples/sparse/format.h"

#include <cctype>
#include <map>
#include <stdexcept>

namespace downshift::sparse {

Levels parse_levels(std::string_view text) {
  const std::map<std::string, std::string> names = {
      {"dense", "row:dense,column:dense"},        {"csr", "row:dense,column:compressed"},
      {"csc", "column:dense,row:compressed"},     {"dcsr", "row:compressed,column:compressed"},
      {"coo", "row:compressed,column:singleton"},
  };
  const std::map<std::string, Level> levels = {
      {"row:dense", {Dimension::row, LevelKind::dense}},
      {"row:compressed", {Dimension::row, LevelKind::compressed}},
      {"row:singleton", {Dimension::row, LevelKind::singleton}},
      {"column:dense", {Dimension::column, LevelKind::dense}},
      {"column:compressed", {Dimension::column, LevelKind::compressed}},
      {"column:singleton", {Dimension::column, LevelKind::singleton}},
  };

  std::string description;
  for (const char letter : text) {
    if (letter != ' ') {
      description += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
  }
  if (names.contains(description)) {
    description = names.at(description);
  }

  const size_t comma = description.find(',');
  const auto outer = levels.find(description.substr(0, comma));
  const auto inner = levels.find(description.substr(comma + 1));
  if (outer == levels.end() || inner == levels.end() ||
      outer->second.dimension == inner->second.dimension) {
    throw std::invalid_argument(
        "'" + std::string(text) +
        "' is not a format. Give dense, csr, csc, dcsr or coo, or one level for each dimension as "
        "in row:dense,column:compressed. A level is dense, compressed or singleton");
  }
  return {outer->second, inner->second};
}

}  // namespace downshift::sparse
