#pragma once

#include <vector>

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// What is known about an integer before the shader runs: modulo 2^32, it is a constant plus
// multiples of unknown values. This tells how an address is aligned, and how far apart two are.
//
//   (4 * id + 1) * 2  =>  8 * id + 2
class LinearForm {
 public:
  LinearForm() = default;
  explicit LinearForm(uint32_t constant) : constant_(constant) {}
  static LinearForm of(Value integer);

  LinearForm operator+(const LinearForm& other) const;
  LinearForm operator*(uint32_t factor) const;

  uint32_t constant() const { return constant_; }
  // The largest power of two that divides all but the constant, up to 2^31.
  uint32_t alignment() const;
  // Nothing unless the unknown values cancel.
  std::optional<int32_t> minus(const LinearForm& other) const;
  // The least that it changes by when a loop counter in it takes a step.
  std::optional<uint32_t> smallest_step() const;
  // The least that it changes by with an input, such as the index of the invocation.
  std::optional<uint32_t> invocation_step() const;

 private:
  struct Term {
    const Module* module;
    Id id;  // Outlives an instruction that is lowered.
    uint32_t factor;
    uint32_t alignment;  // Of the unknown value.

    const Instruction& unknown() const { return module->definition(id); }
  };

  static LinearForm of(const Instruction& integer, uint32_t depth);
  static LinearForm unknown(const Instruction& integer, uint32_t alignment = 1);
  uint32_t whole_alignment() const;

  std::vector<Term> terms_;
  uint32_t constant_ = 0;
};

}  // namespace downshift::passes::types
