#pragma once

#include <unordered_set>

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// The types of a module that are, or are made of, certain scalars. Pointers are not followed.
class TypeSet {
 public:
  // Throws if types are nested too deeply, or in themselves, so callers may recurse over them.
  TypeSet(Module& module, ir::FunctionRef<bool(Type scalar)> is_wanted);

  bool contains(Type type) const { return types_.contains(type.id()); }

 private:
  std::unordered_set<Id> types_;
};

}  // namespace downshift::passes::types
