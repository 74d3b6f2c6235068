#include <gmock/gmock.h>

#include "tests/passes/types/mixes.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Each invocation reads what others wrote. The variables take `size` + 24 bytes.
constexpr const char* workgroup_shader = R"(
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint size = 64;
layout(binding = 1) buffer Out { uint sums[]; };
struct Tally { int count; int16_t sign; bool seen; };
shared uint8_t bytes[size - 3];
shared Tally tally;
shared int8_t odd[3];
shared f16vec2 halves[3];
void main() {
  const uint i = gl_LocalInvocationIndex;
  for (uint at = i; at < size - 3; at += 64) { bytes[at] = uint8_t(at * 7); }
  if (i < 3) { odd[i] = int8_t(-i); halves[i] = f16vec2(i, 0.5); }
  if (i == 0) { tally = Tally(0, int16_t(-1), true); }
  barrier();
  atomicAdd(tally.count, 1);
  barrier();
  sums[i] = uint(tally.seen) * (tally.count + tally.sign + odd[i % 3] + int(halves[i % 3].x / halves[2].y)) +
            (uint(bytes[(size - 4) * i / 63]) << 8);
})";

std::string run_with_size(const Gpu& gpu, uint32_t size) {
  const Words code = compile_with_types(workgroup_shader);
  Words expected;
  for (uint32_t i = 0; i < 64; ++i) {
    expected.push_back(63 + i % 3 + ((size - 4) * i / 63 * 7 % 256 << 8));
  }
  EXPECT_EQ(gpu.compute({code, {{0, runtime::bytes_of(size)}}}, {}, 64), expected);
  return gpu.lowered_assembly(code);
}

// The validation layer beneath checks the limit.
TEST(WorkgroupVariables, FitThePresentedLimit) {
  const Gpu gpu({.force_lower = type_features});
  const uint32_t limit = gpu.presented().properties.limits.maxComputeSharedMemorySize;
  EXPECT_THAT(run_with_size(gpu, limit - 24), HasSubstr("OpAtomicOr"));
}

TEST(WorkgroupVariables, NeedNoAtomicsWhereThereIsRoom) {
  const Gpu gpu({.force_lower = type_features});
  EXPECT_THAT(run_with_size(gpu, 1000), Not(HasSubstr("OpAtomicOr")));
}

}  // namespace
}  // namespace downshift::test
