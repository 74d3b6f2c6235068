// Subgroup operations on types that the device lacks.

#include <gtest/gtest.h>

#include "tests/passes/subgroup/batch.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"

namespace downshift::test {
namespace {

// Every operation on each type at full effort, and otherwise a share that differs between drivers.
Cases on_emulated_types(const Gpu& gpu, size_t one_in) {
  using enum Kind;
  Cases cases;
  uint32_t turn = 0;
  for (const Type type : std::vector<Type>{{signed_integer, 8},
                                           {unsigned_integer, 8, 3},
                                           {signed_integer, 16, 2},
                                           {signed_integer, 64},
                                           {unsigned_integer, 64, 2},
                                           {floating, 16, 2},
                                           {floating, 64}}) {
    cases = std::move(cases) + typed_cases(type, turn++, gpu.lanes());
  }
  return effort() == 1 ? sample(cases, one_in, current_driver().lanes / 8) : cases;
}

TEST(EmulatedTypes, WorkInTheDevicesOperations) {
  const Gpu gpu({.force_lower = type_features});
  ASSERT_TRUE(gpu.presented().features12.shaderSubgroupExtendedTypes);
  const bool is_quick = current_driver().family != DriverFamily::lavapipe;
  check_lowered_in_compute(gpu, on_emulated_types(gpu, is_quick ? 2 : 17));
}

TEST(EmulatedTypes, WorkInEmulatedOperations) {
  const Gpu gpu({.force_lower = type_features | subgroup_features});
  check_lowered_in_compute(gpu, on_emulated_types(gpu, 41));
}

}  // namespace
}  // namespace downshift::test
