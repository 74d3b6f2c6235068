#include "passes/quirks/mediump.h"

#include <algorithm>
#include <cmath>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/quirks/float_rules.h"
#include "passes/quirks/halves.h"
#include "passes/quirks/loose_functions.h"
#include "passes/quirks/narrowing.h"

namespace downshift::passes::quirks {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Type;
using ir::Value;
using spv::Op;

// Whether the variable is relaxed, or a struct member on the way from it.
bool points_to_relaxed(ir::Module& module, Id pointer) {
  const auto [root, indices] = ir::access_path(module, pointer);
  if (root->is(Op::OpVariable, Op::OpFunctionParameter) && is_relaxed(module, root->result())) {
    return true;
  }
  if (indices.empty()) {
    return false;
  }
  Type type = Type(module, root->type).pointee();
  for (const Id index : indices) {
    uint32_t member = 0;
    if (type.is(Op::OpTypeStruct)) {
      member = static_cast<uint32_t>(ir::known_integer(module, index).value_or(0));
      if (ir::Decorations(module, type.id())
              .member(member)
              .has(spv::Decoration::RelaxedPrecision)) {
        return true;
      }
    } else if (!type.is(Op::OpTypeArray, Op::OpTypeRuntimeArray)) {
      return false;
    }
    type = type.element(member);
  }
  return false;
}

// For what floats and integers have in common: memory, calls, moves and texels. An image
// instruction keeps its coordinates, since its decoration is about the texel.
std::optional<Treatment> treatment_of_move(const Instruction& instruction) {
  ir::Module& module = instruction.module();
  const bool is_decorated = is_relaxed(module, instruction.result());
  if (instruction.is(Op::OpStore)) {
    return Treatment{.operands = points_to_relaxed(module, instruction.id(0))};
  }
  if (instruction.is(Op::OpLoad)) {
    return Treatment{.result = is_decorated || points_to_relaxed(module, instruction.id(0))};
  }
  if (instruction.is(Op::OpReturnValue)) {
    return Treatment{.operands = is_relaxed(module, instruction.block()->function().id())};
  }
  const bool reads_texel =
      instruction.opcode >= Op::OpImageSampleImplicitLod && instruction.opcode <= Op::OpImageRead;
  const bool is_composite =
      instruction.opcode >= Op::OpVectorExtractDynamic && instruction.opcode <= Op::OpTranspose;
  if (reads_texel || is_composite || instruction.is(Op::OpPhi, Op::OpSelect, Op::OpFunctionCall)) {
    return Treatment{.result = is_decorated};
  }
  return std::nullopt;
}

class MediumFloats final : public NumberFormat {
 public:
  explicit MediumFloats(const QuirkOptions& options)
      : flushes_(options.enabled.contains(Quirk::flush_denormals) &&
                 !options.keeps_subnormal_halves) {}

  bool applies_to(Type scalar) const override { return float_width(scalar) == 32; }

  bool contains(Type /*scalar*/, uint64_t bits) const override {
    const double value = ir::bits_to_float(bits, 32);
    return value == 0 || (std::abs(value) >= 0x1p-14 &&
                          ir::bits_to_float(ir::float_to_bits(value, 16), 16) == value);
  }

  Treatment treatment_of(const Instruction& instruction) const override {
    if (const auto treatment = treatment_of_move(instruction)) {
      return *treatment;
    }
    ir::Module& module = instruction.module();
    if (!is_relaxed(module, instruction.result()) || instruction.is(Op::OpBitcast)) {
      return {};
    }
    // The decoration on an integer result, as of a conversion, says nothing about float operands.
    return {.operands =
                computes_with_floats(instruction) && !Type(module, instruction.type).is_integer(),
            .result = true};
  }

  Value narrow(Value value, const Instruction& instruction) const override {
    const bool truncates = has_float_mode(instruction, spv::ExecutionMode::RoundingModeRTZ, 32);
    const Subnormals subnormals = subnormals_of(value, instruction);
    return value.builder().call({"mediump", subnormals}, {value}, [&](ir::Builder&, Value x) {
      return truncates ? truncated_half(x, subnormals) : nearest_half(x, subnormals);
    });
  }

 private:
  Subnormals subnormals_of(Value value, const Instruction& instruction) const {
    if (flushes_ && !has_float_mode(instruction, spv::ExecutionMode::DenormPreserve, 32)) {
      return Subnormals::flushed;
    }
    const bool is_sum =
        value.id() == instruction.result() && instruction.is(Op::OpFAdd, Op::OpFSub);
    return is_sum ? Subnormals::exact : Subnormals::rounded;
  }

