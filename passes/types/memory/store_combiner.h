#pragma once

#include <unordered_set>

#include "passes/types/memory/flat_pointer.h"
#include "passes/types/memory/write_buffer.h"

namespace downshift::passes::types {

// Makes one plain store of an invocation's narrow stores that fill a word of a storage buffer,
// where each would take two atomics. A store is held back until something could observe it.
//
// Within a block, stores at known positions in a word are joined here and now:
//
//   bytes[4 * i] = a; ... bytes[4 * i + 3] = d  =>  words[i] = a | b << 8 | c << 16 | d << 24
//
// Those that are neighbours in any other way, as in a loop, go through a WriteBuffer. The rest may
// still fill a word with other lanes: see lane_stores.h.
class StoreCombiner final : public PendingStores {
 public:
  // `pointers` must have all access chains, and no pointer may be variable.
  StoreCombiner(Module& module, const Emulation& emulation, const FlatPointers& pointers);

  // Call for each instruction in turn. Writes out what must be in memory before it, and returns
  // what its own access is to go through, if anything.
  PendingStores* prepare(Instruction& instruction);

  void add(const Offset& at, Value bits, Value mask) override;

 private:
  // The stores so far to one word, at a known position.
  struct HeldWord {
    const FlatPointer* pointer;  // Of the first.
    Offset at;
    Id bits;
    uint32_t mask;
  };

  // One for each member of a block that has use for it.
  struct Buffered {
    const ir::EntryPoint* entry_point;
    const FlatPointer* pointer;  // Any into that member.
    WriteBuffer buffer;
  };

  const FlatPointer* pointer_of(const Instruction& access) const;
  bool is_combinable(const Instruction& access) const;
  void choose_buffered_stores(ir::Function& function);
  void buffer_store(const Instruction& store);
  bool must_follow(const Instruction& instruction, const FlatPointer& stored) const;
  bool is_clear_of(const Instruction& access, const HeldWord& word) const;
  static void write_out(Builder& b, const HeldWord& word);

  Module& module_;
  const Emulation& emulation_;
  const FlatPointers& pointers_;
  std::unordered_set<Id> unaliased_reads_;  // The buffers that are only read, or restrict.
  std::vector<Buffered> buffers_;
  std::unordered_set<const Instruction*> buffered_stores_;
  std::vector<HeldWord> held_;
  // Of the instruction that was last prepared.
  const FlatPointer* pointer_ = nullptr;
  const WriteBuffer* buffer_ = nullptr;
};

// Turns the local variables that may index a narrow store into SSA values, which LinearForm can
// follow. Compilers that do not optimize leave them all in memory.
void expose_store_indices(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
