#include "tests/passes/subgroup/cases.h"

#include <bit>
#include <stdexcept>

namespace downshift::test {

Cases operator+(Cases first, const Cases& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Cases typed_cases(Type type, uint32_t turn, uint32_t lanes) {
  const auto cluster_sizes = static_cast<uint32_t>(std::bit_width(lanes));
  const uint32_t cluster_size = 1U << turn % cluster_sizes;
  return arithmetic_cases(type, cluster_size) + move_cases(type, cluster_size);
}

bool needs_four_lanes(const Case& one) {
  return one.needs.contains(Feature::subgroup_quad) || one.glsl == "subgroupBroadcast(x, 2u)";
}

Cases matching(const Cases& cases, std::string_view text) {
  Cases found = cases;
  std::erase_if(found, [&](const Case& one) { return one.glsl.find(text) == std::string::npos; });
  if (found.empty()) {
    throw std::invalid_argument("no case contains " + std::string(text));
  }
  return found;
}

Cases emulated(Cases cases, FeatureSet native) {
  std::erase_if(cases, [&](const Case& one) { return native.contains_all(one.needs); });
  return cases;
}

Cases sample(const Cases& cases, size_t stride, size_t phase) {
  Cases some;
  for (size_t index = phase % stride; index < cases.size(); index += stride) {
    some.push_back(cases[index]);
  }
  return some;
}

}  // namespace downshift::test
