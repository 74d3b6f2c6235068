#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace downshift::test {

// The same numbers with every standard library, which <random>'s distributions do not promise.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  uint32_t word() { return static_cast<uint32_t>(bits()); }
  uint32_t below(size_t limit) { return static_cast<uint32_t>(bits() % limit); }
  bool one_in(uint32_t odds) { return below(odds) == 0; }

  template <typename Container>
  const auto& among(const Container& choices) {
    return choices[below(std::size(choices))];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace downshift::test
