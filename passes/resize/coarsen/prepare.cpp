#include "passes/resize/coarsen/prepare.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

#include "passes/ir/analysis/calls.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/ir/transform/inline.h"
#include "passes/ir/transform/promote_locals.h"
#include "passes/resize/coarsen/blocks.h"
#include "passes/resize/coarsen/forward.h"
#include "passes/resize/coarsen/storable.h"
#include "passes/resize/coarsen/sync_points.h"
#include "passes/resize/coarsen/variables.h"

namespace downshift::passes::resize {
namespace {

// A slot's share of a variable can only be passed as a copy. That would not alias a private
// variable, and a ray query cannot be copied at all.
bool must_see_arguments(Function& function) {
  return std::ranges::any_of(function.parameters(), [&](const Instruction* parameter) {
    const Type pointer(function.module(), parameter->type);
    return pointer.is_pointer() && (pointer.storage_class() == spv::StorageClass::Private ||
                                    innermost(pointer.pointee()).is(Op::OpTypeRayQueryKHR));
  });
}

// A function with all its calls inlined.
struct Inlined {
  uint64_t size = 0;  // In instructions.
  uint32_t call_depth = 0;
  bool is_needed = false;  // In the entry point, for coarsening to work at all.
};

// Drivers inline everything anyway, and here it lets more be shared and kept in registers. Only if
// that makes the shader very large or deep do the calls stay that can.
void inline_into(Function& entry, const Shape& shape) {
  constexpr uint64_t small_shader = 20'000;
  constexpr uint64_t most_inlining_growth = 4;
  constexpr uint32_t deepest_calls = 16;
  std::unordered_map<Id, Inlined> functions;
  uint64_t module_size = 0;
  for (Function* function : callees_first(entry)) {
    Inlined whole{.is_needed = must_see_arguments(*function)};
    for_each_instruction(*function, [&](const Instruction& one) {
      ++module_size;
      const Inlined part = one.is(Op::OpFunctionCall) ? functions.at(one.id(0))
                                                      : Inlined{1, 0, is_sync_point(one, shape)};
      whole = {std::min<uint64_t>(whole.size + part.size, UINT32_MAX),
               std::max(whole.call_depth, part.call_depth + 1), whole.is_needed || part.is_needed};
    });
    functions.emplace(function->id(), whole);
  }

  const Inlined& all = functions.at(entry.id());
  const bool inlines_all = all.size <= small_shader + most_inlining_growth * module_size &&
                           all.call_depth <= deepest_calls;
  const auto is_needed_call = [&](const Instruction& call) {
    return call.is(Op::OpFunctionCall) && functions.at(call.id(0)).is_needed;
  };
  inline_calls(entry, [&](const Instruction& call) { return inlines_all || is_needed_call(call); });
  remove_unreachable_code(entry);
  for_each_instruction(entry, [&](const Instruction& call) {
    if (is_needed_call(call)) {
      throw ir::Error(describe(call) + " is in a loop's continue construct and may end the " +
                      "shader, so it cannot be inlined; move the call into the loop's body");
    }
  });
}

// Scopes and variable locations would be wrong once the code stands for several invocations.
void strip_debug_scopes(Function& function) {
  Module& module = function.module();
  for_each_instruction(function, [&](Instruction& instruction) {
    if (is_debug_info(instruction) &&
        instruction.literal(1) != NonSemanticShaderDebugInfo100DebugLine) {
      module.remove(instruction);
    }
  });
}

void return_from_empty_slots(Function& entry, const Slots& slots) {
  Builder b = Builder::at_start(entry.entry_block());
  const Block* leaving = nullptr;
  b.if_then(slots.local_index(b) >= slots.shape().invocations(), [&] { leaving = &b.block(); });
  leaving->terminator().become(Op::OpReturn, {});
}

}  // namespace

void prepare_for_slots(Function& entry, const Slots& slots) {
  const Shape& shape = slots.shape();
  inline_into(entry, shape);
  strip_debug_scopes(entry);
  remove_dead_code(entry.module());
  localize_private_variables(entry, slots);
  if (shape.has_empty_slots()) {
    return_from_empty_slots(entry, slots);
  }
  promote_to_values(entry);
  join_straight_blocks(entry);
  normalize_blocks(entry, shape);
}

void promote_to_values(Function& entry) {
  promote_locals(entry);
  forward_values(entry);
  remove_dead_code(entry);
}

void normalize_blocks(Function& entry, const Shape& shape) {
  normalize_loops(entry);
  for (Instruction* sync_point : sync_points_in(entry, shape)) {
    cut_before(*sync_point);
    cut_before(*sync_point->next());
  }
  localize_handles(entry);
  remove_dead_code(entry);
}

}  // namespace downshift::passes::resize
