#include "tests/passes/subgroup/routes.h"

#include <algorithm>
#include <set>

#include "passes/subgroup/routes.h"
#include "tests/support/features.h"

namespace downshift::test {
namespace {

using enum Feature;

const std::vector<Route>& known_routes() {
  static const std::vector<Route> routes = {
      {"vulkan_1_1", subgroup_features - FeatureSet{subgroup_clustered, subgroup_rotate}},
      {"ballot_shuffle", {subgroup_ballot, subgroup_shuffle}},
      {"ballot_relative", {subgroup_ballot, subgroup_shuffle_relative}},
      {"ballot", {subgroup_ballot}},
      {"arithmetic_shuffle", {subgroup_arithmetic, subgroup_shuffle}},
      {"arithmetic_relative", {subgroup_arithmetic, subgroup_shuffle_relative}},
      {"arithmetic", {subgroup_arithmetic}},
      {"clustered", {subgroup_clustered}},
      {"vote_shuffle", {subgroup_vote, subgroup_shuffle}},
      {"vote_relative", {subgroup_vote, subgroup_shuffle_relative}},
      {"vote", {subgroup_vote}},
      {"shuffle", {subgroup_shuffle}},
      {"relative", {subgroup_shuffle_relative}},
      {"basic", {}},
  };
  return routes;
}

auto primitives_of(FeatureSet native) {
  return std::pair(passes::subgroup::ballot_route(native, {}),
                   passes::subgroup::move_route(native, {}));
}

TEST(Routes, CoverEveryWayToBuildBallotsAndMoves) {
  std::set<decltype(primitives_of({}))> covered;
  for (const Route& route : known_routes()) {
    covered.insert(primitives_of(route.kept));
  }

  std::vector<FeatureSet> devices = {{}};
  for (const NamedFeature& named : feature_names) {
    for (size_t index = devices.size(); subgroup_features.contains(named.feature) && index-- > 0;) {
      devices.push_back(devices[index] | FeatureSet{named.feature});
    }
  }
  for (const FeatureSet native : devices) {
    EXPECT_TRUE(covered.contains(primitives_of(native))) << to_list(native);
  }
}

}  // namespace

std::vector<Route> all_routes() {
  std::vector<Route> routes = known_routes();
  std::erase_if(routes,
                [](const Route& route) { return !driver_features().contains_all(route.kept); });
  return routes;
}

std::vector<Route> graphics_routes() {
  std::vector<Route> routes = all_routes();
  std::erase_if(routes, [](const Route& route) {
    const auto [ballots, moves] = primitives_of(route.kept);
    return ballots == passes::subgroup::BallotRoute::workgroup_memory ||
           moves == passes::subgroup::MoveRoute::workgroup_memory;
  });
  // Quads cannot be emulated among helper lanes.
  for (Route& route : routes) {
    route.kept.insert(subgroup_quad);
  }
  return routes;
}

uint32_t sampling_seed(const Route& route) {
  const auto index = static_cast<uint32_t>(
      std::ranges::find(known_routes(), route.name, &Route::name) - known_routes().begin());
  const Driver& driver = current_driver();
  const uint32_t column = driver.family == DriverFamily::swiftshader ? 3 : driver.lanes / 8;
  return column * runtime::count_of(known_routes()) + index;
}

}  // namespace downshift::test
