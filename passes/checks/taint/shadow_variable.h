#pragma once

#include <optional>

#include "passes/checks/taint/shadows.h"
#include "passes/checks/variables.h"

namespace downshift::passes::checks {

// The shadow words of one variable: private, or in workgroup memory like the variable.
class ShadowVariable {
 public:
  // Nothing if there is no room.
  static std::optional<ShadowVariable> make(CheckedShader& shader, const Variable& variable,
                                            bool starts_unset);

  bool starts_unset() const { return starts_unset_; }

  // An access whose index is wild reads clean words, and writes spare ones.
  Shadow load(Builder& b, const Access& access) const;
  void store(Builder& b, const Access& access, const Shadow& shadow) const;

  // For a local variable whose function starts anew.
  void reset(Builder& b) const;

 private:
  ShadowVariable(uint32_t scalars, bool starts_unset)
      : scalars_(scalars), starts_unset_(starts_unset) {}

  struct Position {
    Value first;
    std::optional<Value> is_inside;
  };
  Position locate(Builder& b, const Access& access) const;
  Value pointer(Value first, uint32_t scalar) const;

  uint32_t scalars_;
  bool starts_unset_;  // Then the words are kept inverted, so that memory can start as zeros.
  Id private_words_ = Id::none;
  std::optional<ShadowArray> workgroup_words_;
};

// Whether a store with constant indices to each of `scalars` comes before `user` on every path.
bool is_always_set(const CheckedShader& shader, const Variable& variable, uint32_t first,
                   uint32_t scalars, const Instruction& user);

}  // namespace downshift::passes::checks
