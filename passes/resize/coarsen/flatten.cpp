#include "passes/resize/coarsen/flatten.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>
#include <unordered_set>

#include "passes/ir/analysis/calls.h"
#include "passes/ir/analysis/cfg.h"
#include "passes/ir/transform/clone.h"

namespace downshift::passes::resize {
namespace {

// Scopes and variable locations would be wrong once the code is spread over other functions.
void strip_debug_scopes(Function& function) {
  Module& module = function.module();
  for_each_instruction(function, [&](Instruction& instruction) {
    if (is_debug_info(module, instruction) &&
        instruction.literal(1) != NonSemanticShaderDebugInfo100DebugLine) {
      module.remove(instruction);
    }
  });
}

void store_initializers(Function& function) {
  Builder b = Builder::at_start(function.entry_block());
  for (Instruction& variable : function.entry_block()) {
    if (variable.is(Op::OpVariable) && variable.operands.size() > 1) {
      b.emit(Op::OpStore, {variable.result(), variable.id(1)});
      variable.remove_operands(1);
    }
  }
}

// A slot's share of a variable can only be passed as a copy. That would not alias a private
// variable, and a ray query cannot be copied at all.
bool must_see_arguments(Function& function) {
  return std::ranges::any_of(function.parameters(), [&](const Instruction* parameter) {
    const Type pointer(function.module(), parameter->type);
    return pointer.is_pointer() && (pointer.storage_class() == spv::StorageClass::Private ||
                                    innermost(pointer.pointee()).is(Op::OpTypeRayQueryKHR));
  });
}

// What never runs must not make a function look as if it had a meeting.
void remove_if_unreachable(Function& function, InstructionTest test) {
  const ir::Cfg cfg(function);
  for_each_instruction(function, [&](Instruction& instruction) {
    if (cfg.is_reachable(*instruction.block()) || !test(instruction)) {
      return;
    }
    if (instruction.type == Id::none ||
        Type(function.module(), instruction.type).is(Op::OpTypeVoid)) {
      function.module().remove(instruction);
    } else {
      instruction.become(Op::OpUndef, {});
    }
  });
}

// Ends a block just before `position`, and returns that first half.
Block& cut_before(Instruction& position) {
  Block& block = *position.block();
  if (block.is_loop_header()) {
    block.leave_loop_header();
  }
  return block.split_before(&position);
}

void pass_arguments(Function& body, const Instruction& call) {
  std::unordered_map<Id, Id> arguments;
  for (const Instruction* parameter : body.parameters()) {
    const Id argument = call.id(1 + arguments.size());
    arguments.emplace(parameter->result(), argument);
  }
  substitute(body, arguments);
}

// The body goes to the end of the caller: the order of blocks no longer matters.
void inline_call(Instruction& call) {
  Function& caller = call.block()->function();
  Module& module = caller.module();
  Function& body = clone(module.function(call.id(0)));
  pass_arguments(body, call);

  Builder b = Builder::at_end(cut_before(call));
  Block& after = *call.block();
  // A merge instruction makes the lanes that return early wait for the others.
  b.emit(Op::OpSelectionMerge, {after.id(), spv::SelectionControlMask::MaskNone});
  b.emit(Op::OpBranch, {body.entry_block().id()});

  std::vector<ir::Operand> results;
  for (Block& block : body.blocks) {
    for (Instruction& instruction : block) {
      if (instruction.is(Op::OpVariable)) {
        caller.entry_block().insert_before(caller.entry_block().first(), instruction);
      } else if (instruction.is(Op::OpReturn, Op::OpReturnValue)) {
        if (instruction.is(Op::OpReturnValue)) {
          results.insert(results.end(), {instruction.id(0), block.id()});
        }
        instruction.become(Op::OpBranch, {after.id()});
      }
    }
    block.move_to(caller);
  }
  module.remove(body);

  if (Type(module, call.type).is(Op::OpTypeVoid)) {
    module.remove(call);
  } else {
    call.become(Op::OpPhi, results);
  }
}

std::vector<Instruction*> find_all(Function& function, InstructionTest test) {
  std::vector<Instruction*> found;
  for_each_instruction(function, [&](Instruction& instruction) {
    if (test(instruction)) {
      found.push_back(&instruction);
    }
  });
  return found;
}

}  // namespace

void flatten(Function& entry, InstructionTest is_meeting) {
  std::unordered_set<Id> flattened;
  const auto leads_to_meeting = [&](const Instruction& instruction) {
    return instruction.is(Op::OpFunctionCall) && flattened.contains(instruction.id(0));
  };

  const std::vector<Function*> functions = callees_first(entry);
  for (Function* function : functions) {
    remove_if_unreachable(*function, [&](const Instruction& instruction) {
      return is_meeting(instruction) || leads_to_meeting(instruction);
    });
    if (must_see_arguments(*function)) {
      Builder::at_start(function->entry_block()).emit(Op::OpNop, {});
    }
    const std::vector<Instruction*> meetings = find_all(*function, is_meeting);
    const std::vector<Instruction*> calls = find_all(*function, leads_to_meeting);
    if (meetings.empty() && calls.empty() && function != &entry) {
      continue;
    }
    flattened.insert(function->id());
    strip_debug_scopes(*function);
    store_initializers(*function);
    for (Instruction* meeting : meetings) {
      Builder b = Builder::at_end(cut_before(*meeting));
      b.emit(Op::OpBranch, {meeting->block()->id()});
    }
    std::ranges::for_each(calls, [](Instruction* call) { inline_call(*call); });
  }

  for (Function* function : functions) {
    if (function != &entry && flattened.contains(function->id())) {
      entry.module().remove(*function);
    }
  }
}

uint64_t inlined_size(Function& entry) {
  std::unordered_map<Id, uint64_t> sizes;
  for (Function* function : callees_first(entry)) {
    uint64_t size = 0;
    for_each_instruction(*function, [&](const Instruction& instruction) {
      size += instruction.is(Op::OpFunctionCall) ? sizes.at(instruction.id(0)) : 1;
    });
    sizes[function->id()] = std::min<uint64_t>(size, UINT32_MAX);
  }
  return sizes.at(entry.id());
}

}  // namespace downshift::passes::resize
