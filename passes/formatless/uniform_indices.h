#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::formatless {

// Works around SwiftShader's handling of arrays of storage images. It takes a uniform index from
// lane 0 even if that is inactive, follows the indices of inactive lanes when it writes, and
// crashes on a size query through a non-uniform one. A broadcast gives all lanes an active lane's
// index, and a waterfall loop takes non-uniform ones in turn:
//
//   do { first = subgroupBroadcastFirst(i); if (i == first) use(images[first]); } while (i !=
//   first);
ir::Change make_image_indices_uniform(ir::Module& module);

}  // namespace downshift::passes::formatless
