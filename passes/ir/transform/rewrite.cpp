#include "passes/ir/transform/rewrite.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>
#include <bitset>

#include "passes/ir/decorations.h"

namespace downshift::ir {
namespace {

using spv::Op;

struct Substitution {
  explicit Substitution(const Replacements& all) : replacements(all) {
    for (const auto& [id, replacement] : all) {
      may_have[static_cast<size_t>(id) % may_have.size()] = true;
    }
  }

  const Replacements& replacements;
  std::bitset<4096> may_have;  // Most ids stay, and this spares them the search.

  void operator()(Id& id) const {
    if (!may_have[static_cast<size_t>(id) % may_have.size()]) {
      return;
    }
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
  void operator()(Function& function) const {
    std::ranges::for_each(function.head, std::ref(*this));
    for_each_instruction(function, *this);
  }
};

}  // namespace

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
  const Substitution update(replacements);
  update(function);
}

void substitute(Module& module, const Replacements& replacements) {
  const Substitution update(replacements);
  for (EntryPoint& entry_point : module.entry_points) {
    std::vector<Id>& interface = entry_point.interface;
    std::ranges::for_each(interface, update);
    std::ranges::sort(interface);
    interface.erase(std::ranges::unique(interface).begin(), interface.end());
    for (ExecutionMode& mode : entry_point.modes) {
      std::ranges::for_each(mode.operands, std::ref(update));
    }
  }
  std::ranges::for_each(module.globals, update);
  std::ranges::for_each(module.trailer, update);
  std::ranges::for_each(module.functions, update);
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
      if (module.find(id) || !is_debug_info(global)) {
        return id;
      }
      Instruction& none = module.make(Op::OpExtInst, global.type, module.fresh_id(),
                                      {global.id(0), NonSemanticShaderDebugInfo100DebugInfoNone});
      return module.globals.insert_before(&global, none).result();
    });
  }
}

}  // namespace downshift::ir
