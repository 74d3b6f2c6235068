#include "passes/types/retype.h"

#include <map>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/globals.h"
#include "passes/types/leftovers.h"
#include "passes/types/representation.h"
#include "passes/types/type_set.h"

namespace downshift::passes::types {
namespace {

using spv::Decoration;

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
    } else if (global.is(Op::OpTypeFloat) && is_storage_unit(Type(module, global.result()))) {
      global.remove_operands(1);
    }
  }
}

}  // namespace

Change retype(Module& module, const Emulation& emulation) {
  const ir::Replacements representations = find_representations(module, emulation);
  refuse_leftovers(module, emulation);
  remove_decorations(module, emulation, representations);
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
