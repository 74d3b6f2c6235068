#include "passes/ir/transform/inline.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>
#include <unordered_set>

#include "passes/ir/analysis/constructs.h"
#include "passes/ir/constants.h"
#include "passes/ir/transform/clone.h"
#include "passes/ir/transform/merge_returns.h"
#include "passes/ir/transform/repair_ssa.h"

namespace downshift::ir {
namespace {

using spv::Op;

bool is_return(const Instruction& instruction) {
  return instruction.is(Op::OpReturn, Op::OpReturnValue);
}

// A continue construct has no way out but its back edge.
bool fits_in_continue_construct(Function& function) {
  return std::ranges::all_of(Cfg(function).order(), [](const Block* block) {
    return !block->successors().empty() || is_return(block->terminator());
  });
}

class Inliner {
 public:
  Inliner(Function& caller, FunctionRef<bool(const Instruction&)> is_wanted)
      : caller_(caller), module_(caller.module()), is_wanted_(is_wanted) {}

  Change run() {
    find_calls(caller_, false);
    Change change = Change::unchanged;
    // NOLINTNEXTLINE(modernize-loop-convert): inlining appends the calls that it brings in.
    for (size_t next = 0; next < calls_.size(); ++next) {
      const Call call = calls_[next];
      Function& callee = module_.function(call.instruction->id(0));
      if (callee.blocks.empty() ||
          (call.is_in_continue_construct && !fits_in_continue_construct(callee))) {
        continue;
      }
      if (prepared_.insert(&callee).second) {
        merge_returns(callee);
      }
      Function& copy = clone(callee);
      find_calls(copy, call.is_in_continue_construct);
      bind_parameters(copy, *call.instruction);
      splice(copy, *call.instruction);
      change = Change::changed;
    }
    if (change == Change::changed) {
      repair_ssa(caller_);
    }
    return change;
  }

 private:
  struct Call {
    Instruction* instruction;
    bool is_in_continue_construct;
  };

  void find_calls(Function& function, bool is_in_continue_construct) {
    const Cfg cfg(function);
    const Constructs constructs(cfg);
    for (const Block* block : cfg.order()) {
      for (Instruction& call : *block) {
        if (call.is(Op::OpFunctionCall) && is_wanted_(call)) {
          calls_.push_back(
              {&call, is_in_continue_construct || constructs.is_in_continue_construct(*block)});
        }
      }
    }
  }

  void bind_parameters(Function& copy, const Instruction& call) {
    size_t operand = 1;
    for (const Instruction* parameter : copy.parameters()) {
      for (Instruction* user : module_.users(parameter->result())) {
        if (is_debug_info(*user)) {  // It may only declare a parameter or a variable.
          module_.remove(*user);
        }
      }
      module_.replace_all_uses(parameter->result(), call.id(operand++));
    }
  }

  // A variable starts anew at each call, so its initializer becomes a store.
  void move_variables(Block& entry) {
    Instruction* const first_ordinary = entry.first_ordinary();
    for (Instruction& instruction : entry) {
      if (instruction.is(Op::OpVariable, Op::OpUntypedVariableKHR)) {
        const size_t initializer = instruction.is(Op::OpVariable) ? 1 : 2;
        if (instruction.operands.size() > initializer) {
          Builder::before(*first_ordinary)
              .emit(Op::OpStore, {instruction.result(), instruction.id(initializer)});
          instruction.remove_operands(initializer);
        }
        caller_.entry_block().insert_before(caller_.entry_block().first(), instruction);
      } else if (is_debug_info(instruction) &&
                 instruction.literal(1) == NonSemanticShaderDebugInfo100DebugFunctionDefinition) {
        module_.remove(instruction);
      }
    }
  }

  void splice(Function& copy, Instruction& call) {
    Block& rest = *call.block();
    if (rest.is_loop_header()) {
      rest.leave_loop_header();
    }
    Builder::at_end(rest.split_before(&call)).emit(Op::OpBranch, {copy.entry_block().id()});
    move_variables(copy.entry_block());

    Id result = Id::none;
    for (Block& block : copy.blocks) {
      if (Instruction& exit = block.terminator(); is_return(exit)) {
        result = exit.is(Op::OpReturnValue) ? exit.id(0) : Id::none;
        exit.become(Op::OpBranch, {rest.id()});
      }
      block.move_to(caller_);
      caller_.blocks.remove(block);
      caller_.blocks.insert_before(&rest, block);
    }
    module_.remove(copy);

    if (const Type type(module_, call.type); type.is(Op::OpTypeVoid)) {
      module_.remove(call);
    } else {
      call.become(Op::OpCopyObject, {result != Id::none ? result : undefined(type)});
    }
  }

  Function& caller_;
  Module& module_;
  FunctionRef<bool(const Instruction&)> is_wanted_;
  std::vector<Call> calls_;
  std::unordered_set<const Function*> prepared_;
};

}  // namespace

Change inline_calls(Function& caller, FunctionRef<bool(const Instruction& call)> is_wanted) {
  return Inliner(caller, is_wanted).run();
}

}  // namespace downshift::ir
