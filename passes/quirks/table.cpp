#include "passes/quirks/table.h"

#include <array>

namespace downshift::passes::quirks {

std::span<const Row> table() {
  static constexpr auto rows = std::to_array<Row>({
      {Quirk::mediump, "mediump", "RelaxedPrecision floats and integers have 16 bits"},
      {Quirk::flush_denormals, "flush_denormals", "Subnormal halves and floats become zero"},
      {Quirk::round_toward_zero, "round_toward_zero", "Conversions and packing to halves truncate"},
      {Quirk::loose_functions, "loose_functions",
       "Built-in functions and division are only as good as Vulkan requires"},
      {Quirk::fast_math, "fast_math", "NaN and infinity are assumed away; products and sums fuse"},
      {Quirk::tiled_lanes, "tiled_lanes", "Subgroups are tiles of the workgroup, not runs of rows"},
      {Quirk::partial_subgroups, "partial_subgroups", "Fewer lanes run than SubgroupSize says"},
      {Quirk::reverse_order, "reverse_order", "Subgroups and workgroups run in reverse order"},
      {Quirk::scalar_descriptors, "scalar_descriptors",
       "A descriptor index without NonUniform is taken from the first active lane"},
  });
  return rows;
}

}  // namespace downshift::passes::quirks

namespace downshift {

std::string_view name_of(Quirk quirk) {
  return passes::quirks::table()[static_cast<size_t>(quirk)].name;
}

}  // namespace downshift
