#include "passes/resize/coarsen/slot_loop.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "passes/ir/constants.h"
#include "passes/resize/coarsen/storable.h"

namespace downshift::passes::resize {
namespace {

// The shift registers, one after another. Input i starts in register i, and each output ends up in
// an input's register of the same type, or in one of its own.
struct Registers {
  std::vector<Value> elements;
  std::vector<size_t> of_output;
};

Registers fill_registers(Builder& b, uint32_t slots, std::span<const PerSlot> inputs,
                         std::span<const Type> outputs) {
  Registers registers;
  std::unordered_map<Id, std::vector<size_t>> without_output;  // By type.
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Type type = storable_form(inputs[i].front().type());
    for (const Value& value : inputs[i]) {
      registers.elements.push_back(copy_as(value, type));
    }
    without_output[type.id()].push_back(i);
  }
  for (const Type& output : outputs) {
    const Type type = storable_form(output);
    std::vector<size_t>& free = without_output[type.id()];
    if (free.empty()) {
      free.push_back(registers.elements.size() / slots);
      registers.elements.insert(registers.elements.end(), slots, b.value(undefined(type)));
    }
    registers.of_output.push_back(free.back());
    free.pop_back();
  }
  return registers;
}

std::vector<PerSlot> without_loop(Builder& b, uint32_t slots, std::span<const PerSlot> inputs,
                                  size_t output_count, SlotBody body) {
  std::vector<PerSlot> results(output_count);
  for (uint32_t slot = 0; slot < slots; ++slot) {
    std::vector<Value> own;
    for (const PerSlot& input : inputs) {
      own.push_back(input[slot]);
    }
    const std::vector<Value> made = body(b.u32(slot), own);
    for (size_t i = 0; i < output_count; ++i) {
      results[i].push_back(made[i]);
    }
  }
  return results;
}

}  // namespace

std::vector<PerSlot> for_each_slot(Builder& b, SlotLoop loop, std::span<const PerSlot> inputs,
                                   std::span<const Type> outputs, SlotBody body) {
  const size_t slots = loop.slots;
  if (loop.copies == slots) {
    return without_loop(b, loop.slots, inputs, outputs.size(), body);
  }

  const Registers registers = fill_registers(b, loop.slots, inputs, outputs);
  const auto run_slot = [&](Value slot, std::vector<Value>& elements) {
    std::vector<Value> own;
    own.reserve(inputs.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      own.push_back(copy_as(elements[i * slots], inputs[i].front().type()));
    }
    const std::vector<Value> made = body(slot, own);
    for (size_t start = 0; start < elements.size(); start += slots) {
      const std::span<Value> one = std::span(elements).subspan(start, slots);
      std::ranges::copy(one.subspan(1), one.begin());  // The last stays, so it needs no move.
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      Value& last = elements[(registers.of_output[i] + 1) * slots - 1];
      last = copy_as(made[i], last.type());
    }
  };

  Id counter = Id::none;
  const std::vector<Value> elements =
      b.for_loop(b.u32(0), b.u32(loop.slots / loop.copies), registers.elements,
                 [&](Value iteration, ir::Values carried) {
                   counter = iteration.id();
                   const Value first = loop.copies == 1 ? iteration : iteration * loop.copies;
                   std::vector<Value> next(carried.begin(), carried.end());
                   for (uint32_t copy = 0; copy < loop.copies; ++copy) {
                     run_slot(copy == 0 ? first : first + copy, next);
                   }
                   return next;
                 });
  b.module().definition(counter).block()->merge()->set_operand(2, spv::LoopControlMask::DontUnroll);

  std::vector<PerSlot> results(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    for (const Value& element :
         std::span(elements).subspan(registers.of_output[i] * slots, slots)) {
      results[i].push_back(copy_as(element, outputs[i]));
    }
  }
  return results;
}

PerSlot map_slots(const PerSlot& input, ir::FunctionRef<Value(Value)> body) {
  const auto slots = static_cast<uint32_t>(input.size());
  constexpr uint32_t most_iterations = 8;
  const uint32_t copies = slots <= 2 ? slots : std::max(slots / most_iterations, 1U);
  const std::array type = {input.front().type()};
  return for_each_slot(input.front().builder(), {slots, copies}, {&input, 1}, type,
                       [&](Value, ir::Values own) { return std::vector{body(own.front())}; })
      .front();
}

}  // namespace downshift::passes::resize