  bool flushes_;
};

// How an integer operation reads the upper bits of its operands.
enum class UpperBits { ignored, as_signed, as_unsigned };

// Nothing for an operation that has no 16-bit form. Compilers also decorate packing, bit fields,
// ballots and sizes after the precision of their operands, and drivers leave those at 32 bits.
std::optional<UpperBits> upper_bits_in(const Instruction& instruction) {
  const auto function = ir::glsl_instruction(instruction);
  if (instruction.is(Op::OpSDiv, Op::OpSRem, Op::OpSMod, Op::OpShiftRightArithmetic) ||
      function == GLSLstd450SAbs || function == GLSLstd450SSign || function == GLSLstd450SMin ||
      function == GLSLstd450SMax || function == GLSLstd450SClamp) {
    return UpperBits::as_signed;
  }
  if (instruction.is(Op::OpUDiv, Op::OpUMod, Op::OpShiftRightLogical) ||
      function == GLSLstd450UMin || function == GLSLstd450UMax || function == GLSLstd450UClamp) {
    return UpperBits::as_unsigned;
  }
  if (instruction.is(Op::OpIAdd, Op::OpISub, Op::OpIMul, Op::OpSNegate, Op::OpShiftLeftLogical,
                     Op::OpBitwiseAnd, Op::OpBitwiseOr, Op::OpBitwiseXor, Op::OpNot,
                     Op::OpConvertFToS, Op::OpConvertFToU, Op::OpGroupNonUniformIAdd,
                     Op::OpGroupNonUniformIMul)) {
    return UpperBits::ignored;
  }
  return std::nullopt;
}

class MediumIntegers final : public NumberFormat {
 public:
  bool applies_to(Type scalar) const override {
    return scalar.is(Op::OpTypeInt) && scalar.width() == 32;
  }

  bool contains(Type scalar, uint64_t bits) const override {
    return static_cast<uint32_t>(bits + (scalar.is_signed() ? 0x8000 : 0)) <= 0xFFFF;
  }

  Treatment treatment_of(const Instruction& instruction) const override {
    if (const auto treatment = treatment_of_move(instruction)) {
      return *treatment;
    }
    ir::Module& module = instruction.module();
    const auto upper_bits = upper_bits_in(instruction);
    if (!upper_bits || !is_relaxed(module, instruction.result())) {
      return {};
    }
    // narrow() extends by the operand's type, which SPIR-V lets differ from the operation's.
    const auto extends_alike = [&](ir::Operand operand) {
      const Id type = operand.is_id() ? module.definition(operand.id()).type : Id::none;
      return type == Id::none ||
             Type(module, type).is_signed() == (upper_bits == UpperBits::as_signed);
    };
    return {.operands = upper_bits != UpperBits::ignored &&
                        std::ranges::all_of(instruction.operands, extends_alike),
            .result = true};
  }

  Value narrow(Value value, const Instruction& /*instruction*/) const override {
    return value.type().is_signed() ? value << 16 >> 16 : value & 0xFFFF;
  }
};

// A parameter that is passed by value has no load to narrow it, so it gets a relaxed copy.
void copy_relaxed_parameters(ir::Module& module) {
  for (ir::Function& function : module.functions) {
    for (const Instruction* parameter : function.parameters()) {
      const Id id = parameter->result();
      if (!is_relaxed(module, id) || type_of(module, id).is_pointer()) {
        continue;
      }
      const std::vector<Instruction*> users = module.users(id);
      ir::Builder b = ir::Builder::at_start(function.entry_block());
      const Id copy = b.emit(Op::OpCopyObject, type_of(module, id), {id}).id();
      ir::Decorations(module, copy).add(spv::Decoration::RelaxedPrecision);
      for (Instruction* user : users) {
        if (!ir::is_debug_info(*user)) {
          user->map_ids([&](Id operand) { return operand == id ? copy : operand; });
        }
      }
    }
  }
}

}  // namespace

bool is_left_to_mediump(const Instruction& instruction, const QuirkOptions& options) {
  ir::Module& module = instruction.module();
  return options.enabled.contains(Quirk::mediump) && is_relaxed(module, instruction.result()) &&
         float_width(Type(module, instruction.type)) == 32;
}

ir::Change narrow_mediump(ir::Module& module, const QuirkOptions& options, ir::IdRange check_code) {
  copy_relaxed_parameters(module);
  ir::Change change = spell_out_relaxed_lengths(module);
  change |= narrow_values(module, MediumFloats(options), check_code);
  change |= narrow_values(module, MediumIntegers(), check_code);
  // Otherwise a driver could add an approximation of its own, and results would differ by driver.
  for_each_instruction(module, [&](const Instruction& instruction) {
    if (change == ir::Change::changed && computes_with_floats(instruction)) {
      ir::Decorations(module, instruction.result()).remove(spv::Decoration::RelaxedPrecision);
    }
  });
  return change;
}

}  // namespace downshift::passes::quirks
