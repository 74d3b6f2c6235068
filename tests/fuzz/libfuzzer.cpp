// libFuzzer's entry points, for the target that DOWNSHIFT_FUZZ_TARGET names.

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "tests/fuzz/mutate.h"
#include "tests/fuzz/targets.h"

#ifndef DOWNSHIFT_FUZZ_TARGET
#define DOWNSHIFT_FUZZ_TARGET try_module
#endif

namespace fuzz = downshift::test::fuzz;

extern "C" {

size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  fuzz::DOWNSHIFT_FUZZ_TARGET({data, size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  downshift::test::Random random(seed);
  constexpr bool takes_modules =
      std::is_same_v<decltype(fuzz::DOWNSHIFT_FUZZ_TARGET), decltype(fuzz::try_module)>;
  if (!takes_modules || random.one_in(20)) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  std::vector<uint32_t> words = fuzz::words_in({data, size});
  fuzz::mutate_module(words, random);
  size = std::min(words.size() * sizeof(uint32_t), max_size);
  std::memcpy(data, words.data(), size);
  return size;
}
}
