#pragma once

#include "passes/family.h"

// Shows how a shader fares on hardware whose arithmetic is all floating point.
namespace downshift::passes::int_to_float {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::int_to_float
