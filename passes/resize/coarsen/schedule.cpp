#include "passes/resize/coarsen/schedule.h"

#include <algorithm>

#include "passes/ir/error.h"
#include "passes/resize/coarsen/outline.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::resize {
namespace {

// SPIR-V's own limit. It also bounds our recursion.
constexpr uint32_t deepest_nesting = 1023;

// A piece knows its slot as a parameter, which drivers fold at once when they inline it. Only the
// functions that it calls need the variable.
void pass_slot(Function& piece, const Slots& slots) {
  bool has_calls = false;
  for_each_instruction(piece, [&](Instruction& instruction) {
    has_calls |= instruction.is(Op::OpFunctionCall);
    if (slots.reads_current(instruction)) {
      Builder b = Builder::before(instruction);
      instruction.become(Op::OpCopyObject, {slot_parameter(b)});
    }
  });
  if (has_calls) {
    Builder b = Builder::at_start(piece.entry_block());
    slots.set_current(slot_parameter(b));
  }
}

class Scheduler {
 public:
  Scheduler(Function& entry, const Pieces& pieces, const Slots& slots)
      : pieces_(pieces.list),
        slots_(slots),
        b_(Builder::at_end(entry.module().add_block(entry))),
        places_(slots.add_per_slot(b_.uint())) {}

  void run() {
    slots_.find_first_index(b_);
    if (!pieces_.front().is_certain) {
      slots_.for_each(b_, [&](Value slot) {
        const Value is_filled = slots_.index_of(slot) < slots_.shape().invocations();
        places_.store(slot, select(is_filled, constant(Place::start), constant(Place::finished)));
      });
    }
    emit_range(0, pieces_.size(), 0);
    b_.emit(Op::OpReturn, {});
  }

 private:
  Value constant(Place place) { return b_.u32(static_cast<uint32_t>(place)); }

  // Pieces with no exchange or loop between them share one pass over the slots.
  void emit_range(size_t begin, size_t end, uint32_t depth) {
    if (depth > deepest_nesting) {
      throw ir::Error("its loops are nested more than " + std::to_string(deepest_nesting) +
                      " deep");
    }
    size_t waiting = begin;
    for (size_t index = begin; index < end;) {
      const Piece& piece = pieces_[index];
      if (piece.loop_end && (index > begin || depth == 0)) {
        emit_pass(waiting, index);
        emit_loop(index, depth + 1);
        waiting = index = *piece.loop_end;
        continue;
      }
      if (piece.exchange) {
        emit_pass(waiting, index);
        emit_exchange(piece);
        waiting = index;
      }
      ++index;
    }
    emit_pass(waiting, end);
  }

  void emit_loop(size_t header, uint32_t depth) {
    b_.while_loop(
        {}, [&](ir::Values) { return is_anyone_at(pieces_[header].place); },
        [&](ir::Values) {
          emit_range(header, *pieces_[header].loop_end, depth);
          return std::vector<Value>();
        });
  }

  void emit_exchange(const Piece& piece) {
    const Exchange& exchange = *piece.exchange;
    if (exchange.only_if_reached && !piece.is_certain) {
      b_.if_then(is_anyone_at(piece.place), [&] { exchange.once(b_); });
    } else if (exchange.once) {
      exchange.once(b_);
    }
  }

  Value is_anyone_at(Place place) {
    const Shape& shape = slots_.shape();
    Value found = places_.load(b_.u32(0)) == constant(place);
    for (uint32_t slot = 1; slot < shape.slots(); ++slot) {
      found = found || places_.load(b_.u32(slot)) == constant(place);
    }
    if (shape.real_lanes == 1 || (!shape.is_widened() && !shape.has_empty_slots())) {
      return found;
    }
    return subgroup::emit_in_subgroup(b_, Op::OpGroupNonUniformAny, b_.boolean(), {found});
  }

  void emit_pass(size_t begin, size_t end) {
    if (begin >= end) {
      return;
    }
    slots_.for_each(b_, [&](Value slot) {
      for (size_t index = begin; index < end; ++index) {
        const Piece& piece = pieces_[index];
        if (piece.exchange && piece.exchange->for_slot) {
          piece.exchange->for_slot(slot);
        }
        const auto run_piece = [&] {
          const Value next = b_.emit(Op::OpFunctionCall, b_.uint(), {piece.function->id(), slot});
          if (must_note_place_after(index)) {
            places_.store(slot, next);
          }
        };
        if (piece.is_certain) {
          run_piece();
        } else {
          b_.if_then(places_.load(slot) == constant(piece.place), run_piece);
        }
      }
    });
  }

  bool must_note_place_after(size_t index) const {
    const Piece& piece = pieces_[index];
    if (index + 1 == pieces_.size() && !piece.is_in_loop) {
      return false;
    }
    const auto needs_no_note = [&](size_t next) {
      return piece.is_certain ? pieces_[next].is_certain : pieces_[next].place == piece.place;
    };
    return piece.can_finish || !std::ranges::all_of(piece.successors, needs_no_note);
  }

  const std::vector<Piece>& pieces_;
  const Slots& slots_;
  Builder b_;
  PrivateArray places_;
};

}  // namespace

void schedule(Function& entry, const Pieces& pieces, const Slots& slots) {
  for (const Piece& piece : pieces.list) {
    pass_slot(*piece.function, slots);
  }
  Scheduler(entry, pieces, slots).run();
}

}  // namespace downshift::passes::resize
