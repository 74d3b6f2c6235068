// A short, repeatable run of the module fuzzer, without libFuzzer or sanitizers.

#include <gtest/gtest.h>

#include "tests/fuzz/mutate.h"
#include "tests/fuzz/targets.h"
#include "tests/support/effort.h"
#include "tests/support/files.h"

namespace downshift::test::fuzz {
namespace {

// Runs `change` on each seed a number of times, and lowers each result.
template <typename Change>
void try_seeds(uint32_t rounds, const Change& change) {
  size_t seeds = 0;
  for (const auto& file : std::filesystem::directory_iterator(DOWNSHIFT_SEED_DIR)) {
    const std::vector<uint32_t> seed = read_words(file);
    ++seeds;
    for (uint32_t round = 0; round < rounds * effort(); ++round) {
      std::vector<uint32_t> words = seed;
      words.at(generator_word) = round;
      change(words, round);
      EXPECT_NO_THROW(try_module(
          {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)}))
          << file << ", round " << round;
    }
  }
  EXPECT_GT(seeds, 0u);
}

TEST(Fuzz, SeedsStayValidUnderAnyMixOfSettings) {
  try_seeds(12, [](std::vector<uint32_t>& /*words*/, uint32_t /*round*/) {});
}

TEST(Fuzz, DamagedSeedsAreRefusedOrLowered) {
  try_seeds(24, [](std::vector<uint32_t>& words, uint32_t round) {
    Random random(round);
    mutate_module(words, random);
    words[generator_word] = round;  // Making a plan for other settings is what takes the time.
  });
}

// Damaged modules that only a sanitizer would catch going wrong, so `./dev sanitize` runs this too.
TEST(Fuzz, FindingsAreRefusedOrLowered) {
  for (const auto& file : std::filesystem::directory_iterator(DOWNSHIFT_FINDINGS_DIR)) {
    EXPECT_NO_THROW(try_module(read_text(file))) << file;
  }
}

}  // namespace
}  // namespace downshift::test::fuzz
