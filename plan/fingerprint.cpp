#include "plan/fingerprint.h"

#include <span>
#include <vector>

#include "passes/enforce/rules.h"

namespace downshift::plan {
namespace {

class Values {
 public:
  template <typename... Each>
  void add(const Each&... each) {
    (add_one(each), ...);
  }

  std::span<const std::byte> bytes() const { return std::as_bytes(std::span(values_)); }

 private:
  template <typename Value>
  void add_one(const Value& value) {
    if constexpr (requires { value.bits(); }) {
      values_.push_back(value.bits());
    } else if constexpr (requires { value.size(); }) {
      values_.push_back(value.size());
      for (const auto& element : value) {
        add_one(element);
      }
    } else {
      values_.push_back(static_cast<uint64_t>(value));
    }
  }

  std::vector<uint64_t> values_;
};

}  // namespace

std::optional<base::Fingerprint> fingerprint_of(const passes::Options& options) {
  // These bindings stop compiling when a struct grows, so that no option can be left out.
  const auto& [target, opt_in, subgroup_size, validate, checks, quirks, lone_lane_stages,
               enforced] = options;
  const auto& [enabled_quirks, mediump_sites, keeps_subnormal_halves] = quirks;
  const auto& [features, has_legacy_ballot, has_legacy_vote, size, sizes, sizable_stages,
               max_sized_subgroups, invocations, workgroup_size, memory, non_uniform_indexing,
               lanes_run_in_lockstep, can_require_full_subgroups, reconvergence,
               unrolls_without_hint, half_conversion, float_atomics, decodes_declared_format,
               takes_image_index_from_lane_zero, counts_empty_structs, has_linear_derivatives,
               max_vertex_attributes, gpu_count, has_padded_ranges, has_device_addresses,
               has_vertex_stores, has_fragment_stores, stages_without_subgroups, has_robust_buffers,
               has_signed_remainder] = target;
  const bool enforces = enforced && enforced->fingerprint;
  if (features == all_features && has_legacy_ballot && has_legacy_vote && opt_in.empty() &&
      !subgroup_size && checks.empty() && enabled_quirks.empty() && lone_lane_stages.empty() &&
      !enforces) {
    return std::nullopt;
  }

  Values values;
  values.add(opt_in, subgroup_size.value_or(0), checks, lone_lane_stages);
  values.add(enabled_quirks, mediump_sites, keeps_subnormal_halves);
  if (enforces) {
    values.add(enforced->fingerprint->bytes);
  }
  values.add(features, has_legacy_ballot, has_legacy_vote, size, sizes.min, sizes.max,
             sizable_stages, max_sized_subgroups, invocations, workgroup_size, memory,
             non_uniform_indexing, lanes_run_in_lockstep, can_require_full_subgroups, reconvergence,
             unrolls_without_hint, half_conversion, float_atomics, decodes_declared_format,
             takes_image_index_from_lane_zero, counts_empty_structs, has_linear_derivatives,
             max_vertex_attributes, gpu_count, has_padded_ranges, has_device_addresses,
             has_vertex_stores, has_fragment_stores, stages_without_subgroups, has_robust_buffers,
             has_signed_remainder);
  return base::Fingerprint::of(std::as_bytes(std::span(DOWNSHIFT_VERSION)))
      .extended(values.bytes());
}

}  // namespace downshift::plan
