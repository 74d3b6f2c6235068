#include "passes/ir/grammar.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/module.h"

namespace downshift::ir {
namespace {

using spv::Op;

constexpr OpClass class_named(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"", "Arithmetic", "Atomic", "Barrier", "Bit", "Composite", "Constant-Creation",
       "Control-Flow", "Conversion", "Debug", "Derivative", "Function", "Group", "Image", "Memory",
       "Non-Uniform", "Primitive", "Relational_and_Logical", "Type-Declaration"});
  static_assert(names.size() == static_cast<size_t>(OpClass::type) + 1);
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? OpClass::other : static_cast<OpClass>(found - names.begin());
}

struct GrammarEntry {
  OpClass kind = OpClass::other;
  bool is_core = false;
};

// NOLINTNEXTLINE(readability-function-size): the cases are generated.
GrammarEntry look_up(Op opcode) {
  switch (static_cast<uint32_t>(opcode)) {
#define DOWNSHIFT_INSTRUCTION(number, name, core) \
  case number:                                    \
    return {std::integral_constant<OpClass, class_named(name)>::value, (core) != 0};
#include "instructions.inc"  // NOLINT(bugprone-branch-clone)
#undef DOWNSHIFT_INSTRUCTION
    default:
      return {};
  }
}

bool is_volatile_load(const Instruction& load) {
  return load.operands.size() > 1 &&
         (load.literal(1) & static_cast<uint32_t>(spv::MemoryAccessMask::Volatile)) != 0;
}

}  // namespace

OpClass class_of(Op opcode) {
  return look_up(opcode).kind;
}

bool is_core(Op opcode) {
  return look_up(opcode).is_core;
}

bool is_non_semantic(const Instruction& instruction) {
  return instruction.is(Op::OpExtInst, Op::OpExtInstWithForwardRefsKHR) &&
         instruction.is_from_set("NonSemantic.");
}

bool is_pure(const Instruction& instruction) {
  if (instruction.is(Op::OpExtInst)) {
    // These five go through a pointer.
    const std::optional<GLSLstd450> function = glsl_instruction(instruction);
    return function && function != GLSLstd450Modf && function != GLSLstd450Frexp &&
           function != GLSLstd450InterpolateAtCentroid &&
           function != GLSLstd450InterpolateAtSample && function != GLSLstd450InterpolateAtOffset;
  }
  const auto [kind, core] = look_up(instruction.opcode);
  return core &&
         (kind == OpClass::arithmetic || kind == OpClass::bit || kind == OpClass::composite ||
          kind == OpClass::conversion || kind == OpClass::relational ||
          instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpPtrAccessChain,
                         Op::OpArrayLength, Op::OpImageTexelPointer, Op::OpPtrEqual,
                         Op::OpPtrNotEqual, Op::OpPtrDiff, Op::OpSampledImage, Op::OpImage,
                         Op::OpUndef));
}

bool has_side_effects(const Instruction& instruction) {
  if (instruction.is(Op::OpLoad)) {
    return is_volatile_load(instruction);
  }
  const auto [kind, core] = look_up(instruction.opcode);
  const bool only_reads =
      core && instruction.result() != Id::none &&
      (kind == OpClass::derivative || kind == OpClass::image || kind == OpClass::non_uniform);
  return !only_reads && !instruction.is(Op::OpPhi, Op::OpVariable) && !is_pure(instruction);
}

}  // namespace downshift::ir
