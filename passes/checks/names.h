#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "passes/checks/finding.h"
#include "passes/checks/vocabulary.h"

namespace downshift::passes::checks {

// Spells variables and their parts as the source does, or by number without debug information.
class Names {
 public:
  explicit Names(Module& module);

  // Of a variable or a parameter. Empty for a block whose members the source names directly.
  const std::string& of(Id variable) const;

  // The first `depth` steps of `path`, from a root called `root`: "tiles[2].rows[...]".
  std::string of_element(std::string root, const AccessPath& path, size_t depth) const;

  std::shared_ptr<const VariableShape> shape_of(Type type) const;

 private:
  std::string of_member(Type structure, uint32_t member) const;
  VariableShape shape_tree(Type type) const;

  Module& module_;
  std::map<std::pair<Id, uint32_t>, std::string> members_;
  mutable std::unordered_map<Id, std::string> variables_;
  mutable std::unordered_map<Id, std::shared_ptr<const VariableShape>> shapes_;
};

}  // namespace downshift::passes::checks
