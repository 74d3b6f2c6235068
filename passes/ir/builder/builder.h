#pragma once

#include <utility>
#include <vector>

#include "passes/ir/builder/value.h"
#include "passes/ir/function_ref.h"

namespace downshift::ir {

// Emits code at one point in a function. The Values it returns refer back to it.
class Builder {
 public:
  static Builder before(Instruction& instruction);
  static Builder after(Instruction& instruction);  // After the last phi, if it is one.
  static Builder at_start(Block& block);           // After its phis or variables.
  static Builder at_end(Block& block);             // Of a block that has no terminator yet.
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  Module& module() const { return function().module(); }
  Function& function() const { return block_->function(); }
  Block& block() const { return *block_; }
  EntryPoint& entry_point() const { return *function().entry_point; }
  // Goes on before `position` in `block`; null is the end.
  void move_to(Block& block, Instruction* position = nullptr);

  Type boolean() const { return Type::boolean(module()); }
  Type uint(uint32_t width = 32) const { return Type::uint(module(), width); }
  Type sint(uint32_t width = 32) const { return Type::sint(module(), width); }
  Type floating(uint32_t width = 32) const { return Type::floating(module(), width); }

  Value value(Id id) { return {*this, id, type_of(module(), id)}; }
  Value constant(Type type, uint64_t bits);
  Value u32(uint32_t number) { return constant(uint(), number); }
  Value zero(Type type);
  Value one(Type type) { return Term(1).like(*this, type); }

  // Any instruction, with a result or without.
  Value emit(spv::Op opcode, Type type, Operands operands);
  Instruction& emit(spv::Op opcode, Operands operands);

  // A composite from its elements; a scalar from its one. Constants make a constant.
  Value construct(Type type, Values elements);
  Value construct(Type type, FunctionRef<Value(uint32_t index)> element);

  // The pointer to a new variable of this function.
  Value local_variable(Type type);
  // The pointer to a global variable, which joins the entry point's interface.
  Value global_variable(Id variable);

  // Structured control flow, anywhere in a block.
  void if_then(Value condition, FunctionRef<void()> then);
  Value if_else(Value condition, FunctionRef<Value()> then, FunctionRef<Value()> otherwise);
  // A top-tested loop. `body` maps the carried values to their next ones; the last are returned.
  std::vector<Value> while_loop(Values initial, FunctionRef<Value(Values carried)> condition,
                                FunctionRef<std::vector<Value>(Values carried)> body);
  // The same, for each index from `begin` up to but not including `end`.
  std::vector<Value> for_loop(Value begin, Value end, Values initial,
                              FunctionRef<std::vector<Value>(Value index, Values carried)> body);

  // Calls a helper function, which `body` defines on the first call with this name and these types.
  // It takes the parameters, and returns the result if there is one. A Value of the caller means
  // nothing in there, so it must not capture any.
  //
  //   b.call("average", {x, y}, [](Builder&, Value x, Value y) { return (x + y) / 2; })
  template <size_t Count, typename Body>
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): nothing else takes its length from a braced list.
  Value call(const HelperName& name, const Value (&arguments)[Count], const Body& body) {
    return call_with_list(name, arguments, [&](Builder& inside, Values parameters) {
      return apply(body, inside, parameters, std::make_index_sequence<Count>());
    });
  }
  Value call_with_list(const HelperName& name, Values arguments,
                       FunctionRef<std::optional<Value>(Builder&, Values parameters)> body);

 private:
  Builder(Block& block, Instruction* position) : block_(&block), position_(position) {}

  template <typename Body, size_t... Index>
  static std::optional<Value> apply(const Body& body, Builder& inside, Values parameters,
                                    std::index_sequence<Index...> /*indices*/) {
    if constexpr (std::is_void_v<decltype(body(inside, parameters[Index]...))>) {
      body(inside, parameters[Index]...);
      return std::nullopt;
    } else {
      return body(inside, parameters[Index]...);
    }
  }

  class Detour;

  Block* block_;
  Instruction* position_;
};

}  // namespace downshift::ir
