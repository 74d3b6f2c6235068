#include <algorithm>

#include "passes/ir/transform/dead_code.h"
#include "passes/ir/transform/inline.h"
#include "passes/ir/transform/promote_locals.h"
#include "tests/passes/ir/modules.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

using spv::Op;
using testing::IsEmpty;

enum class Order { inline_first, promote_first };

// One function in SSA form. Inlining meets SSA values where locals are promoted first.
Words flattened(const Words& code, Order order) {
  const auto module = ir::read(code);
  if (order == Order::promote_first) {
    for (ir::Function& function : module->functions) {
      promote_locals(function);
    }
    write_valid(*module);
  }
  ir::Function& main = module->function(module->entry_points.front().function);
  inline_calls(main, [](const ir::Instruction&) { return true; });
  write_valid(*module);
  promote_locals(main);
  remove_dead_code(*module);
  EXPECT_THAT(find_all(*module, Op::OpFunctionCall), IsEmpty());
  EXPECT_THAT(find_all(*module, Op::OpVariable), IsEmpty());
  EXPECT_EQ(module->functions.first(), module->functions.last());
  return write_valid(*module);
}

TEST(Transforms, KeepWhatRandomProgramsCompute) {
  const Gpu gpu;
  for (uint32_t seed = 0; seed < 8 * effort(); ++seed) {
    const divergent::Program program = divergent::generate(seed, {gpu.lanes(), 2 * gpu.lanes()});
    const std::string source = divergent::to_glsl(program);
    const Words code = flattened(runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source),
                                 seed % 2 == 0 ? Order::inline_first : Order::promote_first);
    Words input(size_t{2} * gpu.lanes());
    std::ranges::generate(input, [random = Random(seed)]() mutable { return random.word(); });
    EXPECT_EQ(gpu.compute({code}, input, input.size()), divergent::evaluate(program, input))
        << source;
  }
}

uint32_t search(uint32_t x) {
  uint32_t last = 0;
  for (uint32_t i = 1; i < 4; ++i) {
    for (uint32_t j = 1;; ++j) {
      if (i * j == x) {
        return 100 * i + j;
      }
      last = i + j;
      if (j == 3) {
        break;
      }
    }
    if (x == 7) {
      return last;
    }
  }
  return 1000 + last;
}

TEST(Transforms, InlineReturnsFromNestedLoopsAndCallsInAContinueConstruct) {
  const Words code = small_shader(R"(
    uint search(uint x) {
      uint last = 0;
      for (uint i = 1; i < 4; ++i) {
        for (uint j = 1;; ++j) {
          if (i * j == x) return 100 * i + j;
          last = i + j;
          if (j == 3) break;
        }
        switch (x) { case 7: return last; }
      }
      return 1000 + last;
    }
    void main() {
      uvec2 sum = uvec2(0);
      for (uint k = 0; k < 2; sum.y += search(id + k), ++k) {}
      o[id] = sum.x + sum.y;
    })");
  Words expected;
  for (uint32_t id = 0; id < 16; ++id) {
    expected.push_back(search(id) + search(id + 1));
  }
  const Gpu gpu;
  for (Order order : {Order::inline_first, Order::promote_first}) {
    EXPECT_EQ(gpu.compute({flattened(code, order)}, {0}, 16), expected);
  }
}

TEST(Transforms, LeaveADiscardingCallInAContinueConstruct) {
  const auto module = ir::read(runtime::compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, R"(#version 460
    void clip() { if (gl_FragCoord.x > 4) discard; }
    void main() { clip(); for (int i = 0; i < 2; clip()) { ++i; } })"));
  inline_calls(module->function(module->entry_points.front().function),
               [](const ir::Instruction&) { return true; });
  write_valid(*module);
  EXPECT_EQ(find_all(*module, Op::OpFunctionCall).size(), 1);
}

TEST(DeadCode, GoesWithItsLoopsOfPhisAndItsWriteOnlyLocals) {
  const auto module = ir::read(small_shader(R"(void main() {
    uint unused = 1;
    uint table[4];
    for (uint i = 0; i < n; ++i) { unused *= inp[i]; table[i & 3] = i - 1; atomicAdd(o[0], 1); }
  })"));
  promote_locals(*module->functions.first());
  EXPECT_EQ(remove_dead_code(*module), ir::Change::changed);
  write_valid(*module);
  for (Op gone : {Op::OpIMul, Op::OpISub, Op::OpVariable, Op::OpStore}) {
    EXPECT_THAT(find_all(*module, gone), IsEmpty()) << spv::OpToString(gone);
  }
  EXPECT_EQ(find_all(*module, Op::OpPhi).size(), 1);
  EXPECT_EQ(find_all(*module, Op::OpAtomicIAdd).size(), 1);
  EXPECT_EQ(remove_dead_code(*module), ir::Change::unchanged);
}

}  // namespace
}  // namespace downshift::test
