#include "passes/ir/transform/rewrite.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::ir {
namespace {

using spv::Op;

struct Substitution {
  const Replacements& replacements;

  void operator()(Id& id) const {
    if (const auto found = replacements.find(id); found != replacements.end()) {
      id = found->second;
    }
  }
  void operator()(Operand& operand) const {
    if (Id id = operand.id(); operand.is_id()) {
      (*this)(id);
      operand = id;
    }
  }
  void operator()(Instruction& instruction) const {
    (*this)(instruction.type);
    instruction.map_ids([&](Id id) {
      (*this)(id);
      return id;
    });
  }
};

// "file:line", if `instruction` is either kind of line marker.
std::optional<std::string> place_marked_by(Module& module, const Instruction& instruction) {
  if (instruction.is(Op::OpLine)) {
    return module.definition(instruction.id(0)).string(0) + ':' +
           std::to_string(instruction.literal(1));
  }
  if (is_debug_info(module, instruction) &&
      instruction.literal(1) == NonSemanticShaderDebugInfo100DebugLine) {
    const Instruction& source = module.definition(instruction.id(2));
    return module.definition(source.id(2)).string(0) + ':' +
           std::to_string(known_integer(module, instruction.id(3)).value_or(0));
  }
  return std::nullopt;
}

}  // namespace

bool is_debug_info(const Module& module, const Instruction& instruction) {
  return instruction.is(Op::OpExtInst) &&
         module.definition(instruction.id(0)).string(0).starts_with("NonSemantic.Shader.DebugInfo");
}

void replace(Instruction& instruction, Value value, Id first_new_id) {
  Module& module = value.type().module();
  value = bitcast(value, Type(module, instruction.type));  // Signedness may differ.

  // If the value was emitted last, nothing uses it yet, and it can simply take over the id.
  Instruction* last = instruction.previous();
  if (last && last->result() == value.id() && value.id() >= first_new_id && !last->is(Op::OpPhi)) {
    const Id result = instruction.result();
    Decorations(module, value.id()).copy_to(Decorations(module, result));
    module.remove(instruction);
    module.rename(*last, result);
  } else {
    instruction.become(Op::OpCopyObject, {value});
  }
}

void substitute(Function& function, const Replacements& replacements) {
  const Substitution update{replacements};
  std::ranges::for_each(function.head, update);
  for_each_instruction(function, update);
}

void substitute(Module& module, const Replacements& replacements) {
  const Substitution update{replacements};
  for (EntryPoint& entry_point : module.entry_points) {
    std::vector<Id>& interface = entry_point.interface;
    std::ranges::for_each(interface, update);
    std::ranges::sort(interface);
    interface.erase(std::ranges::unique(interface).begin(), interface.end());
    for (ExecutionMode& mode : entry_point.modes) {
      std::ranges::for_each(mode.operands, update);
    }
  }
  std::ranges::for_each(module.globals, update);
  std::ranges::for_each(module.trailer, update);
  for (Function& function : module.functions) {
    substitute(function, replacements);
  }
}

void remove_globals(Module& module, std::span<Instruction* const> globals) {
  for (Instruction* global : globals) {
    module.remove(*global);
  }
  for (Instruction& global : module.globals) {
    if (!global.is(Op::OpExtInst)) {
      continue;
    }
    global.map_ids([&](Id id) {
      if (module.find(id) || !is_debug_info(module, global)) {
        return id;
      }
      Instruction& none = module.make(Op::OpExtInst, global.type, module.fresh_id(),
                                      {global.id(0), NonSemanticShaderDebugInfo100DebugInfoNone});
      return module.globals.insert_before(&global, none).result();
    });
  }
}

std::string describe(const Instruction& instruction) {
  if (instruction.block()) {
    Module& module = instruction.block()->function().module();
    for (const Instruction* earlier = instruction.previous(); earlier && !earlier->is(Op::OpNoLine);
         earlier = earlier->previous()) {
      if (const auto place = place_marked_by(module, *earlier)) {
        return to_string(instruction) + " at " + *place;
      }
    }
  }
  return to_string(instruction);
}

}  // namespace downshift::ir
