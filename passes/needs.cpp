#include "passes/needs.h"

#include "passes/ir/binary/binary.h"
#include "passes/ir/transform/specialize.h"
#include "passes/resize/sizing.h"
#include "passes/workgroup_memory/family.h"

namespace downshift::passes {

bool may_record_findings(const Options& options) {
  return options.checks.contains_any(reporting_checks);
}

bool may_use_layer_memory(const Options& options) {
  return may_record_findings(options) || workgroup_memory::may_spill(options);
}

SubgroupRequest request_for(const ir::Header& header, const Options& options, const Stage& stage) {
  const Stage real = resize::stage_for_driver(header, options, stage);
  return {real.required_subgroup_size, real.allows_varying_subgroup_size,
          real.requires_full_subgroups};
}

SubgroupRequest request_for_any_module(const Options& options, spv::ExecutionModel model,
                                       const SubgroupRequest& asked) {
  return request_for({}, options,
                     {.model = model,
                      .required_subgroup_size = asked.required_size,
                      .allows_varying_subgroup_size = asked.allows_varying_size,
                      .requires_full_subgroups = asked.requires_full});
}

void reread_needs(std::span<const uint32_t> edited, LayerNeeds& needs) {
  const auto module = ir::read(edited);
  needs.draw_inputs = draw_parameters::find_inputs(*module);
  needs.takes_specialization = ir::has_specialization(*module);
}

}  // namespace downshift::passes
