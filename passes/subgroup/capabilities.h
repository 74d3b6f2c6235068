#pragma once

#include "passes/subgroup/operations.h"

namespace downshift::passes::subgroup {

FeatureSet declared_features(const ir::Header& header);

// Whether the module declares any subgroup capability, the basic one and the older ones included.
bool declares_subgroups(const ir::Header& header);

// Declares the subgroup classes that the code now uses, and no others.
void settle_capabilities(Module& module);

}  // namespace downshift::passes::subgroup
