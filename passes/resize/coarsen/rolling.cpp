#include "passes/resize/coarsen/rolling.h"

#include <algorithm>

#include "passes/resize/coarsen/cost.h"
#include "passes/resize/coarsen/counted_loops.h"
#include "passes/resize/coarsen/storable.h"
#include "passes/resize/coarsen/variables.h"

namespace downshift::passes::resize {
namespace {

// To compile the shader once more is worth as much as this share of its run time.
constexpr double price_of_compiling = 0.15;
// The price rises until the shader takes no more than so many times as long to compile.
constexpr double most_growth = 3.3;
constexpr double assumed_trips = 8;
constexpr uint32_t slots_never_rolled = 2;

struct Cost {
  double compile = 0;
  double run = 0;  // For all slots.

  Cost& operator+=(const Cost& other) {
    compile += other.compile;
    run += other.run;
    return *this;
  }
};

// Of one number in a shift register. A CPU driver masks each move, and has few registers.
constexpr Cost move_cost = {.compile = 2, .run = 3};

// How often a block runs.
struct BlockWeight {
  double trips = 1;
  double unrolled = 1;  // The copies that the driver will make of it.
  uint32_t slots;       // Those that may get there.
  bool is_divergent = false;
};

// A straight run that could be rolled.
struct Candidate {
  Unit unit;  // With the best number of copies so far.
  Cost cloned;
  Cost body;   // One copy of it, run for every slot.
  Cost shift;  // The loop's own work, in one iteration.
};

class Planner {
 public:
  Planner(const Layout& layout, Sharing& sharing, const Slots& slots)
      : layout_(layout),
        sharing_(sharing),
        slots_(slots),
        count_(slots.shape().slots()),
        model_(layout[0].function(), slots.shape()),
        divergent_(divergent_units(layout, sharing, slots.shape())) {}

  std::vector<Unit> run() {
    if (count_ <= slots_never_rolled) {
      return divergent_;
    }
    weigh_blocks();
    find_candidates();
    const Cost empty = {CostModel::empty_shader, CostModel::empty_shader};
    Cost native = body_cost(layout_.all());
    native += empty;
    const double all_cloned = cloned_cost(layout_.all()).compile + empty.compile;

    constexpr uint32_t most_raises = 6;
    double price = price_of_compiling * native.run / native.compile;
    for (uint32_t raise = 0; raise < most_raises; ++raise, price *= 2) {
      if (all_cloned - choose_copies(price) <= most_growth * native.compile) {
        break;
      }
    }
    return units();
  }

 private:
  void weigh_blocks() {
    weights_.assign(layout_.size(), {.slots = count_});
    std::vector<std::pair<size_t, BlockWeight>> around = {{layout_.size(), {.slots = count_}}};
    for (size_t position = 0; position < layout_.size(); ++position) {
      while (around.back().first <= position) {
        around.pop_back();
      }
      weights_[position] = around.back().second;
      if (layout_[position].merge()) {
        around.emplace_back(layout_.construct_at(position).end, weight_inside(position));
      }
    }
    for (const Unit& unit : divergent_) {
      for (size_t position = unit.blocks.begin; position < unit.blocks.end; ++position) {
        weights_[position].is_divergent = true;
      }
    }
  }

  BlockWeight weight_inside(size_t header) const {
    constexpr double most_trips = 1e6;
    constexpr double most_unrolled = 128;
    BlockWeight weight = weights_[header];
    const Block& block = layout_[header];
    const Instruction& branch = block.terminator();
    if (block.is_loop_header()) {
      const std::optional<CountedLoop> counted = as_counted_loop(block);
      const double trips = counted ? static_cast<double>(counted->trips) : assumed_trips;
      weight.trips = std::min(weight.trips * trips, most_trips);
      if (counted && counted->indexes_local_array && slots_.shape().unrolls_loops &&
          weight.unrolled * trips <= most_unrolled) {
        weight.unrolled *= trips;
      }
    } else if (branch.is(Op::OpBranchConditional) && branch.id(2) == block.merge()->id(0)) {
      const Instruction& condition = branch.module().definition(branch.id(0));
      uint32_t entering = 0;
      for (uint32_t slot = 0; slot < count_; ++slot) {
        entering += slots_.rules_out(condition, slot) ? 0U : 1U;
      }
      weight.slots = std::min(weight.slots, entering);
    }
    return weight;
  }

  Cost cloned_cost(BlockRange blocks) const {
    Cost cost;
    for (size_t position = blocks.begin; position < blocks.end; ++position) {
      const BlockWeight& weight = weights_[position];
      for (const Instruction& instruction : layout_[position]) {
        const bool is_single = !weight.is_divergent && sharing_.runs_once(instruction);
        const double clones = model_.of(instruction) * (is_single ? 1 : weight.slots);
        cost += {clones * weight.unrolled, clones * weight.trips};
      }
    }
    return cost;
  }

  Cost body_cost(BlockRange blocks) const {
    Cost cost;
    for (size_t position = blocks.begin; position < blocks.end; ++position) {
      const BlockWeight& weight = weights_[position];
      for (const Instruction& instruction : layout_[position]) {
        const double once = model_.of(instruction);
        cost += {once * weight.unrolled, once * weight.trips * weight.slots};
      }
    }
    return cost;
  }

