#include "passes/poison/values.h"

#include "passes/checks/hazards/hazard.h"
#include "passes/ir/decorations.h"
#include "passes/poison/pattern.h"

namespace downshift::passes::poison {
namespace {

using checks::Hazard;
using ir::Builder;
using ir::Change;
using ir::Instruction;
using ir::Type;
using ir::Value;

Change poison_result(Instruction& instruction, const std::vector<Hazard>& hazards) {
  if (hazards.empty()) {
    return Change::unchanged;
  }
  ir::Module& module = instruction.module();
  const ir::Id first_new_id{module.header.id_bound};
  Builder b = Builder::before(instruction);
  const Type type(module, instruction.type);
  Value result = b.emit(instruction.opcode, type, instruction.operands);
  ir::Decorations(module, instruction.result()).copy_to(ir::Decorations(module, result.id()));
  const Value poison = type.is_bool() ? !result : poison_of(b, type);
  for (const Hazard& hazard : hazards) {
    result = select(hazard.happens(b), poison, result);
  }
  replace(instruction, result, first_new_id);
  return Change::changed;
}

// An optimizer turns a variable that is not set into OpUndef.
Change poison_undefined_operands(Instruction& user) {
  ir::Module& module = user.module();
  Change change = Change::unchanged;
  user.map_ids([&](ir::Id id) {
    const Instruction& operand = module.definition(id);
    if (!operand.is(spv::Op::OpUndef)) {
      return id;
    }
    const Type type(module, operand.type);
    if (!type.scalar().is_scalar() || !has_constants(type)) {
      return id;
    }
    change = Change::changed;
    Builder b = Builder::before(user);
    return poison_of(b, type).id();
  });
  return change;
}

}  // namespace

Change poison_lane_reads(ir::Module& module) {
  checks::modernize_lane_reads(module);
  Change change = Change::unchanged;
  for_each_instruction(module, [&](Instruction& instruction) {
    change |= poison_result(instruction, checks::lane_hazards(instruction));
  });
  return change;
}

Change poison_operations(ir::Module& module, const Target& target) {
  Change change = Change::unchanged;
  for (ir::Function& function : module.functions) {
    const ir::Cfg cfg(function);
    const checks::Ranges ranges(function, cfg);
    for (const ir::Block* block : cfg.order()) {
      for (Instruction& instruction : *block) {
        change |= poison_undefined_operands(instruction);
        change |=
            poison_result(instruction, checks::operation_hazards(instruction, ranges, target));
      }
    }
  }
  return change;
}

}  // namespace downshift::passes::poison
