#include "passes/checks/family.h"

#include "passes/checks/barriers.h"
#include "passes/checks/bounds.h"
#include "passes/checks/hazards/hazard.h"
#include "passes/checks/races/races.h"
#include "passes/checks/taint/taint.h"
#include "passes/checks/uniformity.h"
#include "passes/subgroup/barriers.h"

namespace downshift::passes::checks {
namespace {

// The feature that a shader of this stage would need to record a finding, if the device lacks it.
std::string_view missing_feature(const Target& target, spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  if (!target.has_device_addresses) {
    return "bufferDeviceAddress";
  }
  if (model == Fragment) {
    return target.has_fragment_stores ? "" : "fragmentStoresAndAtomics";
  }
  const bool is_vertex_stage = model == Vertex || model == TessellationControl ||
                               model == TessellationEvaluation || model == Geometry;
  return is_vertex_stage && !target.has_vertex_stores ? "vertexPipelineStoresAndAtomics" : "";
}

// Says whether all of the shader is in its body, where the checks see it.
bool report_remaining_calls(const CheckedShader& shader) {
  const auto call = std::ranges::find(shader.code, Op::OpFunctionCall, &Instruction::opcode);
  if (call != shader.code.end()) {
    shader.leave_unchecked("barriers, races and the function that " + shader.describe(**call) +
                           " calls are not checked, because it cannot be inlined");
  }
  return call == shader.code.end();
}

ir::Change add_checks(Module& module, Lowering& lowering) {
  lowering.settle_constants();
  modernize_lane_reads(module);
  if (module.header.declares(spv::Capability::UntypedPointersKHR)) {
    lowering.leave_unchecked("accesses through untyped pointers are not checked");
  }
  CheckedShader shader(lowering);
  const Id first_check{module.header.id_bound};
  const bool is_whole = report_remaining_calls(shader);
  const std::vector<Variable> variables = find_variables(shader);
  if (shader.has(Check::undefined) || shader.has(Check::precision)) {
    track_tainted_values(shader, variables);
  }
  if (shader.has(Check::uniformity)) {
    check_uniformity(shader);
  }
  if (shader.has(Check::races) && is_whole) {
    check_races(shader, variables);
  }
  if (shader.has(Check::barriers) && is_whole) {
    check_barriers(shader);
  }
  if (shader.has(Check::bounds)) {
    check_bounds(shader);
  }
  const ir::Change change = shader.finish();
  lowering.check_code = {first_check, Id{module.header.id_bound}};
  // Lavapipe would take them for the workgroup's, and get out of step with the checks' own.
  if (lowering.options.target.lanes_run_in_lockstep &&
      shader.subgroup_size() == lowering.subgroup_sizes.min) {
    subgroup::drop_subgroup_waits(module);
  }
  return change;
}

}  // namespace

Need need(const ir::Header& /*header*/, const Options& options) {
  return may_record_findings(options) ? Need::stage : Need::nothing;
}

void run(Lowering& lowering) {
  Module& module = lowering.module;
  const ir::EntryPoint& entry_point = module.entry_points.front();
  const std::string_view missing = missing_feature(lowering.options.target, entry_point.model);
  if (!missing.empty()) {
    lowering.leave_unchecked("nothing is checked, because the device lacks " +
                             std::string(missing));
  } else if (!FlatFunction::is_feasible(module.function(entry_point.function))) {
    lowering.leave_unchecked("nothing is checked, because the shader is too large once inlined");
  } else {
    lowering.run("checks", [&](Module& checked) { return add_checks(checked, lowering); });
  }
}

}  // namespace downshift::passes::checks
