#pragma once

#include <set>

#include "passes/ir/transform/rewrite.h"
#include "passes/options.h"

namespace downshift::passes::formatless {

// Declares the image once for each format that it may have, and reads through the declaration that
// the layer's table names. So the driver still does the decoding, bounds checks and coherence.
//
//   imageLoad(img, p)   =>   format == rgba8 ? imageLoad(img_rgba8, p)
//                          : format == r32f  ? imageLoad(img_r32f, p) : ...
//
// Adds to `sets` each descriptor set whose table the shader now reads.
ir::Change read_by_format(ir::Module& module, const Target& target, std::set<uint32_t>* sets);

}  // namespace downshift::passes::formatless
