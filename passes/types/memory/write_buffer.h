#pragma once

#include "passes/types/memory/flat_variable.h"

namespace downshift::passes::types {

// A write-combining buffer of one word in each invocation, for a storage buffer. Narrow stores
// gather in it until one goes to another word. It is then written out: with a plain store if they
// have filled it, and otherwise with atomics.
class WriteBuffer {
 public:
  WriteBuffer(Module& module, FlatVariable& variable);

  void add(const Offset& at, Value bits, Value mask) const;
  void flush(Builder& caller) const;
  // Only if it holds any of the number of `width` bits that is about to be loaded.
  void flush_for_load(Builder& caller, const Offset& at, uint32_t width) const;

 private:
  FlatVariable* variable_;
  // Private variables.
  Id index_;
  Id bits_;
  Id mask_;
};

}  // namespace downshift::passes::types
