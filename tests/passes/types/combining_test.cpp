// Narrow stores that are held back, so that those which fill a word become one plain store.

#include <gmock/gmock.h>

#include "tests/passes/types/mixes.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr uint32_t invocations = 24;

// Each invocation has `span` bytes to itself, which it sees through two variables. With an odd
// span, it shares its first and last words with its neighbours.
constexpr const char* frame = R"(
layout(local_size_x = 24) in;
layout(binding = 0) readonly buffer In { uint zero; };
layout(binding = 1) buffer Out { uint sums[24]; uint8_t bytes[]; };
layout(binding = 1) buffer Again { uint unused[24]; uint8_t again[]; };
uint peek(uint at) { return bytes[at]; }
void main() {
  const uint id = gl_GlobalInvocationID.x;
  const uint base = id * ${span}u;
  uint sum = id;
${body}
  sums[id] = sum;
})";

// A random shader, made together with its result.
class Program {
 public:
  Program(uint64_t seed, uint32_t span)
      : random_(seed), span_(span), bytes_(size_t{invocations} * span) {
    for (uint32_t id = 0; id < invocations; ++id) {
      sums_.push_back(id);
    }
    for (uint32_t count = 0; count < 14; ++count) {
      add_statement();
    }
  }

  std::string glsl() const {
    return substitute(frame, {{"span", std::to_string(span_)}, {"body", body_}});
  }

  Words output() const {
    Words words = sums_;
    words.resize(invocations + bytes_.size() / 4);
    std::memcpy(&words[invocations], bytes_.data(), bytes_.size());
    return words;
  }

 private:
  using Step = std::function<void(uint32_t id, uint32_t& sum, uint8_t* own)>;

  void add(const std::string& pattern, uint32_t at, uint32_t count, const Step& step) {
    body_ +=
        substitute(pattern, {{"at", std::to_string(at)}, {"count", std::to_string(count)}}) + '\n';
    for (uint32_t id = 0; id < invocations; ++id) {
      step(id, sums_[id], &bytes_[id * span_ + at]);
    }
  }

  static void put(uint32_t& sum, uint8_t& byte) {
    sum = sum * 5 + 77;
    byte = static_cast<uint8_t>(sum);
  }

  void add_statement() {
    const uint32_t count = 1 + random_.below(6);
    const uint32_t at = random_.below(span_ - count + 1);
    const Step put_one = [](uint32_t, uint32_t& sum, uint8_t* own) { put(sum, *own); };
    const Step get_one = [](uint32_t, uint32_t& sum, const uint8_t* own) { sum += *own; };
    switch (random_.below(10)) {
      case 0:
        add("sum += bytes[base + ${at}];", at, 1, get_one);
        break;
      case 1:
        add("sum += again[base + ${at}];", at, 1, get_one);
        break;
      case 2:
        add("sum += peek(base + ${at} + zero);", at, 1, get_one);
        break;
      case 3:
        add("again[base + ${at}] = uint8_t(sum = sum * 5 + 77);", at, 1, put_one);
        break;
      case 4:
        add("bytes[base + zero + ${at}] = uint8_t(sum = sum * 5 + 77);", at, 1, put_one);
        break;
      case 5:
        add("for (uint k = 0; k < ${count} + id % 2 - 1; ++k) { sum += bytes[base + ${at}]; "
            "bytes[base + ${at} + k] = uint8_t(sum = sum * 5 + 77); }",
            at, count, [&](uint32_t id, uint32_t& sum, uint8_t* own) {
              for (uint32_t k = 0; k < count + id % 2 - 1; ++k) {
                sum += *own;
                put(sum, own[k]);
              }
            });
        break;
      case 6:
        add("if (id % 3 != 0) { bytes[base + ${at}] = uint8_t(sum = sum * 5 + 77); }", at, 1,
            [](uint32_t id, uint32_t& sum, uint8_t* own) {
              if (id % 3 != 0) {
                put(sum, *own);
              }
            });
        break;
      default:
        for (uint32_t k = 0; k < count; ++k) {
          add("bytes[base + ${at}] = uint8_t(sum = sum * 5 + 77);", at + k, 1, put_one);
        }
    }
  }

  Random random_;
  uint32_t span_;
  std::string body_;
  Words sums_;
  std::vector<uint8_t> bytes_;
};

TEST(CombinedStores, KeepTheOrderOfRandomLoadsAndStores) {
  const Gpu gpu({.force_lower = type_features});
  for (uint32_t index = 0; index < 8 * effort(); ++index) {
    const uint64_t seed = uint64_t{current_driver().lanes} << 32 | index;
    const Program program(seed, index % 4 == 3 ? 7 : 8);
    const Words expected = program.output();
    ASSERT_EQ(gpu.compute({compile_with_types(program.glsl())}, {0}, expected.size()), expected)
        << "seed " << seed << program.glsl();
  }
}

