#pragma once

#include <functional>
#include <vector>

#include "tests/passes/floats/numbers.h"
#include "tests/support/gpu.h"

namespace downshift::test {

using Reals = std::vector<Real>;

// A GLSL expression, and what it must give.
struct Property {
  std::string expression;
  const NumberType* result;
  // The components before they are rounded to `result`, or none where that is undefined.
  std::function<Reals(const Reals& inputs)> model;
  uint32_t rows = 1;
  uint32_t columns = 1;
  // Relative to the result, or to one if that is more. Zero asks for the same bits, NaN aside.
  Real tolerance = 0;
};

// Properties that share a shader and its inputs, which are named v0, v1 and so on.
struct Properties {
  std::vector<const NumberType*> inputs;
  std::function<std::vector<uint64_t>(Random&)> generate;  // The bits of each.
  uint32_t samples;                                        // A multiple of 64.
  std::string functions;                                   // GLSL before main().
  std::string variables;                                   // GLSL after the inputs.
  std::vector<Property> list;
  int division_error = 0;  // Of the device's floats, in units of the last place.
  // Rounds halves with the driver's own conversion, though it has not promised to keep subnormals.
  bool trusts_conversion = false;
};

// Reports the first wrong result of each property.
void check(const Gpu& gpu, const Properties& properties);

}  // namespace downshift::test
