#pragma once

#include <unordered_map>
#include <vector>

#include "passes/ir/analysis/control_divergence.h"

namespace downshift::ir {

// Finds which values, and which control flow, are the same throughout a subgroup or a workgroup.
//
// - Invocations are taken to reconverge as under maximal reconvergence. Where a driver reconverges
//   later, a uniform value is still equal in all active lanes, but fewer may be active.
// - An undefined value counts as uniform, since any value may stand for it.
// - A function is analysed once for all its calls, and a variable once for all its stores. Inline
//   and promote locals first for a sharper answer.
// - Instructions that it does not know are divergent.
//
// Any change to the code makes it stale. What was added since is divergent.
class Uniformity {
 public:
  explicit Uniformity(Module& module);

  // Among the invocations that compute the value together. Of a pointer, it is about the address.
  Divergence of(Id value) const;
  // As seen from `user`. A value that is uniform in each iteration of a loop diverges outside it,
  // if invocations leave in different iterations.
  Divergence of(Id value, const Block& user) const;

  // Whether the invocations that began the entry point run `block` all together, or not at all.
  Divergence of_control(const Block& block) const;
  // Whether those that run `block` together take the same way out of it.
  Divergence of_branch(const Block& block) const;
  // The finer answers about one function, relative to its entry.
  const ControlDivergence& flow_of(const Function& function) const;

  // Short for "equal throughout a subgroup".
  bool is_uniform(Id value) const { return of(value) != Divergence::invocations; }
  bool is_uniform(Id value, const Block& user) const {
    return of(value, user) != Divergence::invocations;
  }

 private:
  struct FunctionState {
    explicit FunctionState(Function& function) : flow(function) {}

    ControlDivergence flow;
    Divergence entry = Divergence::none;
    Divergence result = Divergence::none;
    std::vector<FunctionState*> callers;
    bool is_stale = true;  // Something that it depends on has risen since its last sweep.
    bool is_first_sweep = true;
  };

  void sweep(FunctionState& state);
  void visit(const Instruction& instruction);
  void visit_call(const Instruction& call);
  void visit_callback(const Function& callback);
  void visit_write(const Instruction& writer, Id pointer, Divergence value);
  Divergence of_result(const Instruction& instruction);
  Divergence of_operands(const Instruction& instruction) const;
  Divergence of_phi(const Instruction& phi) const;
  Divergence of_read(const Instruction& reader, Id pointer);
  template <typename Visit>
  void for_each_root(Id pointer, const Visit& visit_root);
  const FunctionState& state_of(const Function& function) const;
  void raise_value(const Instruction& value, Divergence found, FunctionState& home);

  Module& module_;
  std::vector<Divergence> values_;  // By id.
  // By the id of a variable that each invocation has of its own.
  std::vector<Divergence> contents_;
  std::unordered_map<const Function*, FunctionState> functions_;
  std::unordered_map<Id, std::vector<Instruction*>> roots_;
  // The functions that read a variable which is not one of their locals.
  std::unordered_map<Id, std::vector<FunctionState*>> readers_;
  FunctionState* swept_ = nullptr;  // The one being swept, or else the last.
};

}  // namespace downshift::ir
