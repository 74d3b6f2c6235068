#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <vector>

#include "passes/feature.h"
#include "tests/support/gpu.h"

namespace downshift::test {

// A kind of weak device: every subgroup feature but `kept` is forced down.
struct Route {
  std::string name;
  FeatureSet kept;

  GpuOptions options() const { return {.force_lower = subgroup_features - kept}; }
};

inline void PrintTo(const Route& route, std::ostream* out) {
  *out << route.name;
}

// Those that the current driver can stand in for.
std::vector<Route> all_routes();

// Those on which stages other than compute keep their subgroup operations.
std::vector<Route> graphics_routes();

// Differs between routes and between drivers, so that together they sample more.
uint32_t sampling_seed(const Route& route);

}  // namespace downshift::test
