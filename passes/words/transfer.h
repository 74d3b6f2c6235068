#pragma once

#include "passes/types/memory/memory_operands.h"
#include "passes/words/addresses.h"

// Loads and stores values of any type as words.
namespace downshift::passes::words {

using types::MemoryOperands;

// Where the words are. Offsets are in bytes, and multiples of four.
class WordStorage {
 public:
  WordStorage() = default;
  WordStorage(const WordStorage&) = delete;
  WordStorage& operator=(const WordStorage&) = delete;
  virtual ~WordStorage() = default;

  // These two move one word, or a vector of them.
  virtual Value load(Value offset, Type words, const MemoryOperands& operands) const = 0;
  virtual void store(Value offset, Value words, const MemoryOperands& operands) const = 0;
  // For an atomic on an unsigned integer.
  virtual Value pointer(Value offset, Type integer) const = 0;
};

// One load or store of the shader's.
struct Transfer {
  const WordStorage& storage;
  const Layout& layout;
  MemoryOperands operands;

  Value load(Builder& b, const Address& from) const;
  void store(const Address& to, Value value) const;
};

// Whether the type is made only of booleans, numbers and physical pointers.
bool is_transferable(Type type);

}  // namespace downshift::passes::words
