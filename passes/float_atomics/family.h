#pragma once

#include "passes/family.h"

namespace downshift::passes::float_atomics {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::float_atomics
