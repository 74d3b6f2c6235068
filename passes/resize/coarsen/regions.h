#pragma once

#include <optional>
#include <vector>

#include "passes/resize/coarsen/layout.h"

namespace downshift::passes::resize {

// A value of a slot's program counter: the region that it runs next.
enum class ProgramCounter : uint32_t {};

// A straight run of blocks, or a sync point alone. A masked loop counts as one sync point.
struct Region {
  BlockRange blocks;
  // A region that is the only way on from the one before shares its value, so that straight code
  // does not have to keep count.
  ProgramCounter counter{};
  bool is_sync_point = false;
  bool is_certain = false;           // Every slot runs it, exactly once.
  bool is_bypassed = false;          // It only branches, and `counter` is that of its target.
  std::optional<size_t> loop;        // The first region of the innermost loop that it is in.
  std::optional<size_t> loop_end;    // If it starts a loop: the first region after that.
  std::optional<size_t> outer_loop;  // And the loop around that.
};

// A divergent range, cut into regions. Running each in turn for the slots that are waiting at it,
// and repeating a loop until none is left at its start, reconverges lanes as early as possible.
class Regions {
 public:
  // The first block of `range` is the first region.
  Regions(const Layout& layout, BlockRange range);

  size_t size() const { return list_.size(); }
  const Region& operator[](size_t index) const { return list_[index]; }

  // Whatever is outside the range counts as one more region, after the last.
  size_t index_of(const Block& block) const;
  ProgramCounter counter_of(size_t index) const;

  bool is_in_loop(size_t index, size_t loop) const {
    return loop <= index && index < *list_[loop].loop_end;
  }

 private:
  std::vector<size_t> successors_of(size_t index) const;
  void find_loops();
  void find_certain();
  void assign_counters();

  const Layout& layout_;
  BlockRange range_;
  std::vector<Region> list_;
  std::vector<size_t> by_position_;
};

}  // namespace downshift::passes::resize
