#pragma once

#include "passes/family.h"

// Makes a shader compute as on a less forgiving GPU. Each quirk stays within what Vulkan allows a
// driver, so a portable shader gives the same results, or results within the same tolerances.
namespace downshift::passes::quirks {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::quirks
