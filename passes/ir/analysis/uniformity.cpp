#include "passes/ir/analysis/uniformity.h"

#include <algorithm>
#include <utility>

#include "passes/ir/analysis/divergence_sources.h"
#include "passes/ir/analysis/pointers.h"
#include "passes/ir/grammar.h"

namespace downshift::ir {

using spv::Op;

namespace {

// Whether `known` rose.
bool raise(Divergence& known, Divergence found) {
  return std::exchange(known, std::max(known, found)) < found;
}

bool is_local_of(const Instruction& variable, const Function& function) {
  return variable.block() != nullptr && &variable.block()->function() == &function;
}

}  // namespace

// Everything starts as uniform and rises until no function is stale. Arguments flow down the call
// graph and results up, so the rounds go through the functions in both directions by turns.
Uniformity::Uniformity(Module& module)
    : module_(module), values_(module.header.id_bound), contents_(module.header.id_bound) {
  std::vector<FunctionState*> order;
  for (Function& function : module.functions) {
    if (!function.blocks.empty()) {
      order.push_back(&functions_.try_emplace(&function, function).first->second);
    }
  }
  while (std::ranges::any_of(order, &FunctionState::is_stale)) {
    for (FunctionState* state : order) {
      if (state->is_stale) {
        sweep(*state);
      }
    }
    std::ranges::reverse(order);
  }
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
  const auto known = functions_.find(&block.function());
  if (known == functions_.end() || !known->second.flow.cfg().is_reachable(block)) {
    return Divergence::invocations;
  }
  const FunctionState& state = known->second;
  return state.entry == Divergence::invocations ? state.entry
                                                : std::max(state.entry, state.flow.of_block(block));
}

Divergence Uniformity::of_branch(const Block& block) const {
  const Instruction& branch = block.terminator();
  return branch.is(Op::OpBranchConditional, Op::OpSwitch) ? of(branch.id(0), block)
                                                          : Divergence::none;
}

const ControlDivergence& Uniformity::flow_of(const Function& function) const {
  return state_of(function).flow;
}

const Uniformity::FunctionState& Uniformity::state_of(const Function& function) const {
  return swept_ && &swept_->flow.cfg().function() == &function ? *swept_ : functions_.at(&function);
}

void Uniformity::sweep(FunctionState& state) {
  swept_ = &state;
  state.is_stale = false;
  const auto outcome = [&] { return std::pair(state.result, state.flow.of_termination()); };
  const auto before = outcome();
  for (const Block* block : state.flow.cfg().order()) {
    for (const Instruction& instruction : *block) {
      visit(instruction);
    }
    state.flow.add_branch(*block, of_branch(*block));
  }
  state.is_stale |= state.flow.take_change();
  state.is_first_sweep = false;
  if (outcome() != before) {
    for (FunctionState* caller : state.callers) {
      caller->is_stale = true;
    }
  }
}

void Uniformity::visit(const Instruction& instruction) {
  const Block& block = *instruction.block();
  // A pointer that is stored, or given to anything else with an effect, may be written at will.
  // That is the top of the lattice, so once is enough.
  const auto let_escape = [&](Operands operands) {
    for (Operand operand : operands) {
      if (operand.is_id()) {
        visit_write(instruction, operand.id(), Divergence::invocations);
      }
    }
  };

  if (instruction.is(Op::OpFunctionCall)) {
    visit_call(instruction);
  } else if (instruction.is(Op::OpReturnValue)) {
    raise(swept_->result, std::max(of(instruction.id(0), block), swept_->flow.of_block(block)));
  } else if (instruction.is(Op::OpCopyMemory)) {
    visit_write(instruction, instruction.id(0), of_read(instruction, instruction.id(1)));
  } else if (instruction.is(Op::OpStore)) {
    visit_write(instruction, instruction.id(0), of(instruction.id(1), block));
    if (swept_->is_first_sweep) {
      let_escape({instruction.id(1)});
    }
  } else {
    if (instruction.result() != Id::none && of(instruction.result()) != Divergence::invocations) {
      raise_value(instruction, of_result(instruction), *swept_);
    }
    if (swept_->is_first_sweep && !instruction.is(Op::OpLoad) &&
        class_of(instruction.opcode) != OpClass::control_flow && has_side_effects(instruction) &&
        !is_non_semantic(instruction)) {
      let_escape(instruction.operands);
    }
  }
}

void Uniformity::visit_call(const Instruction& call) {
  const Block& block = *call.block();
  const Function& function = module_.function(call.id(0));
  const auto known = functions_.find(&function);
  if (known == functions_.end()) {
    raise_value(call, Divergence::invocations, *swept_);
    return;
  }

  FunctionState& callee = known->second;
  if (swept_->is_first_sweep) {
    callee.callers.push_back(swept_);
  }
  callee.is_stale |= raise(callee.entry, of_control(block));
  size_t operand = 1;
  for (const Instruction& parameter : function.head) {
    if (parameter.is(Op::OpFunctionParameter)) {
      raise_value(parameter, of(call.id(operand++), block), callee);
    }
  }
  raise_value(call, callee.result, *swept_);
  if (const std::optional<Divergence> termination = callee.flow.of_termination()) {
    swept_->flow.add_termination(block, *termination);
  }
}

// Nothing is known of how it is called.
void Uniformity::visit_callback(const Function& callback) {
  if (const auto known = functions_.find(&callback); known != functions_.end()) {
    FunctionState& state = known->second;
    state.is_stale |= raise(state.entry, Divergence::invocations);
    for (const Instruction* parameter : callback.parameters()) {
      raise_value(*parameter, Divergence::invocations, state);
    }
  }
}

template <typename Visit>
void Uniformity::for_each_root(Id pointer, const Visit& visit_root) {
  const Instruction& base = access_root(module_, pointer);
  if (base.is(Op::OpVariable)) {
    visit_root(base);
    return;
  }
  const auto [known, is_new] = roots_.try_emplace(base.result());
  if (is_new) {
    known->second = roots_of(module_, base.result());
  }
  for (const Instruction* root : known->second) {
    visit_root(*root);
  }
}

// Does nothing unless `pointer` is one. Copies of a variable come to differ if different values
// are stored, at different indices, or by only some of the invocations that have the variable.
void Uniformity::visit_write(const Instruction& writer, Id pointer, Divergence value) {
  const Block& block = *writer.block();
  const Instruction& definition = module_.definition(pointer);
  if (definition.is(Op::OpFunction)) {
    visit_callback(module_.function(pointer));
  }
  const Instruction* type = module_.find(definition.type);
  if (!type || !type->is(Op::OpTypePointer, Op::OpTypeUntypedPointerKHR)) {
    return;
  }
  for_each_root(pointer, [&](const Instruction& root) {
    Divergence& contents = contents_[static_cast<size_t>(root.result())];
    if (contents == Divergence::invocations) {
      return;
    }
    const Divergence who =
        is_local_of(root, block.function()) ? swept_->flow.of_block(block) : of_control(block);
    if (!raise(contents, std::max({value, of(pointer, block), who}))) {
      return;
    }
    if (root.block()) {
      functions_.at(&root.block()->function()).is_stale = true;
    }
    if (const auto readers = readers_.find(root.result()); readers != readers_.end()) {
      for (FunctionState* reader : readers->second) {
        reader->is_stale = true;
      }
    }
  });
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
  for_each_root(pointer, [&](const Instruction& root) {
    const std::optional<Divergence> fixed = divergence_of_memory(root, storage);
    if (!fixed && swept_->is_first_sweep && !is_local_of(root, reader.block()->function())) {
      readers_[root.result()].push_back(swept_);
    }
    found = std::max(found, fixed.value_or(contents_[static_cast<size_t>(root.result())]));
  });
  return found;
}

void Uniformity::raise_value(const Instruction& value, Divergence found, FunctionState& home) {
  home.is_stale |= raise(values_[static_cast<size_t>(value.result())], found);
}

}  // namespace downshift::ir
