#pragma once

#include <unordered_set>

#include "passes/ir/analysis/cfg.h"

namespace downshift::passes::resize {

// The blocks that at most one lane of a subgroup enters, because they are behind a test such as
// `subgroupElect()` or `gl_LocalInvocationIndex == 0`.
std::unordered_set<const ir::Block*> single_lane_blocks(const ir::Cfg& cfg);

}  // namespace downshift::passes::resize
