#include "passes/resize/coarsen/pieces.h"

#include <algorithm>

#include "passes/ir/error.h"

namespace downshift::passes::resize {
namespace {

// A block in structured order: a construct's blocks follow its header in one run, with a loop's
// continue construct last, and its merge block comes after them all.
struct Node {
  Block* block;
  size_t extent = 1;  // If it is a header, the blocks of its construct.
  bool starts_with_meeting = false;
  bool holds_meeting = false;  // It is the header of a construct with one.
  bool follows_loop = false;   // It is the first block after a loop with one.
  size_t earliest_predecessor = SIZE_MAX;
};

// Reverse postorder, of a search that takes a header's merge block first and then its continue
// target, so that they finish before the rest of the construct.
std::vector<Node> structured_order(Function& function) {
  struct Visit {
    Block* block;
    std::vector<Block*> unvisited;
    size_t inner_count;                     // How many of those are inside its construct.
    std::optional<size_t> finished_before;  // The length of the order when the first was entered.
  };
  Module& module = function.module();
  std::vector<Node> order;
  std::unordered_map<const Block*, bool> seen;
  std::vector<Visit> path;
  const auto enter = [&](Block& block) {
    if (&block.function() != &function) {
      throw ir::Error("function " + to_string(function.id()) + " branches into another");
    }
    if (!seen.emplace(&block, true).second) {
      return;
    }
    std::vector<Block*> next = block.successors();
    if (block.is_loop_header()) {
      next.push_back(&module.block(block.merge()->id(1)));
    }
    const size_t inner_count = next.size();
    if (block.merge()) {
      next.push_back(&module.block(block.merge()->id(0)));
    }
    path.push_back({&block, std::move(next), inner_count, std::nullopt});
  };

  enter(function.entry_block());
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.unvisited.size() <= visit.inner_count && !visit.finished_before) {
      visit.finished_before = order.size();
    }
    if (visit.unvisited.empty()) {
      const size_t inside = visit.block->merge() ? order.size() - *visit.finished_before : 0;
      order.push_back({.block = visit.block, .extent = 1 + inside});
      path.pop_back();
    } else {
      Block& next = *visit.unvisited.back();
      visit.unvisited.pop_back();
      enter(next);
    }
  }
  std::ranges::reverse(order);
  return order;
}

class Cutter {
 public:
  Cutter(Function& entry, const Slots& slots)
      : entry_(entry), module_(entry.module()), slots_(slots), nodes_(structured_order(entry)) {}

