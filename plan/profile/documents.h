#pragma once

#include <map>
#include <optional>
#include <string>

#include "plan/profile/json.h"

namespace downshift::plan {

// A profile, and the file whose capability blocks it names.
struct Definition {
  const Json* profile;
  const Json* file;
};

// The preset or file that the user named, and the files beside it. Throws SettingError.
class Documents {
 public:
  explicit Documents(std::string source);

  const Json& root() const { return parsed_.at(source_); }
  // Without a name, the only one.
  Definition chosen(const std::string& name) const;
  // The one that `includer` names with the string `reference`.
  Definition included(const Json& reference, const Definition& includer);

 private:
  const Json& parse(const std::string& source, const std::string& text);
  std::optional<Definition> find_in_neighbour(const std::string& path, const std::string& name);

  std::string source_;
  std::map<std::string, Json> parsed_;  // By source.
};

}  // namespace downshift::plan
