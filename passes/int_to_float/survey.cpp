#include "passes/int_to_float/survey.h"

#include "passes/int_to_float/arithmetic.h"
#include "passes/int_to_float/flow.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::int_to_float {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Module;
using spv::Op;

// The width of the integers in a value, or zero.
uint32_t integer_width(Module& module, Id id) {
  const Id type = id == Id::none ? Id::none : module.definition(id).type;
  const bool is_integer = type != Id::none && ir::Type(module, type).is_integer();
  return is_integer ? ir::Type(module, type).width() : 0;
}

// The width of the first integer that `instruction` will still produce or consume, or zero.
// Constant operands do not count: most are member numbers and scopes.
uint32_t remaining_width(Module& module, const Instruction& instruction,
                         const std::unordered_set<Id>& floats) {
  for (size_t index = 0; index < instruction.operands.size(); ++index) {
    const ir::Operand operand = instruction.operands[index];
    if (operand.is_id() && integer_width(module, operand.id()) != 0 &&
        !is_constant(module, operand.id()) &&
        !floats.contains(destination(module, instruction, index))) {
      return integer_width(module, operand.id());
    }
  }
  return floats.contains(instruction.result()) ? 0 : integer_width(module, instruction.result());
}

std::string name_of(const Instruction& instruction) {
  switch (glsl_instruction(instruction).value_or(GLSLstd450Bad)) {
    case GLSLstd450FindILsb:
      return "FindILsb";
    case GLSLstd450FindSMsb:
      return "FindSMsb";
    case GLSLstd450FindUMsb:
      return "FindUMsb";
    default:
      return spv::OpToString(instruction.opcode);
  }
}

std::string reason_for(std::string_view name, uint32_t width) {
  const auto has = [&](auto... parts) {
    return ((name.find(parts) != std::string_view::npos) || ...);
  };
  if (width != 32) {
    return std::to_string(width) + "-bit integers";
  }
  if (has("AccessChain", "Dynamic", "OpSwitch")) {
    return "indices";
  }
  if (has("OpBit", "OpShift", "OpNot", "Find")) {
    return "bit operations";
  }
  if (has("OpAtomic")) {
    return "atomics";
  }
  return has("OpLoad", "OpStore", "OpImage") ? "memory and interfaces" : "others";
}

}  // namespace

std::string list_remaining_integers(Module& module, const std::unordered_set<Id>& floats) {
  std::map<std::string, std::map<std::string, size_t>> counts;  // By reason and name.
  const auto count = [&](const Instruction& instruction) {
    if (has_float_form(module, instruction) || is_debug_info(instruction)) {
      return;
    }
    if (const uint32_t width = remaining_width(module, instruction, floats)) {
      const std::string name = name_of(instruction);
      ++counts[reason_for(name, width)][name];
    }
  };
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpSpecConstantOp)) {
      count(global);
    }
  }
  for_each_instruction(module, count);

  std::string list;
  for (const auto& [reason, by_name] : counts) {
    list += (list.empty() ? "" : "; ") + reason;
    const char* separator = " (";
    for (const auto& [name, times] : by_name) {
      list += separator + std::to_string(times) + ' ' + name;
      separator = ", ";
    }
    list += ')';
  }
  return list;
}

}  // namespace downshift::passes::int_to_float
