#include "passes/int_to_float/whole.h"

#include <algorithm>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/type.h"

namespace downshift::passes::int_to_float {
namespace {

using ir::Id;
using ir::Instruction;
using spv::Op;

class Search {
 public:
  explicit Search(ir::Module& module) : module_(module) {}

  std::unordered_set<Id> run() && {
    for (ir::Function& function : module_.functions) {
      for (ir::Block& block : function.blocks) {
        contents_.clear();
        for (const Instruction& instruction : block) {
          follow_memory(instruction);
          if (is_whole(instruction)) {
            whole_.insert(instruction.result());
          }
        }
      }
    }
    return std::move(whole_);
  }

 private:
  // Unoptimized code loads x twice for `x - fract(x)`.
  void follow_memory(const Instruction& instruction) {
    if (instruction.is(Op::OpLoad)) {
      if (is_own_variable(instruction.id(0))) {
        const auto known = contents_.try_emplace(instruction.id(0), instruction.result()).first;
        originals_.emplace(instruction.result(), known->second);
      }
    } else if (instruction.is(Op::OpStore) && is_own_variable(instruction.id(0))) {
      contents_[instruction.id(0)] = original(instruction.id(1));
    } else if (may_write(instruction)) {
      contents_.clear();
    }
  }

  // A parameter may be another name for a variable, so it does not count.
  bool is_own_variable(Id pointer) const {
    const Instruction& variable = module_.definition(pointer);
    if (!variable.is(Op::OpVariable)) {
      return false;
    }
    const auto storage = variable.literal<spv::StorageClass>(0);
    return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private ||
           storage == spv::StorageClass::Input;
  }

  bool may_write(const Instruction& instruction) const {
    const auto is_pointer = [&](ir::Operand operand) {
      const Id type = operand.is_id() ? module_.definition(operand.id()).type : Id::none;
      return type != Id::none && ir::Type(module_, type).is_pointer();
    };
    return instruction.is(Op::OpFunctionCall) ||
           (!is_access_chain(instruction) && std::ranges::any_of(instruction.operands, is_pointer));
  }

  Id original(Id id) const {
    const auto found = originals_.find(id);
    return found == originals_.end() ? id : found->second;
  }

  bool is_whole(const Instruction& instruction) const {
    const auto operand_is_whole = [&](ir::Operand operand) {
      return !operand.is_id() || whole_.contains(operand.id());
    };
    switch (instruction.opcode) {
      case Op::OpConvertSToF:
      case Op::OpConvertUToF:
        return true;
      case Op::OpLoad:
        return whole_.contains(original(instruction.result()));
      case Op::OpFNegate:
      case Op::OpCopyObject:
      case Op::OpCompositeConstruct:
      case Op::OpCompositeExtract:
      case Op::OpVectorShuffle:
        return std::ranges::all_of(instruction.operands, operand_is_whole);
      case Op::OpFSub: {
        const Instruction& fraction = module_.definition(original(instruction.id(1)));
        return glsl_instruction(fraction) == GLSLstd450Fract &&
               original(fraction.id(2)) == original(instruction.id(0));
      }
      default: {
        const std::optional<GLSLstd450> function = glsl_instruction(instruction);
        return function == GLSLstd450Floor || function == GLSLstd450Ceil ||
               function == GLSLstd450Round || function == GLSLstd450RoundEven ||
               function == GLSLstd450Trunc;
      }
    }
  }

  ir::Module& module_;
  std::unordered_set<Id> whole_;
  std::map<Id, Id> contents_;             // What each variable holds at this point.
  std::unordered_map<Id, Id> originals_;  // For a load, the earliest id of the same value.
};

}  // namespace

std::unordered_set<Id> find_whole_floats(ir::Module& module) {
  return Search(module).run();
}

}  // namespace downshift::passes::int_to_float
