#include "passes/quirks/narrowing.h"

#include <algorithm>
#include <unordered_set>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::quirks {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Type;
using ir::Value;
using spv::Op;

// A longer array that is copied whole is narrowed when its elements are loaded.
constexpr uint64_t longest_narrowed_array = 16;

// Whether the result is narrow if all operands are. A pointer counts as what it points to.
bool keeps_narrow(const Instruction& instruction) {
  if (const auto function = ir::glsl_instruction(instruction)) {
    constexpr std::array exact = {
        GLSLstd450FAbs,      GLSLstd450FSign, GLSLstd450Floor,  GLSLstd450Ceil,  GLSLstd450Trunc,
        GLSLstd450RoundEven, GLSLstd450Round, GLSLstd450Step,   GLSLstd450FMin,  GLSLstd450FMax,
        GLSLstd450NMin,      GLSLstd450NMax,  GLSLstd450FClamp, GLSLstd450NClamp};
    return std::ranges::count(exact, *function) != 0;
  }
  if (instruction.is(Op::OpVariable)) {
    const auto storage = instruction.literal<spv::StorageClass>(0);
    return storage == spv::StorageClass::Function || storage == spv::StorageClass::Private;
  }
  return is_access_chain(instruction) ||
         instruction.is(Op::OpLoad, Op::OpCopyObject, Op::OpCopyLogical, Op::OpPhi, Op::OpSelect,
                        Op::OpCompositeConstruct, Op::OpCompositeExtract, Op::OpCompositeInsert,
                        Op::OpVectorShuffle, Op::OpVectorExtractDynamic, Op::OpVectorInsertDynamic,
                        Op::OpTranspose, Op::OpFNegate, Op::OpConstantComposite, Op::OpConstantNull,
                        Op::OpUndef);
}

// Finds the values that may lie outside the format ("wide" ones) by forward data flow, and then
// narrows those that a treated instruction takes or gives.
class Narrower {
 public:
  Narrower(ir::Module& module, const NumberFormat& format, ir::IdRange observers)
      : module_(module), format_(format), observers_(observers) {}

  ir::Change run() {
    find_wide_values();
    ir::Change change = ir::Change::unchanged;
    for_each_instruction(module_, [&](Instruction& instruction) { change |= treat(instruction); });
    return change;
  }

 private:
  bool can_narrow(Type type) const {
    if (type.is(Op::OpTypeArray)) {
      const auto length = ir::known_integer(module_, type.definition().id(1));
      return length && *length <= longest_narrowed_array && can_narrow(type.element());
    }
    return format_.applies_to((type.is(Op::OpTypeMatrix) ? type.element() : type).scalar());
  }

  bool can_narrow(Id value) const {
    const Id type = module_.definition(value).type;
    return type != Id::none && can_narrow(Type(module_, type));
  }

  void find_wide_values() {
    for (const Instruction& global : module_.globals) {
      seed(global);
    }
    for (ir::Function& function : module_.functions) {
      for (const Instruction* parameter : function.parameters()) {
        seed(*parameter);
      }
      for_each_instruction(function, [&](const Instruction& instruction) {
        seed(instruction);
        seed_escaping_variables(instruction);
      });
    }
    while (!worklist_.empty()) {
      const Id value = worklist_.back();
      worklist_.pop_back();
      for (const Instruction* user : module_.users(value)) {
        propagate(value, *user);
      }
    }
  }

  void seed(const Instruction& instruction) {
    if (instruction.type == Id::none || keeps_narrow(instruction)) {
      return;
    }
    const Type type(module_, instruction.type);
    if (type.scalar().is_scalar() && !format_.applies_to(type.scalar())) {
      return;
    }
    const auto bits = ir::known_bits(module_, instruction.result());
    if (!bits || !format_.contains(type, *bits)) {
      note_wide_result(instruction);
    }
  }

