#pragma once

#include <unordered_map>

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::hints {

// A hint to unroll or inline was written for the code as it was. Some drivers obey it without
// limit, so once a lowering has grown that code, it can cost them minutes and gigabytes.
//
//   [[unroll]] for (...) sum = fma(a, b, sum);   =>   for (...) sum = emulated_fma(a, b, sum);
class ExpansionHints {
 public:
  // Measures the hinted loops and functions, before any lowering.
  explicit ExpansionHints(ir::Module& module);

  // Drops the hints of those that have more than doubled since, and of all copies.
  ir::Change drop_outgrown() const;

 private:
  ir::Module& module_;
  std::unordered_map<ir::Instruction*, uint64_t> sizes_;  // By OpLoopMerge or OpFunction.
};

}  // namespace downshift::passes::hints
