#pragma once

#include <vector>

#include "passes/ir/function.h"

namespace downshift::ir {

// A value for each block of one function, which starts out as `Value{}`.
template <typename Value>
class BlockMap {
 public:
  explicit BlockMap(const Function& function)
      : function_(&function), values_(function.block_number_bound()) {}

  // Takes a block that the function had when the map was made.
  Value& operator[](const Block& block) { return values_.at(block.number()); }

  // Any other block reads as `Value{}`.
  const Value& operator[](const Block& block) const {
    return &block.function() == function_ && block.number() < values_.size()
               ? values_[block.number()]
               : absent_;
  }

 private:
  const Function* function_;
  std::vector<Value> values_;
  Value absent_ = {};
};

}  // namespace downshift::ir