  // Returns how much less there is to compile than if everything were cloned.
  double choose_copies(double price) {
    const auto total = [&](const Cost& cost) { return cost.run + price * cost.compile; };
    double saved = 0;
    for (Candidate& candidate : candidates_) {
      Cost best = candidate.cloned;
      candidate.unit.copies = count_;
      for (uint32_t copies = 1; copies < count_; ++copies) {
        const uint32_t shifts = count_ / copies + 1;  // Filling the registers costs as much.
        const Cost rolled = {candidate.body.compile * copies + candidate.shift.compile,
                             candidate.body.run + candidate.shift.run * shifts};
        if (count_ % copies == 0 && total(rolled) < total(best)) {
          best = rolled;
          candidate.unit.copies = copies;
        }
      }
      saved += candidate.cloned.compile - best.compile;
    }
    return saved;
  }

  // A run starts with phis or a loop's header, and ends with a branch. Those stay outside.
  void find_candidates() {
    size_t loops_end = 0;
    for (size_t position = 0; position < layout_.size();) {
      if (layout_[position].is_loop_header()) {
        loops_end = std::max(loops_end, layout_.construct_at(position).end);
        ++position;
        continue;
      }
      const BlockRange run = layout_.straight_run(position);
      if (run.begin + 2 < run.end) {
        add_candidate({{run.begin + 1, run.end - 1}, count_, position < loops_end});
      }
      position = run.end;
    }
  }

  void add_candidate(const Unit& unit) {
    hoist_from(unit.blocks);
    Interface interface = interface_of(unit.blocks, layout_, sharing_);
    std::erase_if(interface.inputs, [&](const Instruction* input) {
      return is_cheap_to_remake(*input, slots_,
                                [&](const Instruction& one) { return sharing_.is_shared(one); });
    });
    double carried = std::max(scalars_of(interface.inputs), scalars_of(interface.outputs));
    double swapped = 0;
    for (const Instruction* variable : interface.variables) {
      const double scalars = scalars_in(Type(variable->module(), variable->type).pointee());
      const Storage storage = storage_in_loop(*variable, unit, layout_, sharing_, slots_.shape());
      carried += storage == Storage::carried ? scalars : 0;
      swapped += storage == Storage::swapped ? scalars : 0;
    }

    const double trips = weights_[unit.blocks.begin].trips;
    const double swaps = 2 * swapped * CostModel::access;
    Cost body = body_cost(unit.blocks);
    body += {swaps, swaps * trips * count_};
    const Cost shift = {2 * CostModel::branch + carried * count_ * move_cost.compile,
                        (2 * CostModel::branch + carried * count_ * move_cost.run) * trips};
    candidates_.push_back({unit, cloned_cost(unit.blocks), body, shift});
  }

  static double scalars_of(const std::vector<Instruction*>& values) {
    double count = 0;
    for (const Instruction* value : values) {
      count += scalars_in(Type(value->module(), value->type));
    }
    return count;
  }

  // Takes out what need not be in the loop: shared values, and cheap ones that are used later.
  void hoist_from(BlockRange blocks) {
    Instruction& before = layout_[blocks.begin - 1].terminator();
    const auto is_outside = [&](const Instruction& value) {
      return !value.block() || !blocks.contains(layout_.position_of(value));
    };
    const auto is_outside_id = [&](ir::Operand operand) {
      return !operand.is_id() || is_outside(before.module().definition(operand.id()));
    };
    bool has_written = false;
    for (size_t position = blocks.begin; position < blocks.end;) {
      for (Instruction& instruction : layout_[position]) {
        has_written |= has_effect(instruction);
        if (sharing_.is_shared(instruction) && can_move(instruction, has_written) &&
            std::ranges::all_of(instruction.operands, is_outside_id)) {
          before.block()->insert_before(&before, instruction);
        }
      }
      const BlockRange construct = layout_.construct_at(position);
      for (++position; position < construct.end; ++position) {
        has_written |= std::ranges::any_of(layout_[position], has_effect);
      }
    }

    const auto is_at_hand = [&](const Instruction& value) {
      return is_outside(value) && sharing_.is_shared(value);
    };
    for (Instruction* output : interface_of(blocks, layout_, sharing_).outputs) {
      if (is_cheap_to_remake(*output, slots_, is_at_hand)) {
        hoist(*output, before, is_outside);
      }
    }
  }

  std::vector<Unit> units() const {
    std::vector<Unit> chosen;
    auto divergent = divergent_.begin();
    for (const Candidate& candidate : candidates_) {
      const Unit& rolled = candidate.unit;
      if (rolled.copies == count_) {
        continue;
      }
      for (; divergent != divergent_.end() && divergent->blocks.begin < rolled.blocks.end;
           ++divergent) {
        if (divergent->blocks.begin < rolled.blocks.begin) {
          chosen.push_back(*divergent);
        }
      }
      chosen.push_back(rolled);
    }
    chosen.insert(chosen.end(), divergent, divergent_.end());
    return chosen;
  }

  const Layout& layout_;
  Sharing& sharing_;
  const Slots& slots_;
  uint32_t count_;
  CostModel model_;
  std::vector<Unit> divergent_;
  std::vector<BlockWeight> weights_;  // By position.
  std::vector<Candidate> candidates_;
};

}  // namespace

std::vector<Unit> plan_units(const Layout& layout, Sharing& sharing, const Slots& slots) {
  return Planner(layout, sharing, slots).run();
}

}  // namespace downshift::passes::resize
