#include <gtest/gtest.h>

#include <map>

#include "tests/passes/subgroup/batch.h"
#include "tests/passes/subgroup/routes.h"
#include "tests/support/effort.h"

namespace downshift::test {
namespace {

// Each operation on `types_each` of the types that it takes. The choice moves on with `turn`.
Cases every_operation(uint32_t turn, size_t types_each, uint32_t lanes) {
  std::map<std::string, Cases> by_operation;
  uint32_t cluster_turn = turn;
  for (const Type type : operand_types()) {
    for (Case& one : typed_cases(type, cluster_turn++, lanes)) {
      const bool is_clustered = one.glsl.starts_with("subgroupClustered");
      by_operation[one.glsl.substr(0, is_clustered ? one.glsl.find('(') : std::string::npos)]
          .push_back(std::move(one));
    }
  }

  Cases cases = ballot_cases();
  for (const auto& [operation, typed] : by_operation) {
    for (size_t count = 0; count < std::min(types_each, typed.size()); ++count) {
      cases.push_back(typed[(turn + count) % typed.size()]);
    }
    ++turn;
  }
  return cases;
}

// Lavapipe compiles slowly, so at the usual effort its three widths share the work.
Cases this_drivers_share(const Cases& cases) {
  const Driver& driver = current_driver();
  const bool is_shared = driver.family == DriverFamily::lavapipe && effort() == 1;
  return is_shared ? sample(cases, 3, driver.lanes / 8) : cases;
}

class Operations : public testing::TestWithParam<Route> {};

TEST_P(Operations, MatchTheModel) {
  const Gpu gpu(GetParam().options());
  const uint32_t turn = sampling_seed(GetParam());
  const Cases cases = emulated(every_operation(turn, effort(), gpu.lanes()), gpu.native_features());
  check_lowered_in_compute(gpu, this_drivers_share(cases));
}

INSTANTIATE_TEST_SUITE_P(, Operations, testing::ValuesIn(all_routes()),
                         testing::PrintToStringParamName());

class OperationsAtSize : public testing::TestWithParam<uint32_t> {};

TEST_P(OperationsAtSize, MatchTheModel) {
  const uint32_t size = GetParam();
  const Gpu gpu({.subgroup_size = size});
  const uint32_t turn = size + current_driver().lanes / 4;
  Cases cases = every_operation(turn, 1, size);
  if (size < 4) {
    std::erase_if(cases, needs_four_lanes);
  }
  check_lowered_in_compute(gpu, sample(cases, effort() == 1 ? 6 : 1, turn));
}

INSTANTIATE_TEST_SUITE_P(, OperationsAtSize, testing::ValuesIn(foreign_subgroup_sizes()));

// Here the widths share the work by type: wide ones at 4 lanes, narrow ones at 16.
bool is_this_drivers_share(Type type) {
  const Driver& driver = current_driver();
  const std::map<uint32_t, uint32_t> lanes_by_bits = {{64, 4}, {32, 8}, {1, 8}, {16, 16}, {8, 16}};
  return driver.family != DriverFamily::lavapipe || lanes_by_bits.at(type.bits) == driver.lanes;
}

Cases on_every_type(Cases (*cases_of)(Type, uint32_t cluster_size)) {
  Cases cases;
  for (const Type type : operand_types()) {
    if (is_this_drivers_share(type)) {
      cases = std::move(cases) + cases_of(type, current_driver().lanes / 2);
    }
  }
  return cases;
}

TEST(EveryType, InEveryReductionAndScan) {
  const Gpu gpu({.force_lower = {Feature::subgroup_arithmetic, Feature::subgroup_clustered}});
  check_lowered_in_compute(gpu, on_every_type(arithmetic_cases));
}

TEST(EveryType, InEveryMove) {
  const Gpu gpu({.force_lower = subgroup_features - FeatureSet{Feature::subgroup_arithmetic}});
  check_lowered_in_compute(gpu, on_every_type(move_cases));
}

// Keeps the model honest, and shows that a shader which needs nothing is left alone.
TEST(NativeOperations, MatchTheModelUntouched) {
  const Gpu gpu;
  Cases cases = typed_cases(uint_type, 1) + ballot_cases();
  std::erase_if(cases,
                [&](const Case& one) { return !gpu.native_features().contains_all(one.needs); });
  EXPECT_FALSE(gpu.rewrote(check_in_compute(gpu, cases)));
}

}  // namespace
}  // namespace downshift::test
