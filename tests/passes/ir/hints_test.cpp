#include "passes/lower.h"
#include "tests/passes/ir/modules.h"

namespace downshift::test {
namespace {

using testing::ElementsAre;
using Control = spv::LoopControlMask;

// The controls of the loops that remain once halves are emulated.
std::vector<Control> loop_controls_after_lowering(const std::string& body) {
  const std::vector<uint32_t> code =
      runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
    #extension GL_EXT_control_flow_attributes : require
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) buffer Data { uint o[]; };
    f16vec2 grow(f16vec2 x) { return fma(x, x, x); }
    void main() { f16vec2 x = f16vec2(o[0]); )" + body + " o[1] = uint(x.x); }");
  passes::Options options{.validate = true};
  options.target.features.erase(Feature::float16);
  const auto module = ir::read(std::get<passes::Lowered>(passes::lower(code, options)).words);
  std::vector<Control> controls;
  for (const ir::Instruction* merge : find_all(*module, spv::Op::OpLoopMerge)) {
    controls.push_back(merge->literal<Control>(2));
  }
  return controls;
}

TEST(Hints, GoFromEveryLoopAroundGrownCode) {
  EXPECT_THAT(loop_controls_after_lowering(R"(
                [[unroll]] for (int i = 0; i < 16; ++i)
                  [[unroll]] for (int j = 0; j < 32; ++j) x = grow(grow(x));)"),
              ElementsAre(Control::MaskNone, Control::MaskNone));
}

TEST(Hints, StayWhereLittleChangedOrTheyForbidUnrolling) {
  EXPECT_THAT(loop_controls_after_lowering(R"(
                [[unroll]] for (int i = 2; i < 16; ++i) o[i] += 3;
                [[dont_unroll]] for (int j = 0; j < 32; ++j) x = grow(x);)"),
              ElementsAre(Control::Unroll, Control::DontUnroll));
}

}  // namespace
}  // namespace downshift::test