  // Anything may be stored through a pointer that is copied, passed on or used by an atomic.
  void seed_escaping_variables(const Instruction& instruction) {
    if (ir::is_debug_info(instruction)) {
      return;
    }
    const bool is_followed =
        is_access_chain(instruction) || instruction.is(Op::OpLoad, Op::OpStore);
    for (const ir::Operand operand : instruction.operands_from(is_followed ? 1 : 0)) {
      const Id type = operand.is_id() ? module_.definition(operand.id()).type : Id::none;
      if (type != Id::none && Type(module_, type).is_pointer()) {
        note_wide(root_of(operand.id()));
      }
    }
  }

  void propagate(Id wide, const Instruction& user) {
    const bool is_narrowed =
        user.block() != nullptr && can_narrow(wide) && format_.treatment_of(user).operands;
    if (is_narrowed) {
      return;
    }
    if (user.is(Op::OpStore) && user.id(1) == wide) {
      note_wide(root_of(user.id(0)));
    } else if (keeps_narrow(user) && (!is_access_chain(user) || user.id(0) == wide)) {
      note_wide_result(user);
    }
  }

  Id root_of(Id pointer) const { return ir::access_root(module_, pointer).result(); }

  void note_wide_result(const Instruction& instruction) {
    if (instruction.block() != nullptr && can_narrow(instruction.result()) &&
        format_.treatment_of(instruction).result) {
      results_to_narrow_.insert(instruction.result());
    } else {
      note_wide(instruction.result());
    }
  }

  void note_wide(Id value) {
    if (wide_.insert(value).second) {
      worklist_.push_back(value);
    }
  }

  ir::Change treat(Instruction& instruction) {
    ir::Change change = ir::Change::unchanged;
    const auto narrow = [&](Value value) {
      change = ir::Change::changed;
      return narrow_elements(value, instruction);
    };
    if (format_.treatment_of(instruction).operands) {
      for (size_t i = 0; i < instruction.operands.size(); ++i) {
        const ir::Operand operand = instruction.operands[i];
        if (operand.is_id() && wide_.contains(operand.id()) && can_narrow(operand.id())) {
          adjust_operand(instruction, i, narrow);
        }
      }
    }
    if (results_to_narrow_.contains(instruction.result())) {
      adjust_result(instruction, narrow, observers_);
    }
    return change;
  }

  Value narrow_elements(Value value, const Instruction& instruction) const {
    if (!value.type().is(Op::OpTypeMatrix, Op::OpTypeArray)) {
      return format_.narrow(value, instruction);
    }
    return value.builder().construct(
        value.type(), [&](uint32_t index) { return narrow_elements(value[index], instruction); });
  }

  ir::Module& module_;
  const NumberFormat& format_;
  ir::IdRange observers_;
  std::unordered_set<Id> wide_;
  std::unordered_set<Id> results_to_narrow_;
  std::vector<Id> worklist_;
};

}  // namespace

ir::Change narrow_values(ir::Module& module, const NumberFormat& format, ir::IdRange observers) {
  return Narrower(module, format, observers).run();
}

void adjust_result(Instruction& instruction, ir::FunctionRef<Value(Value)> adjust,
                   ir::IdRange observers) {
  ir::Module& module = instruction.module();
  const Id result = instruction.result();
  const std::vector<Instruction*> users = module.users(result);
  ir::Builder b = ir::Builder::after(instruction);
  const Id adjusted = adjust(b.value(result)).id();
  for (Instruction* user : users) {
    // A select or phi may hand the value back to the shader, so it is no mere observer.
    if (!observers.contains(user->result()) || user->is(Op::OpSelect, Op::OpPhi)) {
      user->map_ids([&](Id id) { return id == result ? adjusted : id; });
    }
  }
  if (ir::Decorations(module, result).has(spv::Decoration::NonUniform)) {
    ir::Decorations(module, adjusted).add(spv::Decoration::NonUniform);
  }
}

void adjust_operand(Instruction& instruction, size_t index, ir::FunctionRef<Value(Value)> adjust) {
  ir::Builder b = ir::Builder::before(instruction);
  instruction.set_operand(index, adjust(b.value(instruction.id(index))));
}

}  // namespace downshift::passes::quirks
