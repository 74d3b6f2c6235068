#include "passes/ir/analysis/uniformity.h"

#include "passes/ir/transform/promote_locals.h"
#include "tests/passes/ir/modules.h"

namespace downshift::test {
namespace {

using enum ir::Divergence;

// In each shader, one atomicAdd(o[0], value) is the probe.
struct Probe {
  const char* code;
  ir::Divergence value;
  ir::Divergence control;
};

constexpr auto probes = std::to_array<Probe>({
    {"void main() { P(n + gl_WorkGroupID.x + inp[n]); }", none, none},
    {"void main() { P(inp[id]); }", invocations, none},
    {"void main() { P(o[1]); }", subgroups, none},
    {"void main() { P(subgroupAdd(id) + n); }", subgroups, none},
    {"void main() { P(subgroupInclusiveAdd(n)); }", invocations, none},
    {"void main() { if (gl_SubgroupID == 0) P(n); }", none, subgroups},
    {"void main() { if (id > 3) { o[1] = 1; } P(n); }", none, none},
    {"void main() { uint x = 0; if (n > 3) x = 1; P(x); }", none, none},
    {"void main() { uint x = 0; if (id > 3) x = 1; P(x); }", invocations, none},
    {"void main() { if (id > 3) { uint x = 0; if (n > 3) x = 1; P(x); } }", none, invocations},
    {"void main() { if (id > 3) return; P(n); }", none, invocations},
    {"void main() { if (n > 3) return; P(n); }", none, none},
    {"void main() { if (n > 3) { if (id > 3) return; } P(n); }", none, invocations},
    {"void main() { uint x = 0; switch (id) { case 0: x = 1; default: P(x); } }", invocations,
     invocations},
    {"void main() { for (uint i = 0; i < n; ++i) P(i); }", none, none},
    {"void main() { for (uint i = 0; i < id; ++i) P(i); }", none, invocations},
    {"void main() { uint i = 0; while (i < id) ++i; P(i); }", invocations, none},
    {"void main() { uint i = 0; while (subgroupAny(i < id)) ++i; P(i); }", subgroups, none},
    {"void main() { for (uint i = 0; i < n; ++i) { P(i); if (id > 3) break; } }", none,
     invocations},
    {"void main() { for (uint i = 0; i < n; ++i) { P(i); if (id > 3) continue; o[1] = 1; } }", none,
     none},
    {"void main() { for (uint i = 0; i < n; ++i) { if (id > 3) continue; P(i); } }", none,
     invocations},
    {"void main() { uint i = 0; for (;; ++i) { if (id > i) continue; if (n > 3) break; } P(i); }",
     invocations, none},
    {"void main() { for (uint i = 0; i < n; ++i) { while (n > i) { if (id > 3) return; } } P(n); }",
     none, invocations},
    {"uint f(uint x) { return x + 1; } void main() { P(f(n)); }", none, none},
    {"uint f(uint x) { return x + 1; } void main() { P(f(id)); }", invocations, none},
    {"uint f() { if (id > 3) return 1; return 2; } void main() { P(f()); }", invocations, none},
    {"void f() { P(n); } void main() { if (id > 3) f(); }", none, invocations},
    {"void f(out uint x) { x = id; } void main() { uint x; f(x); P(x); }", invocations, none},
    {"uint g; void f() { g = 1; } void main() { g = 0; if (id > 3) f(); P(g); }", invocations,
     none},
    {"void main() { uint a[2] = {0, 0}; a[id & 1] = 1; P(a[0]); }", invocations, none},
    {"void main() { float w; modf(float(id), w); P(uint(w)); }", invocations, none},
});

TEST(Uniformity, FindsTheDivergenceOfValuesAndOfControl) {
  for (const Probe& probe : probes) {
    SCOPED_TRACE(probe.code);
    const auto module =
        ir::read(small_shader("#define P(x) atomicAdd(o[0], x)\n" + std::string(probe.code)));
    for (ir::Function& function : module->functions) {
      promote_locals(function);
    }
    const ir::Instruction& add = *find_all(*module, spv::Op::OpAtomicIAdd).at(0);
    const ir::Uniformity uniformity(*module);
    EXPECT_EQ(uniformity.of(add.id(3), *add.block()), probe.value);
    EXPECT_EQ(uniformity.of_control(*add.block()), probe.control);
  }
}

TEST(Uniformity, ADiscardInACalleeMakesTheCallerDivergent) {
  const auto module = ir::read(runtime::compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, R"(#version 460
    layout(location = 0) out float color;
    void clip() { if (gl_FragCoord.x > 4) discard; }
    void main() { clip(); color = dFdx(gl_FragCoord.y); })"));
  const ir::Block& block = *find_all(*module, spv::Op::OpDPdx).at(0)->block();
  EXPECT_EQ(ir::Uniformity(*module).of_control(block), invocations);
}

}  // namespace
}  // namespace downshift::test
