#include "passes/quirks/family.h"

#include <algorithm>
#include <functional>

#include "passes/quirks/fast_math.h"
#include "passes/quirks/flush_denormals.h"
#include "passes/quirks/fused_multiply_add.h"
#include "passes/quirks/lane_order.h"
#include "passes/quirks/loose_functions.h"
#include "passes/quirks/mediump.h"
#include "passes/quirks/partial_subgroups.h"
#include "passes/quirks/round_toward_zero.h"
#include "passes/quirks/scalar_descriptors.h"
#include "passes/quirks/sites.h"
#include "passes/quirks/table.h"

namespace downshift::passes::quirks {

Need need(const ir::Header& header, const Options& options) {
  if (options.quirks.enabled.empty()) {
    return Need::nothing;
  }
  // Built-ins are replaced, and sites are named, for one entry point at a time.
  return header.outline.entry_points > 1 ? Need::stage : Need::module;
}

void run(Lowering& lowering) {
  const QuirkOptions& options = lowering.options.quirks;
  const auto apply = [&](Quirk quirk, const auto& pass, const auto&... arguments) {
    if (options.enabled.contains(quirk)) {
      lowering.run(name_of(quirk), pass, arguments...);
    }
  };

  if (options.enabled.contains(Quirk::mediump) && !options.mediump_sites.empty() &&
      !keep_only_sites(lowering.module, options.mediump_sites)) {
    lowering.notes.emplace_back("mediump: left alone, since `mediump_sites` names nothing in it");
  }
  // Each of these also applies to the arithmetic that the ones before it emit.
  apply(Quirk::loose_functions, loosen_functions);
  apply(Quirk::fast_math, assume_fast_math);
  apply(Quirk::flush_denormals, flush_denormals, options);
  if (lowering.options.checks.contains(Check::precision) &&
      std::ranges::count(lowering.changed_by, name_of(Quirk::flush_denormals)) != 0) {
    lowering.leave_unchecked(
        "precision does not see the subnormals that flush_denormals has flushed; check again "
        "without that quirk");
  }
  apply(Quirk::round_toward_zero, round_toward_zero);
  if (lowering.options.target.lanes_run_in_lockstep) {  // CPU drivers and V3DV, which may not fuse.
    apply(Quirk::fast_math, fuse_in_software, options);
  }
  apply(Quirk::mediump, narrow_mediump, options, lowering.check_code);

  // From what the shader sees to what the driver runs: each takes the next one's lanes for real.
  apply(Quirk::scalar_descriptors, scalarize_descriptors, std::ref(lowering));
  apply(Quirk::tiled_lanes, tile_lanes, std::ref(lowering));
  apply(Quirk::partial_subgroups, thin_subgroups, std::ref(lowering));
  apply(Quirk::reverse_order, reverse_order, std::ref(lowering));
}

}  // namespace downshift::passes::quirks
