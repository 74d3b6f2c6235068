// The checks for races and barriers.

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/passes/checks/checked_gpu.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Races, AreFoundBetweenEveryPairOfKinds) {
  const std::string source = R"(layout(local_size_x = 64) in;
    #if FAULTY
    #define WAIT
    #else
    #define WAIT barrier()
    #endif
    struct Cell { uint key; uvec2 value; };
    shared uint a[64], b[64], c, d;
    shared Cell cells[64];
    void main() {
      uint i = gl_LocalInvocationIndex;
      a[i] = b[i] = i;
      cells[i] = Cell(0, uvec2(0));
      if (i == 0) c = d = 0;
      barrier();
      if (i == 3) a[9] = 1;
      if (i == 2) o[0] = b[5];  // finds races: invocation 2 reads b[5], which invocation 60 wrote at line 24
      if (i == 1) c = 1;
      atomicAdd(d, 1);
      if (i == 4) cells[7].value.y = 1;
      WAIT;
      if (i == 40) o[1] = a[9];  // finds races: invocation 40 reads a[9], which invocation 3 wrote at line 16 with no barrier between
      if (i == 41) o[2] = cells[7].value.x + cells[7].key;
      if (i == 60) b[5] = 1;
      if (i == 50) c = 2;  // finds races: writes c, which invocation 1 wrote at line 18
      if (i == 63) o[3] = d;  // finds races: reads d, which
      if (i == 42) { Cell whole = cells[7]; o[4] = whole.value.y; }  // finds races: reads cells[7].value.y
    })";
  CheckedGpu gpu;
  gpu.run(source);
  EXPECT_THAT(first_words(gpu.run(source, {CheckedGpu::Twin::corrected}), 5),
              ElementsAre(5, 1, 0, 64, 1));
}

TEST(Races, AreFoundAcrossIterations) {
  const std::string source = R"(layout(local_size_x = 32) in;
    shared uint tile[32];
    void main() {
      uint i = gl_LocalInvocationIndex;
      for (uint round = 0; round < inp[3]; ++round) {
        tile[i] = round + i;
        barrier();
        o[i] += tile[31 - i];  // finds races: wrote at line 6
    #if !FAULTY
        barrier();
    #endif
      }
    })";
  CheckedGpu gpu;
  gpu.run(source);
  EXPECT_EQ(gpu.run(source, {CheckedGpu::Twin::corrected})[1], 93);
}

TEST(Races, AreFoundWhereTheShadowDoesNotFitInWorkgroupMemory) {
  const std::string source = R"(layout(local_size_x = 32) in;
    shared uint cells[8000];
    void main() {
      uint i = gl_LocalInvocationIndex;
      cells[7999 - i] = i + gl_WorkGroupID.x;
      if (FAULTY == 0) barrier();
      if (i == 31) o[gl_WorkGroupID.x] = cells[7990];  // finds races: reads cells[7990], which invocation 9 wrote
    })";
  CheckedGpu gpu;
  gpu.run(source);
  EXPECT_EQ(gpu.run(source, {CheckedGpu::Twin::corrected, 100})[99], 108);
}

TEST(Races, SpareWritesOfOneValue) {
  CheckedGpu({.settings = {{"checks", "races"}}}).run(R"(layout(local_size_x = 32) in;
    shared uint flag, totals[32];
    shared dvec2 halves[16];
    shared int8_t last;
    void main() {
      uint i = gl_LocalInvocationIndex;
      for (uint round = 0; round < inp[2]; ++round) {
        flag = round;
        totals[gl_SubgroupID] = subgroupAdd(i);
        halves[i / 2] = dvec2(1, i / 2);
        last = int8_t(i / 31);  // finds races: writes last
        barrier();
      }
      o[0] = flag + totals[0] + uint(halves[1].y) + last;
    })");
}

constexpr const char* exchange_in_sixteen = R"(layout(local_size_x = 32) in;
    shared uint posted[32];
    void main() {
      uint i = gl_LocalInvocationIndex;
      posted[i] = i;
      if (FAULTY == 0) subgroupBarrier();
      o[i] = posted[i ^ 8];
    })";

std::vector<std::string> races_at(uint32_t size, CheckedGpu::Twin twin) {
  CheckedGpu gpu({.subgroup_size = size, .settings = {{"checks", "races"}}});
  gpu.run_unjudged(exchange_in_sixteen, {twin});
  return gpu.take_messages();
}

