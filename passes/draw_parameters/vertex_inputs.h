#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::draw_parameters {

// Makes vertex shaders read their draw parameters from the inputs that inputs.h describes. These
// take the highest locations below `location_count` that the entry point leaves free.
//
//   before:  gl_BaseVertex + gl_BaseInstance + gl_DrawID
//
//   after:   layout(location = 15) in uvec2 downshift_draw_bases;
//            layout(location = 14) in uvec2 downshift_draw_index;
//            int(downshift_draw_bases.x) + int(downshift_draw_bases.y) +
//            int(downshift_draw_index.x)
//
// Task and mesh shaders keep their DrawIndex, which comes with mesh shading.
ir::Change read_from_vertex_inputs(ir::Module& module, uint32_t location_count);

// Whether only specialization can tell which locations a vertex shader leaves free.
bool has_specialized_vertex_input(ir::Module& module);

}  // namespace downshift::passes::draw_parameters
