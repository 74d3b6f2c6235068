#pragma once

#include <optional>

#include "passes/checks/vocabulary.h"

// Tests on the bits of floats. A driver may assume that there is no NaN, infinity or subnormal, and
// fold any test for one that is written in floats.
namespace downshift::passes::checks {

// Whether it is an IEEE 754 half, single or double, or a vector of them.
bool is_ieee_float(Type type);

// The value of a constant float, or of each component of a constant vector.
std::optional<std::vector<double>> known_floats(Module& module, Id id);

// Whether `id` is a constant with `test` true of every component.
bool is_constant_where(Module& module, Id id, bool (*test)(double));

// The absolute value of a float, as an integer that orders the same way, with NaN above infinity.
class Magnitude {
 public:
  explicit Magnitude(Value value);

  Value exceeds(double limit) const { return bits_ > bits_of(limit); }
  Value is_nan() const;
  Value is_not_finite() const;
  Value is_between(double low, double high) const;  // Excluding both.

 private:
  uint32_t bits_of(double number) const;

  bool is_double_;
  Value bits_;
};

}  // namespace downshift::passes::checks