TEST(CombinedStores, ThatFillAWordNeedNoAtomics) {
  const Gpu gpu({.force_lower = type_features});
  const Words code = compile_with_types(R"(
    layout(local_size_x = 2) in;
    struct Mixed { uint8_t a; uint8_t b; float16_t c; };
    layout(binding = 0) readonly buffer In { uint8_t given[]; };
    layout(binding = 1) buffer Out { uint8_t bytes[8]; uint16_t shorts[4]; Mixed mixed[]; };
    void main() {
      uint at = gl_GlobalInvocationID.x << 2;
      bytes[at + 3] = given[at];
      shorts[gl_GlobalInvocationID.x * 2] = 0x1111us;
      bytes[at | 1] = given[at + 1];
      bytes[at] += uint8_t(9);
      shorts[gl_GlobalInvocationID.x * 2 + 1] = 0x2222us;
      bytes[4 * (gl_GlobalInvocationID.x + 1) - 2] = given[at + 2];
      mixed[at / 4].c = 1.0hf;
      mixed[at / 4].a = uint8_t(1);
      mixed[at / 4].b = uint8_t(2);
    })");
  EXPECT_EQ(gpu.compute({code}, {0x04030201, 0x08070605}, 6),
            (Words{0x01030209, 0x05070609, 0x22221111, 0x22221111, 0x3C000201, 0x3C000201}));
  EXPECT_THAT(gpu.lowered_assembly(code), Not(HasSubstr("OpAtomic")));
}

TEST(CombinedStores, ReachOthersByABarrierAndMemoryByAnEarlyReturn) {
  const Gpu gpu({.force_lower = type_features});
  const Words code = compile_with_types(R"(
    layout(local_size_x = 2) in;
    layout(binding = 1) buffer Out { uint8_t bytes[12]; uint8_t copies[12]; };
    void main() {
      const uint id = gl_LocalInvocationIndex;
      for (uint k = 0; k < 6; ++k) { bytes[6 * id + k] = uint8_t(6 * id + k + 1); }
      memoryBarrierBuffer();
      barrier();
      for (uint k = 0; k < 6; ++k) {
        if (id == 1 && k == 5) { return; }
        copies[6 * id + k] = bytes[6 * (1 - id) + k];
      }
    })");
  EXPECT_EQ(gpu.compute({code}, {}, 6),
            (Words{0x04030201, 0x08070605, 0x0C0B0A09, 0x0A090807, 0x02010C0B, 0x00050403}));
  EXPECT_THAT(gpu.lowered_assembly(code), HasSubstr("downshift_gather_store"));
}

// Whole words, words with an inactive lane, and words that straddle two quads, in either order.
TEST(CombinedStores, OfNeighbouringLanesTouchOnlyTheirOwnBytes) {
  const Gpu gpu({.force_lower = type_features});
  const Words code = compile_with_types(R"(
    layout(local_size_x = 30) in;
    layout(binding = 0) readonly buffer In { uint skipped; uint start; uint flip; };
    layout(binding = 1) buffer Out { uint8_t bytes[40]; uint16_t shorts[40]; uint8_t seen[40]; };
    void main() {
      const uint id = gl_LocalInvocationIndex;
      const uint at = (id ^ flip) + start;
      if ((skipped >> id & 1) == 0) {
        bytes[at] = uint8_t(0xFF);
        shorts[at] = uint16_t(id + 0x100);
        bytes[at] = uint8_t(id + 1);
        seen[at] = bytes[at];
      }
    })");
  Random random(current_driver().lanes);
  for (uint32_t round = 0; round < 12 * effort(); ++round) {
    const uint32_t skipped = round % 3 == 0 ? 0 : 1U << random.below(30) | 1U << random.below(30);
    const uint32_t start = round % 2 == 0 ? 4 : random.below(8);
    const uint32_t flip = random.one_in(2) ? 0 : random.below(8);
    std::vector<uint8_t> bytes(160);
    for (uint32_t id = 0; id < 30; ++id) {
      const size_t at = (id ^ flip) + start;
      if ((skipped >> id & 1) == 0) {
        bytes[at] = bytes[120 + at] = static_cast<uint8_t>(id + 1);
        bytes[40 + 2 * at] = static_cast<uint8_t>(id);
        bytes[41 + 2 * at] = 1;
      }
    }
    Words expected(bytes.size() / 4);
    std::memcpy(expected.data(), bytes.data(), bytes.size());
    ASSERT_EQ(gpu.compute({code}, {skipped, start, flip}, expected.size()), expected)
        << skipped << ' ' << start << ' ' << flip;
  }
  EXPECT_THAT(gpu.lowered_assembly(code), HasSubstr("store_with_neighbours"));
}

TEST(CombinedStores, LeaveCoherentMemoryAlone) {
  const Gpu gpu({.force_lower = type_features});
  const Words code = compile_with_types(R"(
    layout(binding = 1) coherent buffer Out { uint8_t flags[4]; };
    void main() { flags[0] = uint8_t(1); flags[1] = uint8_t(2); flags[2] = uint8_t(3); flags[3] = uint8_t(4); })");
  EXPECT_EQ(gpu.compute({code}, {}, 1), Words{0x04030201});
  EXPECT_EQ(count_occurrences(gpu.lowered_assembly(code), "OpAtomicOr"), 4U);
}

}  // namespace
}  // namespace downshift::test
