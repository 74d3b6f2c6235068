#pragma once

#include <deque>

#include "passes/ir/analysis/cfg.h"

namespace downshift::ir {

// A region of structured control flow, with one entry.
//
//   function
//     loop         Directly in it: the continue construct.
//       iteration  From the loop's header up to its continue target, where `continue` merges.
//         selection   The arms of an `if` or a `switch`. Its header lies outside it.
//
// A loop whose header is its own continue target has no iteration.
struct Construct {
  enum class Kind { function, loop, iteration, selection };

  Kind kind;
  Block* header;
  Block* merge;             // Null for a function. It may be unreachable.
  const Construct* parent;  // Null for a function.
  uint32_t depth;
  uint32_t index;  // Counts a function's constructs from 0, for side tables.

  bool is_loop() const { return kind == Kind::loop; }
  bool contains(const Construct& other) const;  // A construct contains itself.
  const Construct* innermost_loop() const;      // This one or one around it; null if none.
};

// How the reachable blocks of a function nest. It goes stale with the Cfg.
class Constructs {
 public:
  explicit Constructs(const Cfg& cfg);
  Constructs(const Constructs&) = delete;
  Constructs& operator=(const Constructs&) = delete;

  size_t size() const { return constructs_.size(); }
  const Construct& innermost(const Block& block) const {
    return innermost_[block] ? *innermost_[block] : throw_unreachable(block);
  }
  // The loop or selection whose merge instruction `block` has, or null.
  const Construct* headed_by(const Block& block) const { return headed_[block]; }

  // The blocks in an order that keeps each construct together, and has only back edges go backward.
  std::vector<Block*> order() const;

  bool is_in_continue_construct(const Block& block) const;  // Of any loop around it.

 private:
  [[noreturn]] static const Construct& throw_unreachable(const Block& block);
  const Construct& add(Construct::Kind kind, Block& header, Block* merge, const Construct* parent);

  const Cfg& cfg_;
  std::deque<Construct> constructs_;
  BlockMap<const Construct*> innermost_;
  BlockMap<const Construct*> headed_;
};

}  // namespace downshift::ir
