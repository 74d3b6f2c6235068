#pragma once

#include <optional>

#include "passes/checks/races/concurrency.h"

namespace downshift::passes::checks {

// Logical time in a workgroup. It advances at each barrier, and is the top of a stamp, the word
// that an access leaves in shadow memory:
//
//   | time | access | invocation |
//
// A subgroup barrier advances only its own subgroup's time. A workgroup barrier starts a new
// interval for all, later than any of their times.
class Clock {
 public:
  // Nothing if a stamp has no room for the time, or workgroup memory none for the clock.
  static std::optional<Clock> make(CheckedShader& shader, const Synchronization& synchronization,
                                   uint32_t accesses);

  // Adds the code at the start of the shader and at each barrier.
  void instrument(CheckedShader& shader, const Synchronization& synchronization) const;

  Value stamp(Builder& b, uint32_t access) const;
  Value access_of(Value stamp) const;
  Value invocation_of(Value stamp) const;

  // Whether another invocation left the stamp since the last workgroup barrier.
  Value is_rival(Value stamp) const;
  // These two are for a rival's stamp.
  Value is_from_own_subgroup(Value stamp) const;
  Value is_before_subgroup_barrier(Value stamp) const;

  // The high bits of a hash, under the time. The second takes two such words.
  Value dated(Value hash) const;
  Value is_other_recent_hash(Value theirs, Value mine) const;

  bool has_subgroup_barriers() const { return subgroups_.has_value(); }

 private:
  Clock() = default;

  uint32_t tick() const { return 1U << time_shift_; }
  Value time(Builder& b) const;
  void advance(const Instruction& barrier, Value latest) const;

  uint32_t invocation_bits_ = 0;
  uint32_t time_shift_ = 0;
  uint32_t subgroup_size_ = 0;
  Id now_ = Id::none;             // This invocation's stamp, without an access.
  Id interval_start_ = Id::none;  // The least stamp of this interval.
  Id interval_parity_ = Id::none;
  // Two words for the latest time, which intervals use in turn, and each invocation's subgroup.
  std::optional<ShadowArray> subgroups_;
};

}  // namespace downshift::passes::checks
