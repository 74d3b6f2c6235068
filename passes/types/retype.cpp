#include "passes/types/retype.h"

#include <map>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/globals.h"
#include "passes/types/representation.h"
#include "passes/types/type_set.h"

namespace downshift::passes::types {
namespace {

using spv::Decoration;

// Whether an instruction means the same on the representation as on the number.
bool is_indifferent(const Module& module, const Instruction& instruction) {
  if (instruction.is(Op::OpExtInst, Op::OpExtInstWithForwardRefsKHR)) {
    return module.definition(instruction.id(0)).string(0).starts_with("NonSemantic.");
  }
  const bool holds = instruction.is(Op::OpLoad, Op::OpStore, Op::OpPhi, Op::OpSelect, Op::OpUndef,
                                    Op::OpCopyObject, Op::OpFunctionCall, Op::OpReturnValue);
  const bool arranges =
      instruction.is(Op::OpCompositeConstruct, Op::OpCompositeConstructReplicateEXT,
                     Op::OpCompositeExtract, Op::OpCompositeInsert, Op::OpVectorShuffle,
                     Op::OpVectorExtractDynamic, Op::OpVectorInsertDynamic);
  const bool is_constant =
      instruction.is(Op::OpConstant, Op::OpConstantNull, Op::OpConstantComposite,
                     Op::OpConstantCompositeReplicateEXT);
  const bool is_container =
      instruction.is(Op::OpTypeVector, Op::OpTypeMatrix, Op::OpTypeArray, Op::OpTypeRuntimeArray,
                     Op::OpTypeStruct, Op::OpTypePointer, Op::OpTypeFunction, Op::OpVariable);
  const bool takes_two_words =
      instruction.is(Op::OpReadClockKHR, Op::OpConvertUToAccelerationStructureKHR);
  return holds || arranges || is_constant || is_container || takes_two_words;
}

void refuse_leftovers(Module& module, const ir::Replacements& emulated) {
  const auto check = [&](const Instruction& instruction) {
    const auto check_type = [&](Id type) {
      const auto feature =
          emulated.contains(type) ? arithmetic_feature(Type(module, type)) : std::nullopt;
      if (feature && !is_indifferent(module, instruction)) {
        throw_unsupported(instruction, *feature);
      }
    };
    check_type(instruction.type);
    for (ir::Operand operand : instruction.operands) {
      if (const Instruction* source = operand.is_id() ? module.find(operand.id()) : nullptr) {
        check_type(source->type == Id::none ? source->result() : source->type);
      }
    }
  };
  std::ranges::for_each(module.globals, check);
  for_each_instruction(module, check);
}

ir::Replacements find_representations(Module& module, const Emulation& emulation) {
  ir::Replacements representations;
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpTypeInt, Op::OpTypeFloat, Op::OpTypeVector, Op::OpTypeMatrix)) {
      if (const Type type(module, global.result()); emulation.covers(type)) {
        representations.emplace(type.id(), representation_of(type).id());
      }
    }
  }
  return representations;
}

void convert_constants(Module& module, const ir::Replacements& emulated) {
  for (Instruction& global : module.globals) {
    if (!global.is(Op::OpConstant) || !emulated.contains(global.type)) {
      continue;
    }
    const Instruction& held = module.definition(held_constant(module, global));
    global.become(held.opcode, held.operands);
  }
}

// These would be wrong, or not allowed, on the representation.
void remove_decorations(Module& module, const Emulation& emulation,
                        const ir::Replacements& emulated) {
  const TypeSet changed(module, [&](Type scalar) { return emulation.covers(scalar); });
  const auto is_stale = [&](const Instruction& target, Decoration decoration) {
    switch (decoration) {
      case Decoration::NoSignedWrap:
      case Decoration::NoUnsignedWrap:
      case Decoration::FPRoundingMode:
      case Decoration::FPFastMathMode:
      case Decoration::RelaxedPrecision:
        return emulated.contains(target.type);
      case Decoration::ArrayStride:
      case Decoration::Offset:
      case Decoration::MatrixStride:
      case Decoration::RowMajor:
      case Decoration::ColMajor:
      case Decoration::Block:
      case Decoration::BufferBlock:
        return changed.contains(Type(module, target.result()));
      default:
        return false;
    }
  };
  std::vector<std::pair<ir::Decorations, Decoration>> stale;
  for (const Instruction& annotation : module.annotations) {
    const Instruction* target = module.find(annotation.id(0));
    if (!target || !annotation.is(Op::OpDecorate, Op::OpMemberDecorate)) {
      continue;
    }
    const bool is_whole = annotation.is(Op::OpDecorate);
    const ir::Decorations all(module, target->result());
    if (const auto kind = annotation.literal<Decoration>(is_whole ? 1 : 2);
        is_stale(*target, kind)) {
      stale.emplace_back(is_whole ? all : all.member(annotation.literal(1)), kind);
    }
  }
  for (const auto& [decorations, kind] : stale) {
    decorations.remove(kind);
  }
}

// The float controls of a width that is gone.
void remove_execution_modes(Module& module, const Emulation& emulation) {
  using Mode = spv::ExecutionMode;
  for (ir::EntryPoint& entry_point : module.entry_points) {
    std::erase_if(entry_point.modes, [&](const ir::ExecutionMode& mode) {
      if (mode.operands.empty()) {
        return false;
      }
      const ir::Operand subject = mode.operands.front();
      if (mode.mode == Mode::FPFastMathDefault) {
        return emulation.covers(Type(module, subject.id()));
      }
      const bool names_width =
          mode.mode >= Mode::DenormPreserve && mode.mode <= Mode::RoundingModeRTZ;
      return names_width && subject.word() != 32 &&
             emulation.covers(subject.word() == 16 ? Feature::float16 : Feature::float64);
    });
  }
}

// Two function types may have become the same, which SPIR-V does not allow.
void merge_function_types(Module& module) {
  std::map<std::vector<Id>, Id> signatures;
  for (ir::Function& function : module.functions) {
    Instruction& declaration = function.declaration();
    const Instruction& type = module.definition(declaration.id(1));
    std::vector<Id> signature;
    std::ranges::transform(type.operands, std::back_inserter(signature), &ir::Operand::id);
    declaration.set_operand(1, signatures.emplace(signature, type.result()).first->second);
  }
  std::unordered_set<Id> used;
  for (const auto& [signature, type] : signatures) {
    used.insert(type);
  }
  for (Instruction& global : module.globals) {
    if (global.is(Op::OpTypeFunction) && !used.contains(global.result())) {
      module.remove(global);
    }
  }
}

void release_storage_units(Module& module) {
  for (Instruction& global : module.globals) {
    if (global.is(Op::OpTypeInt) && is_storage_unit(Type(module, global.result()))) {
      global.set_operand(1, ir::Signedness::is_unsigned);
    }
  }
}

}  // namespace

Change retype(Module& module, const Emulation& emulation) {
  const ir::Replacements representations = find_representations(module, emulation);
  refuse_leftovers(module, representations);
  remove_decorations(module, emulation, representations);
  remove_execution_modes(module, emulation);
  convert_constants(module, representations);

  for (const auto& [emulated, held] : representations) {
    module.remove(module.definition(emulated));
  }
  release_storage_units(module);
  substitute(module, representations);
  merge_function_types(module);
  sort_globals(module);
  remove_unused_types(module);
  return Change::changed;
}

}  // namespace downshift::passes::types
