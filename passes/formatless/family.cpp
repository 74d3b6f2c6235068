#include "passes/formatless/family.h"

#include "passes/formatless/reads.h"
#include "passes/formatless/uniform_indices.h"

namespace downshift::passes::formatless {

Need need(const ir::Header& header, const Options& options) {
  if (!header.declares(spv::Capability::StorageImageReadWithoutFormat) ||
      options.target.features.contains(Feature::formatless_reads)) {
    return Need::nothing;
  }
  // A pipeline's layout must serve the tables of its own entry point, and no others.
  return header.outline.entry_points > 1 ? Need::stage : Need::module;
}

void run(Lowering& lowering) {
  const Target& target = lowering.options.target;
  if (target.takes_image_index_from_lane_zero &&
      lowering.module.header.version >= ir::Version::v1_3) {
    lowering.run(Feature::formatless_reads, make_image_indices_uniform);
  }
  lowering.run(Feature::formatless_reads, read_by_format, target,
               &lowering.needs.format_tables.sets);
}

}  // namespace downshift::passes::formatless
