#pragma once

#include "passes/family.h"

// `checks = poison`: what the specification leaves undefined becomes a value that stands out.
namespace downshift::passes::poison {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::poison
