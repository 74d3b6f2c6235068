#include "passes/ir/analysis/uniformity.h"

#include <algorithm>
#include <utility>

#include "passes/ir/analysis/divergence_sources.h"
#include "passes/ir/analysis/pointers.h"
#include "passes/ir/grammar.h"

namespace downshift::ir {

using spv::Op;

// Everything starts as uniform and rises until nothing changes. Arguments flow down the call graph
// and results up, so the sweeps go through the functions in both directions by turns.
Uniformity::Uniformity(Module& module)
    : module_(module), values_(module.header.id_bound), contents_(module.header.id_bound) {
  std::vector<FunctionState*> order;
  for (Function& function : module.functions) {
    if (!function.blocks.empty()) {
      order.push_back(&functions_.try_emplace(&function, function).first->second);
    }
  }
  do {
    has_changed_ = false;
    for (FunctionState* state : order) {
      sweep(*state);
    }
    std::ranges::reverse(order);
  } while (has_changed_);
}

Divergence Uniformity::of(Id value) const {
  if (const auto index = static_cast<size_t>(value); index < values_.size()) {
    return values_[index];
  }
  return class_of(module_.definition(value).opcode) == OpClass::constant ? Divergence::none
                                                                         : Divergence::invocations;
}

Divergence Uniformity::of(Id value, const Block& user) const {
  const Divergence defined = of(value);
  const Block* home = module_.definition(value).block();
  if (defined == Divergence::invocations || !home || home == &user) {
    return defined;
  }
  const ControlDivergence& flow = flow_of(user.function());
  return flow.cfg().is_reachable(*home) && flow.cfg().is_reachable(user)
             ? std::max(defined, flow.of_loops_left(*home, user))
             : defined;
}

Divergence Uniformity::of_control(const Block& block) const {
  const auto state = functions_.find(&block.function());
  return state != functions_.end() && state->second.flow.cfg().is_reachable(block)
             ? std::max(state->second.entry, state->second.flow.of_block(block))
             : Divergence::invocations;
}

Divergence Uniformity::of_branch(const Block& block) const {
  const Instruction& branch = block.terminator();
  return branch.is(Op::OpBranchConditional, Op::OpSwitch) ? of(branch.id(0), block)
                                                          : Divergence::none;
}

const ControlDivergence& Uniformity::flow_of(const Function& function) const {
  return functions_.at(&function).flow;
}

void Uniformity::sweep(FunctionState& state) {
  for (const Block* block : state.flow.cfg().order()) {
    for (const Instruction& instruction : *block) {
      visit(instruction, state);
    }
    state.flow.add_branch(*block, of_branch(*block));
  }
  has_changed_ = state.flow.take_change() || has_changed_;
}

void Uniformity::visit(const Instruction& instruction, FunctionState& state) {
  const Block& block = *instruction.block();
  if (instruction.is(Op::OpFunctionCall)) {
    visit_call(instruction, state);
  } else if (instruction.is(Op::OpReturnValue)) {
    raise(state.result, std::max(of(instruction.id(0), block), state.flow.of_block(block)));
  } else if (instruction.is(Op::OpCopyMemory)) {
    visit_write(instruction, instruction.id(0), of_read(instruction, instruction.id(1)));
  } else if (instruction.is(Op::OpStore)) {
    visit_write(instruction, instruction.id(0), of(instruction.id(1), block));
    visit_write(instruction, instruction.id(1), Divergence::invocations);  // A pointer escapes.
  } else {
    if (instruction.result() != Id::none && of(instruction.result()) != Divergence::invocations) {
      raise(values_[static_cast<size_t>(instruction.result())], of_result(instruction));
    }
    // Anything else with an effect may write what it likes through the pointers that it is given.
    if (!instruction.is(Op::OpLoad) && has_side_effects(instruction) &&
        !is_non_semantic(instruction)) {
      for (Operand operand : instruction.operands) {
        if (operand.is_id()) {
          visit_write(instruction, operand.id(), Divergence::invocations);
        }
      }
    }
  }
}

void Uniformity::visit_call(const Instruction& call, FunctionState& caller) {
  const Block& block = *call.block();
  const Function& function = module_.function(call.id(0));
  Divergence& result = values_[static_cast<size_t>(call.result())];
  const auto known = functions_.find(&function);
  if (known == functions_.end()) {
    raise(result, Divergence::invocations);
    return;
  }

  FunctionState& callee = known->second;
  raise(callee.entry, of_control(block));
  size_t operand = 1;
  for (const Instruction* parameter : function.parameters()) {
    raise(values_[static_cast<size_t>(parameter->result())], of(call.id(operand++), block));
  }
  raise(result, callee.result);
  if (const std::optional<Divergence> termination = callee.flow.of_termination()) {
    caller.flow.add_termination(block, *termination);
  }
}

// Does nothing unless `pointer` is one. Copies of a variable come to differ if different values
// are stored, at different indices, or by only some of the invocations that have the variable.
void Uniformity::visit_write(const Instruction& writer, Id pointer, Divergence value) {
  const Block& block = *writer.block();
  const Instruction& definition = module_.definition(pointer);
  if (definition.is(Op::OpFunction) && functions_.contains(&module_.function(pointer))) {
    // A callback, of which nothing is known.
    const Function& callback = module_.function(pointer);
    raise(functions_.at(&callback).entry, Divergence::invocations);
    for (const Instruction* parameter : callback.parameters()) {
      raise(values_[static_cast<size_t>(parameter->result())], Divergence::invocations);
    }
  }
  const Instruction* type = module_.find(definition.type);
  if (!type || !type->is(Op::OpTypePointer, Op::OpTypeUntypedPointerKHR)) {
    return;
  }
  for (const Instruction* root : roots(pointer)) {
    const bool is_own = root->block() != nullptr && &root->block()->function() == &block.function();
    const Divergence who = is_own ? flow_of(block.function()).of_block(block) : of_control(block);
    raise(contents_[static_cast<size_t>(root->result())],
          std::max({value, of(pointer, block), who}));
  }
}

Divergence Uniformity::of_result(const Instruction& instruction) {
  if (instruction.is(Op::OpPhi)) {
    return of_phi(instruction);
  }
  if (instruction.is(Op::OpLoad)) {
    return has_side_effects(instruction) ? Divergence::invocations
                                         : of_read(instruction, instruction.id(0));
  }
  if (is_subgroup_uniform(instruction)) {
    return Divergence::subgroups;
  }
  if (instruction.is(Op::OpGroupNonUniformBroadcast, Op::OpGroupNonUniformShuffle)) {
    return std::max(Divergence::subgroups, of(instruction.id(2), *instruction.block()));
  }
  return is_function_of_operands(instruction) ? of_operands(instruction) : Divergence::invocations;
}

Divergence Uniformity::of_operands(const Instruction& instruction) const {
  Divergence found = Divergence::none;
  for (Operand operand : instruction.operands) {
    if (operand.is_id()) {
      found = std::max(found, of(operand.id(), *instruction.block()));
    }
  }
  return found;
}

// Invocations that are together in a loop's header have all come by its back edge, or none has.
Divergence Uniformity::of_phi(const Instruction& phi) const {
  const Block& block = *phi.block();
  const ControlDivergence& flow = flow_of(block.function());
  Divergence found = Divergence::none;
  Id forward_value = Id::none;
  for (size_t i = 0; i < phi.operands.size(); i += 2) {
    const Block& from = module_.block(phi.id(i + 1));
    if (!flow.cfg().is_reachable(from)) {
      continue;
    }
    found = std::max(found, of(phi.id(i), block));
    if (!flow.cfg().dominates(block, from)) {
      const Id earlier = std::exchange(forward_value, phi.id(i));
      if (earlier != Id::none && earlier != forward_value) {
        found = std::max(found, flow.of_join(block));
      }
    }
  }
  return found;
}

Divergence Uniformity::of_read(const Instruction& reader, Id pointer) {
  const auto storage =
      module_.definition(module_.definition(pointer).type).literal<spv::StorageClass>(0);
  Divergence found = of(pointer, *reader.block());
  for (const Instruction* root : roots(pointer)) {
    found = std::max(found, divergence_of_memory(*root, storage)
                                .value_or(contents_[static_cast<size_t>(root->result())]));
  }
  return found;
}

const std::vector<Instruction*>& Uniformity::roots(Id pointer) {
  const Id base = access_path(module_, pointer).root->result();
  const auto [known, is_new] = roots_.try_emplace(base);
  if (is_new) {
    known->second = roots_of(module_, base);
  }
  return known->second;
}

void Uniformity::raise(Divergence& known, Divergence found) {
  has_changed_ = has_changed_ || found > known;
  known = std::max(known, found);
}

}  // namespace downshift::ir
