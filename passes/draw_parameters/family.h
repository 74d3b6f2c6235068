#pragma once

#include "passes/family.h"

// Supplies BaseVertex, BaseInstance and DrawIndex on a device that lacks them.
namespace downshift::passes::draw_parameters {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::draw_parameters
