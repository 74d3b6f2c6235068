#pragma once

#include <optional>
#include <vector>

#include "passes/ir/block_map.h"
#include "passes/resize/coarsen/slots.h"

namespace downshift::passes::resize {

using InstructionTest = ir::FunctionRef<bool(const Instruction&)>;

// Consecutive positions in a Layout.
struct BlockRange {
  size_t begin;
  size_t end;

  bool contains(size_t position) const { return begin <= position && position < end; }
};

// The blocks of a function in structured order, where each construct is one range and its merge
// block comes next. Only back edges go to earlier positions. Changing a branch makes it stale.
class Layout {
 public:
  Layout(Function& function, InstructionTest is_sync_point);

  size_t size() const { return nodes_.size(); }
  BlockRange all() const { return {0, size()}; }
  Block& operator[](size_t position) const { return *nodes_[position].block; }
  size_t position_of(const Block& block) const;
  size_t position_of(const Instruction& instruction) const {
    return position_of(*instruction.block());
  }

  // The construct that the block is the header of, or else the block alone.
  BlockRange construct_at(size_t position) const { return {position, nodes_[position].end}; }
  bool holds_sync_point(size_t header) const { return nodes_[header].holds_sync_point; }
  // Whether it is the header of a construct that is left only through its merge block.
  bool is_closed(size_t position) const;
  // And that has no sync point, so that it can run for one slot after another, just as it is.
  bool is_self_contained(size_t position) const {
    return is_closed(position) && !holds_sync_point(position);
  }
  bool is_one_self_contained_construct(BlockRange range) const {
    return is_self_contained(range.begin) && nodes_[range.begin].end == range.end;
  }

  // The longest run of plain blocks and self-contained constructs from `begin`, with no other way
  // in. It ends before a sync point, and its last block has the only branch that leaves it.
  BlockRange straight_run(size_t begin) const;

  // For each divergent branch `within`, the least range that has one way in and one block that it
  // leads to, where lanes reconverge. Only the outermost are listed.
  std::vector<BlockRange> divergent_ranges(BlockRange within,
                                           InstructionTest is_divergent_branch) const;

 private:
  struct Node {
    Block* block;
    size_t end = 0;
    size_t earliest_source = SIZE_MAX;  // Among the blocks that branch here or name this one.
    size_t earliest_target = SIZE_MAX;
    size_t farthest_target = 0;  // Its merge block counts, and a return goes past the last block.
    size_t farthest_exit = 0;    // The same for its whole construct.
    bool is_sync_point = false;
    bool holds_sync_point = false;
  };

  void find_order(Function& function);
  void link(size_t position);
  BlockRange grow(size_t seed, std::vector<BlockRange>& earlier) const;

  std::vector<Node> nodes_;
  ir::BlockMap<std::optional<uint32_t>> positions_;
};

}  // namespace downshift::passes::resize
