#pragma once

#include <vector>

#include "passes/ir/builder/builder.h"

// Finds the storage images that have no format, and the descriptors behind them.
namespace downshift::passes::formatless {

// The instructions of these kinds that work on such an image. Calls that pass one are inlined.
std::vector<ir::Instruction*> formatless_image_uses(ir::Module& module,
                                                    std::initializer_list<spv::Op> opcodes);

// One descriptor of a variable.
struct ImageSource {
  const ir::Instruction* variable;
  ir::Value index;  // Zero if it is no array.
  bool is_non_uniform;
};

// Throws ir::Error if the image does not come straight from a descriptor.
ImageSource source_of(ir::Builder& b, const ir::Instruction& use);

}  // namespace downshift::passes::formatless
