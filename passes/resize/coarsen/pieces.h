#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "passes/resize/coarsen/meetings.h"

namespace downshift::passes::resize {

// A slot's place in the shader: the piece that it will run next.
enum class Place : uint32_t { start = 0, finished = ~uint32_t{0} };

// A part of the shader with one way in and no meeting inside. It runs for one slot at a time, with
// its own branches and loops left as they are.
struct Piece {
  std::vector<Block*> blocks;
  // The slots that are at this place run it. A piece that is the only way on from the one before
  // shares its place, so that straight code does not have to keep track.
  Place place = Place::start;
  std::vector<size_t> successors;  // By index.
  bool can_finish = false;

  std::optional<Exchange> exchange;  // Comes just before it.
  std::optional<size_t> loop_end;    // If it starts a loop with meetings: the first piece after.
  bool is_in_loop = false;           // Such a loop, that is.
  bool is_certain = false;           // Every slot runs it, exactly once.

  Function* function = nullptr;  // Once it is outlined. Returns the slot's next place.
};

// The pieces are in an order in which running each for all the slots that are waiting at it, and
// repeating each loop until none is left at its start, reconverges lanes as early as possible.
struct Pieces {
  std::vector<Piece> list;
  std::unordered_map<const Block*, size_t> by_block;

  size_t index_of(const Block& block) const;
};

// Cuts a flattened function at its meetings, and splits those. The constructs that hold meetings
// lose their merge instructions.
Pieces cut_into_pieces(Function& entry, const Slots& slots);

}  // namespace downshift::passes::resize
