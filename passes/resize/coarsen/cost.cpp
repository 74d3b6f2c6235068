#include "passes/resize/coarsen/cost.h"

#include <algorithm>

#include "passes/ir/analysis/calls.h"
#include "passes/ir/grammar.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::resize {
namespace {

constexpr double local_access_cost = 2;
constexpr double function_cost = 5;
constexpr double dearest_function = 1e9;

}  // namespace

CostModel::CostModel(Function& entry, const Shape& shape) : unrolls_loops_(shape.unrolls_loops) {
  for (Function* function : callees_first(entry)) {
    double cost = 0;
    for_each_instruction(*function, [&](const Instruction& one) { cost += of(one); });
    functions_[function->id()] = std::min(cost, dearest_function);
  }
}

double CostModel::of_access(const Instruction& instruction) const {
  using enum spv::StorageClass;
  const spv::StorageClass storage =
      type_of(instruction.module(), instruction.id(0)).storage_class();
  if (storage == Function && unrolls_loops_) {
    return local_access_cost;
  }
  return storage == Private || storage == Input || storage == PushConstant ? 1 : access;
}

double CostModel::of(const Instruction& instruction) const {
  Module& module = instruction.module();
  if (instruction.is(Op::OpFunctionCall)) {
    return functions_.at(instruction.id(0));
  }
  if (instruction.is(Op::OpBranchConditional, Op::OpSwitch)) {
    return branch;
  }
  if (instruction.is(Op::OpLoad, Op::OpStore)) {
    return of_access(instruction);
  }
  const ir::OpClass kind = ir::class_of(instruction.opcode);
  if (subgroup::is_arithmetic(instruction) || kind == ir::OpClass::image ||
      kind == ir::OpClass::atomic) {
    return access;
  }
  if (instruction.type == Id::none || kind == ir::OpClass::composite ||
      is_debug_info(instruction)) {
    return 0;
  }
  const bool is_function =
      instruction.is(Op::OpExtInst, Op::OpUDiv, Op::OpSDiv, Op::OpUMod, Op::OpSMod, Op::OpSRem) ||
      subgroup::is_move(instruction);
  const Type type(module, instruction.type);
  return (is_function ? function_cost : 1) * (type.is_vector() ? type.components() : 1);
}

}  // namespace downshift::passes::resize
