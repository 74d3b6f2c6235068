#include "passes/draw_parameters/family.h"

#include "passes/draw_parameters/vertex_inputs.h"
#include "passes/ir/transform/specialize.h"

namespace downshift::passes::draw_parameters {

Need need(const ir::Header& header, const Options& options) {
  const bool is_used = header.declares(spv::Capability::DrawParameters) ||
                       header.declares("SPV_KHR_shader_draw_parameters");
  return is_used && !options.target.features.contains(Feature::draw_parameters) ? Need::module
                                                                                : Need::nothing;
}

void run(Lowering& lowering) {
  if (has_specialized_vertex_input(lowering.module)) {
    ir::specialize(lowering.module, lowering.require_stage().specialization);
  }
  lowering.run(Feature::draw_parameters, read_from_vertex_inputs,
               lowering.options.target.max_vertex_attributes);
  lowering.needs.draw_inputs = find_inputs(lowering.module);
}

}  // namespace downshift::passes::draw_parameters