  Pieces cut() && {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      position_[nodes_[i].block] = i;
    }
    remove_unreached_blocks();
    survey();
    for (size_t i = 0; i < nodes_.size();) {
      i = add_piece(i);
    }
    find_loops();
    connect();
    find_certain();
    return std::move(pieces_);
  }

 private:
  void remove_unreached_blocks() {
    for (Block& block : entry_.blocks) {
      if (!position_.contains(&block)) {
        module_.remove(block);
      }
    }
    for_each_instruction(entry_, [&](Instruction& phi) {
      for (size_t i = phi.operands.size(); phi.is(Op::OpPhi) && i >= 2; i -= 2) {
        if (!module_.find(phi.id(i - 1))) {
          phi.remove_operands(i - 2, 2);
        }
      }
    });
  }

  void survey() {
    size_t next_meeting = nodes_.size();
    for (size_t i = nodes_.size(); i-- > 0;) {
      Node& node = nodes_[i];
      node.holds_meeting = next_meeting < i + node.extent;
      node.starts_with_meeting = i > 0 && is_meeting(module_, *node.block->first(), slots_.shape());
      if (node.starts_with_meeting) {
        next_meeting = i;
      }
      if (starts_shared_loop(i) && i + node.extent < nodes_.size()) {
        nodes_[i + node.extent].follows_loop = true;
      }
      for (const Block* successor : node.block->successors()) {
        nodes_[position_.at(successor)].earliest_predecessor = i;
      }
    }
  }

  bool starts_shared_loop(size_t i) const {
    return nodes_[i].holds_meeting && nodes_[i].block->is_loop_header();
  }

  // Takes whole constructs without meetings, and goes on for as long as there is one way to go.
  size_t add_piece(size_t start) {
    Piece& piece = pieces_.list.emplace_back();
    starts_.push_back(start);
    size_t end = start;
    bool goes_on = true;
    while (goes_on) {
      const size_t taken = end;
      const Node& node = nodes_[taken];
      const Instruction* merge = node.holds_meeting ? nullptr : node.block->merge();
      const Instruction& way_on = merge ? *merge : node.block->terminator();
      const Id next = merge != nullptr || way_on.is(Op::OpBranch) ? way_on.id(0) : Id::none;
      for (const size_t stop = end + (merge ? node.extent : 1); end < stop; ++end) {
        piece.blocks.push_back(nodes_[end].block);
        pieces_.by_block[nodes_[end].block] = pieces_.list.size() - 1;
      }
      // A branch there from an earlier construct is a break, which only a return can stand for.
      goes_on = end < nodes_.size() && nodes_[end].block->id() == next &&
                nodes_[end].earliest_predecessor >= taken && !nodes_[end].starts_with_meeting &&
                !nodes_[end].follows_loop && !starts_shared_loop(end);
    }

    if (nodes_[start].starts_with_meeting) {
      piece.exchange =
          split_meeting(*nodes_[start].block->first(), *nodes_[start - 1].block, slots_);
    }
    return end;
  }

  void find_loops() {
    size_t loops_end = 0;
    for (size_t index = 0; index < pieces_.list.size(); ++index) {
      Piece& piece = pieces_.list[index];
      const size_t start = starts_[index];
      if (starts_shared_loop(start)) {
        piece.loop_end = pieces_.index_of(*nodes_[start + nodes_[start].extent - 1].block) + 1;
        loops_end = std::max(loops_end, *piece.loop_end);
      }
      piece.is_in_loop = index < loops_end;
    }
    for (const Node& node : nodes_) {
      if (node.holds_meeting) {
        module_.remove(*node.block->merge());
      }
    }
  }

  void connect() {
    for (size_t index = 0; index < pieces_.list.size(); ++index) {
      Piece& piece = pieces_.list[index];
      for (const Block* block : piece.blocks) {
        piece.can_finish |= block->terminator().is(Op::OpReturn);
        for (const Block* target : block->successors()) {
          if (pieces_.index_of(*target) != index) {
            piece.successors.push_back(pieces_.index_of(*target));
          }
        }
      }
      const Piece* previous = index > 0 ? &pieces_.list[index - 1] : nullptr;
      piece.place = piece.exchange ? previous->place : static_cast<Place>(index);
    }
  }

  // A piece is certain if nothing before it can jump past it.
  void find_certain() {
    size_t farthest = slots_.shape().has_empty_slots() ? SIZE_MAX : 0;
    for (size_t index = 0; index < pieces_.list.size(); ++index) {
      Piece& piece = pieces_.list[index];
      piece.is_certain = farthest <= index && !piece.is_in_loop;
      for (size_t successor : piece.successors) {
        farthest = std::max(farthest, successor);
      }
      farthest = piece.can_finish ? SIZE_MAX : farthest;
    }
  }

  Function& entry_;
  Module& module_;
  const Slots& slots_;
  std::vector<Node> nodes_;
  std::unordered_map<const Block*, size_t> position_;
  std::vector<size_t> starts_;  // The first node of each piece.
  Pieces pieces_;
};

}  // namespace

size_t Pieces::index_of(const Block& block) const {
  const auto found = by_block.find(&block);
  if (found == by_block.end()) {
    throw ir::Error("block " + to_string(block.id()) + " is used outside its function");
  }
  return found->second;
}

Pieces cut_into_pieces(Function& entry, const Slots& slots) {
  return Cutter(entry, slots).cut();
}

}  // namespace downshift::passes::resize