TEST(Races, FollowThePresentedSubgroup) {
  using enum CheckedGpu::Twin;
  EXPECT_THAT(races_at(16, faulty),
              ElementsAre(HasSubstr("one subgroup of 16, so this works only in lockstep")));
  EXPECT_THAT(races_at(16, corrected), ElementsAre());
  EXPECT_THAT(races_at(8, corrected),
              ElementsAre(AllOf(HasSubstr("shader.glsl:7: races"), Not(HasSubstr("lockstep")))));
}

TEST(Races, AreLeftUncheckedAloudWhereAtomicsHandOverData) {
  CheckedGpu gpu({.settings = {{"checks", "races"}}});
  gpu.run_unjudged(R"(layout(local_size_x = 8) in;
    shared uint data[8], done;
    void main() {
      if (gl_LocalInvocationIndex == 0) done = 0;
      barrier();
      data[gl_LocalInvocationIndex] = 1;
      memoryBarrierShared();
      if (atomicAdd(done, 1) == 7) o[0] = data[3];
    })",
                   {});
  EXPECT_THAT(gpu.take_messages(), ElementsAre(HasSubstr("may synchronize through atomics")));
}

// Steps in which some invocations read or write cells, with barriers between some steps.
class RandomAccesses {
 public:
  static constexpr uint32_t invocations = 24;
  static constexpr uint32_t cells = 48;

  explicit RandomAccesses(uint64_t seed) {
    Random random(seed);
    for (int step = 0; step < 8; ++step) {
      if (random.word() % 3 == 0) {
        source_ += "barrier();\n";
        interval_.clear();
      }
      add_step(random.word() % 2 == 0, 1 + random.word() % 12, 1 + random.word() % 5,
               random.word() % cells);
    }
  }

  std::string source() const { return source_ + "}"; }
  bool has_race() const { return has_race_; }

 private:
  struct Access {
    uint32_t invocation;
    uint32_t cell;
    bool writes;
  };

  void add_step(bool writes, uint32_t every, uint32_t stride, uint32_t offset) {
    using std::to_string;
    const std::string cell =
        "cells[(i * " + to_string(stride) + " + " + to_string(offset) + ") % 48]";
    source_ += "if (i % " + to_string(every) + " == 0) " +
               (writes ? cell + " = i;\n" : "o[i] += " + cell + ";\n");
    for (uint32_t i = 0; i < invocations; i += every) {
      const Access access = {i, (i * stride + offset) % cells, writes};
      has_race_ |= std::ranges::any_of(interval_, [&](const Access& other) {
        return other.cell == access.cell && other.invocation != i && (other.writes || writes);
      });
      interval_.push_back(access);
    }
  }

  std::string source_ =
      "layout(local_size_x = 24) in; shared uint cells[48];\n"
      "void main() { uint i = gl_LocalInvocationIndex;\n";
  std::vector<Access> interval_;
  bool has_race_ = false;
};

TEST(Races, AreFoundInExactlyTheRandomProgramsThatHaveOne) {
  CheckedGpu gpu({.settings = {{"checks", "races"}}});
  std::array<uint32_t, 2> seen = {};
  for (uint64_t seed = 0; std::ranges::min(seen) < 4 * effort(); ++seed) {
    const RandomAccesses program(seed);
    if (seen.at(program.has_race() ? 1 : 0)++ < 4 * effort()) {
      gpu.run_unjudged(program.source(), {});
      EXPECT_EQ(!gpu.take_messages().empty(), program.has_race()) << program.source();
    }
  }
}

TEST(Barriers, ThatDivergeAreFoundWithoutAHang) {
  const std::string source = R"(layout(local_size_x = 64) in;
    void wait() {
      barrier();  // finds barriers: only 32 of 64
    }
    void main() {
      uint i = gl_LocalInvocationIndex;
      for (uint k = 0; k < 2 + i / 32; ++k) wait();
      atomicAdd(o[0], 1);
    })";
  EXPECT_EQ(CheckedGpu().run(source, {.workgroups = 2})[0], 128);
  EXPECT_EQ(CheckedGpu({.subgroup_size = 32}).run(source)[0], 64);
}

TEST(Barriers, ThatAllReachAreSilentThoughNothingProvesIt) {
  const std::string source = R"(layout(local_size_x = 20) in;
    shared uint left;
    void main() {
      uint i = gl_LocalInvocationIndex;
      if (i == 7) left = inp[3] + gl_WorkGroupID.x;
      barrier();
      if (left == 4) return;
      while (left > 0) {
        barrier();
        if (i == left) --left;
        atomicAdd(o[0], 1);
        barrier();
      }
    })";
  EXPECT_EQ(CheckedGpu({.settings = {{"checks", "barriers"}}}).run(source, {.workgroups = 3})[0],
            20 * (3 + 5));
}

}  // namespace
}  // namespace downshift::test
