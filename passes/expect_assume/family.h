#pragma once

#include "passes/family.h"

namespace downshift::passes::expect_assume {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::expect_assume
