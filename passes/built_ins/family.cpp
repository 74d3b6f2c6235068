#include "passes/built_ins/family.h"

#include <functional>

#include "passes/built_ins/constants.h"
#include "passes/built_ins/helper.h"
#include "passes/built_ins/ids.h"
#include "passes/built_ins/quad_ids.h"

namespace downshift::passes::built_ins {

Need need(const ir::Header& /*header*/, const Options& options) {
  constexpr OptInSet own_passes = {OptIn::local_id_from_index,      OptIn::local_index_from_id,
                                   OptIn::global_id_from_workgroup, OptIn::workgroup_size_constant,
                                   OptIn::quad_local_ids,           OptIn::helper_from_sample_mask,
                                   OptIn::device_index_zero};
  return options.opt_in.contains_any(own_passes) ? Need::module : Need::nothing;
}

// Each pass also applies to the reads that the ones before it add.
void run(Lowering& lowering) {
  lowering.run(OptIn::workgroup_size_constant, workgroup_size_constant, std::ref(lowering));
  lowering.run(OptIn::quad_local_ids, quad_local_ids, std::ref(lowering));
  lowering.run(OptIn::global_id_from_workgroup, global_id_from_workgroup);
  lowering.run(OptIn::local_id_from_index, local_id_from_index);
  lowering.run(OptIn::local_index_from_id, local_index_from_id);
  lowering.run(OptIn::helper_from_sample_mask, helper_from_sample_mask);
  lowering.run(OptIn::device_index_zero, device_index_zero, std::ref(lowering));
}

}  // namespace downshift::passes::built_ins
