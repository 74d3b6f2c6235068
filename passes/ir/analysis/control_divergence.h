#pragma once

#include <optional>
#include <vector>

#include "passes/ir/analysis/constructs.h"

namespace downshift::ir {

// Between whom a value or a path may differ. Ordered, so that std::max joins two.
enum class Divergence : uint8_t {
  none,         // Uniform in the workgroup.
  subgroups,    // Uniform in each subgroup.
  invocations,  // Not uniform.
};

// The control-flow half of the uniformity analysis: given how each branch of one function diverges,
// finds where the invocations that entered it together are apart. Answers only ever rise.
class ControlDivergence {
 public:
  explicit ControlDivergence(Function& function);

  const Cfg& cfg() const { return cfg_; }
  const Constructs& constructs() const { return constructs_; }

  // These take reachable blocks.
  // Whether the invocations that entered the function together run `block` together.
  Divergence of_block(const Block& block) const;
  // Whether invocations that meet at `block` may have come by different forward edges.
  Divergence of_join(const Block& block) const { return blocks_[block].join; }
  // Whether invocations leave a loop in different iterations, or by different exits.
  Divergence of_loop(const Construct& loop) const { return regions_[loop.index].iterations; }
  // Whether some that enter a construct miss its merge, by a break, continue, return or discard.
  Divergence of_escape(const Construct& construct) const {
    return regions_[construct.index].escape;
  }
  // The most that any loop diverges which holds `definition` but not `use`.
  Divergence of_loops_left(const Block& definition, const Block& use) const;
  // Whether only some of those that enter the function end the shader in it. Nothing, if none can.
  std::optional<Divergence> of_termination() const { return termination_; }

  // Takes note of the edges out of `block`, whose branch diverges as given.
  void add_branch(const Block& block, Divergence condition);
  // Takes note that invocations may end the shader in `block`.
  void add_termination(const Block& block, Divergence which);
  // Whether any answer has risen since the last call.
  bool take_change();

 private:
  // Both are relative to the invocations that entered the enclosing construct together.
  struct BlockState {
    Divergence arrival = Divergence::none;
    Divergence join = Divergence::none;
  };
  struct Region {
    Divergence escape = Divergence::none;
    Divergence iterations = Divergence::none;
  };

  Divergence within_construct(const Block& block) const;
  Divergence at_entry(const Construct& construct) const;
  Divergence add_edge(const Construct& from, Divergence taken, const Block* target);
  void raise(Divergence& known, Divergence found);

  Cfg cfg_;
  Constructs constructs_;
  BlockMap<BlockState> blocks_;
  std::vector<Region> regions_;  // By the construct's index.
  std::optional<Divergence> termination_;
  bool has_changed_ = false;
};

}  // namespace downshift::ir
