// Every conversion to or from a float, bit for bit against the host's, in each mix of emulated and
// native types.

#include <gtest/gtest.h>

#include "tests/passes/floats/properties.h"
#include "tests/support/features.h"

namespace downshift::test {
namespace {

constexpr std::array all_types = {&f16, &f32, &f64, &i8, &u8, &i16, &u16, &i32, &u32, &i64, &u64};

void check_conversions(FeatureSet force_lower) {
  SCOPED_TRACE("force_lower = " + to_list(force_lower));
  const Gpu gpu({.force_lower = force_lower});
  const auto is_emulated = [&](const NumberType* type) {
    return type->feature && !gpu.native_features().contains(*type->feature);
  };

  Properties properties{.inputs = {all_types.begin(), all_types.end()}, .samples = 4096};
  properties.generate = [](Random& random) {
    std::vector<uint64_t> bits(all_types.size());
    std::ranges::transform(all_types, bits.begin(),
                           [&](auto* type) { return type->random(random); });
    return bits;
  };
  for (size_t source = 0; source < all_types.size(); ++source) {
    const NumberType* from = all_types[source];
    for (const NumberType* to : all_types) {
      if (from == to || !(from->is_float() || to->is_float()) ||
          !(is_emulated(from) || is_emulated(to))) {
        continue;
      }
      // Every third is a vector.
      const std::string value = "v" + std::to_string(source);
      if (properties.list.size() % 3 == 0) {
        properties.list.push_back({std::string(from->vector_prefix) + "vec2(" + value + ", 3)", to,
                                   [=](const Reals& v) { return Reals{v[source], 3}; }, 2});
      } else {
        properties.list.push_back({value, to, [=](const Reals& v) { return Reals{v[source]}; }});
      }
    }
  }
  check(gpu, properties);
}

TEST(Conversions, RoundOnceInEveryMix) {
  const FeatureSet integers = {Feature::int8, Feature::int16, Feature::int64};
  const FeatureSet floats = {Feature::float16, Feature::float64};
  check_conversions(integers | floats);
  if (driver_features().contains_all(type_features)) {  // Otherwise there is nothing to mix.
    check_conversions({Feature::float16});
    check_conversions({Feature::float64});
    check_conversions(integers);
  }
}

}  // namespace
}  // namespace downshift::test
