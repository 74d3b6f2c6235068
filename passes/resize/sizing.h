#pragma once

#include "passes/ir/header.h"
#include "passes/options.h"

// Which subgroup size the driver is asked for. The passes and the layer must agree on it.
namespace downshift::passes::resize {

// Whether a compute workgroup of this size can go to the driver as it is.
bool fits(const std::array<uint32_t, 3>& workgroup, const Target& target);

// Whether the module has, or can be specialized to have, a workgroup that does not fit.
bool may_be_too_large(const ir::Header& header, const Options& options);

// Whether the module could tell one subgroup size from another. See also lockstep.h.
bool may_see_subgroup_size(const ir::Header& header, const Options& options);

// The stage as the driver must get it. A module that could be lowered without its stage needs no
// particular size, so an empty header can stand for it.
Stage stage_for_driver(const ir::Header& header, const Options& options, Stage stage);

// The sizes that the driver may then run the module with. `stage` is the application's, or null.
SizeRange real_subgroup_sizes(const ir::Header& header, const Options& options, const Stage* stage);

}  // namespace downshift::passes::resize
