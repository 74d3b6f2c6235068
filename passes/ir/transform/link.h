#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "passes/ir/builder/builder.h"

namespace downshift::ir {

// Compiled functions that lowered code can call by name. Threads may share one.
//
// The module exports them through LinkageAttributes. Their calls must be inlined, and they may use
// no global variable, no decoration but NoContraction, and no capability or version of SPIR-V that
// their callers might lack.
class Library {
 public:
  explicit Library(std::span<const uint32_t> words);

  // The first call from an entry point copies the function, and the types and constants that it
  // uses, into the builder's module. Throws ir::Error if the arguments do not fit.
  Value call(Builder& b, const HelperName& name, Values arguments) const;

 private:
  std::unique_ptr<Module> module_;
  std::map<std::string, Function*, std::less<>> exports_;
};

}  // namespace downshift::ir
