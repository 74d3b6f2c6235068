#pragma once

#include "passes/resize/coarsen/slots.h"

namespace downshift::passes::resize {

// Makes every built-in about invocations or subgroups give the logical invocation's value.
void replace_built_ins(Module& module, const Slots& slots);

// Shaders often work out their subgroup by division, which the uniformity analysis cannot know.
//
//   gl_GlobalInvocationID.x / 32   =>   (origin + gl_SubgroupID * 32) / 32
void recognize_subgroup_ids(Function& entry, const Slots& slots);

}  // namespace downshift::passes::resize
