#pragma once

#include "passes/family.h"

namespace downshift::passes::built_ins {

// Deals the local ids out anew, so that each four consecutive invocations get a 2x2 tile. The local
// index and the global id follow. Here is which of the driver's invocations gets each id of a 6x3
// workgroup. A last row that has no partner comes after the tiles of all z slices.
//
//    0  1  2  3  4  5           0  1  4  5  8  9
//    6  7  8  9 10 11    =>     2  3  6  7 10 11
//   12 13 14 15 16 17          12 13 14 15 16 17
//
// A linear derivative group then gives what a quads one promises, and takes its place.
ir::Change quad_local_ids(ir::Module& module, Lowering& lowering);

}  // namespace downshift::passes::built_ins
