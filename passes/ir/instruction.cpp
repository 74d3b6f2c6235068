#include "passes/ir/instruction.h"

#include "passes/ir/error.h"

namespace downshift::ir {

using spv::Op;

void Instruction::become(Op new_opcode, Operands new_operands) {
  opcode = new_opcode;
  // The new operands may be a view of the old ones.
  operands =
      std::pmr::vector<Operand>(new_operands.begin(), new_operands.end(), operands.get_allocator());
}

bool Instruction::is_terminator() const {
  return is(Op::OpBranch, Op::OpBranchConditional, Op::OpSwitch, Op::OpReturn, Op::OpReturnValue,
            Op::OpUnreachable, Op::OpKill, Op::OpTerminateInvocation, Op::OpIgnoreIntersectionKHR,
            Op::OpTerminateRayKHR, Op::OpEmitMeshTasksEXT, Op::OpAbortKHR);
}

void Instruction::throw_missing_operand(size_t index) const {
  throw Error("operand " + std::to_string(index) + " of " + to_string(*this) +
              " is missing or of the wrong kind");
}

std::string to_string(Id id) {
  return '%' + std::to_string(static_cast<uint32_t>(id));
}

std::string to_string(const Instruction& instruction) {
  const char* name = spv::OpToString(instruction.opcode);
  return instruction.result() == Id::none ? name : to_string(instruction.result()) + " = " + name;
}

}  // namespace downshift::ir
