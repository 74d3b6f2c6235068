// A short, repeatable run of the module fuzzer, without libFuzzer or sanitizers.

#include <gtest/gtest.h>

#include "tests/fuzz/mutate.h"
#include "tests/fuzz/targets.h"
#include "tests/support/effort.h"
#include "tests/support/files.h"

namespace downshift::test::fuzz {
namespace {

using Verdicts = std::map<Verdict, uint32_t>;

// Runs `change` on each seed a number of times, and lowers each result. The counts are by seed.
template <typename Change>
std::map<std::string, Verdicts> try_seeds(uint32_t rounds, const Change& change) {
  std::map<std::string, Verdicts> verdicts;
  for (const auto& file : std::filesystem::directory_iterator(DOWNSHIFT_SEED_DIR)) {
    const std::vector<uint32_t> seed = read_words(file);
    for (uint32_t round = 0; round < rounds * effort(); ++round) {
      std::vector<uint32_t> words = seed;
      words.at(generator_word) = round;
      change(words, round);
      EXPECT_NO_THROW(++verdicts[file.path().filename()][try_module(
          {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)})])
          << file << ", round " << round;
    }
  }
  EXPECT_FALSE(verdicts.empty());
  return verdicts;
}

TEST(Fuzz, SeedsStayValidUnderAnyMixOfSettings) {
  for (auto& [seed, count] : try_seeds(12, [](auto& /*words*/, uint32_t /*round*/) {})) {
    EXPECT_GT(count[Verdict::lowered], count[Verdict::refused]) << seed;
  }
}

TEST(Fuzz, DamagedSeedsAreRefusedOrLowered) {
  const auto damage = [](std::vector<uint32_t>& words, uint32_t round) {
    Random random(round);
    mutate_module(words, random);
    words[generator_word] = round;  // Making a plan for other settings is what takes the time.
  };
  Verdicts total;
  for (auto& [seed, count] : try_seeds(24, damage)) {
    total[Verdict::lowered] += count[Verdict::lowered];
    total[Verdict::refused] += count[Verdict::refused];
  }
  // Otherwise the damage never gets past the reader, or is no damage.
  EXPECT_GT(total[Verdict::lowered], 0u);
  EXPECT_GT(total[Verdict::refused], 0u);
}

// Damaged modules that only a sanitizer would catch going wrong, so `./dev sanitize` runs this too.
TEST(Fuzz, FindingsAreRefusedOrLowered) {
  for (const auto& file : std::filesystem::directory_iterator(DOWNSHIFT_FINDINGS_DIR)) {
    EXPECT_NO_THROW(try_module(read_text(file))) << file;
  }
}

}  // namespace
}  // namespace downshift::test::fuzz
