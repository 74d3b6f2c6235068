#include "passes/resize/lockstep.h"

#include <unordered_set>

#include "passes/ir/analysis/calls.h"
#include "passes/ir/analysis/cfg.h"
#include "passes/ir/decorations.h"
#include "passes/resize/single_lane.h"
#include "passes/subgroup/barriers.h"

namespace downshift::passes::resize {
namespace {

using ir::Block;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using spv::Op;

// One bit for each workgroup variable. Beyond 64 they share bits, which only adds conflicts.
using Variables = uint64_t;
constexpr Variables any_variable = ~Variables{0};

struct Accesses {
  Variables read = 0;
  Variables written = 0;
  Variables atomic = 0;

  Accesses operator|(const Accesses& other) const {
    return {read | other.read, written | other.written, atomic | other.atomic};
  }
  bool operator==(const Accesses&) const = default;
};

bool may_read_result_of(const Accesses& later, const Accesses& earlier) {
  return ((later.read & (earlier.written | earlier.atomic)) | (later.atomic & earlier.written)) !=
         0;
}

bool may_conflict(const Accesses& a, const Accesses& b) {
  return may_read_result_of(a, b) || may_read_result_of(b, a) || (a.written & b.written) != 0;
}

struct Rules {
  bool (*is_barrier)(Module& module, const Instruction& instruction);
  bool (*must_wait)(const Accesses& later, const Accesses& earlier);
};

// The accesses that may have happened since the last barrier, on any path to a point.
struct History {
  Accesses accesses;
  Accesses own;  // Made in single-lane code, and so no hazard while it is still that lane.
  bool goes_back_to_entry = false;  // Some path from the function's entry has no barrier.

  History operator|(const History& other) const {
    return {accesses | other.accesses, own | other.own,
            goes_back_to_entry || other.goes_back_to_entry};
  }
  bool operator==(const History&) const = default;

  History among_lanes() const { return {accesses | own, {}, goes_back_to_entry}; }
};

// A summary of an instruction or a whole function.
struct Effect {
  Accesses before_barrier;
  History after = {.goes_back_to_entry = true};
};

// A forward data-flow analysis. It finds the accesses that need a barrier before them, given that
// the others it finds get one too.
class Search {
 public:
  Search(Module& module, Rules rules) : module_(module), rules_(rules) {}

  std::unordered_set<const Instruction*> run() && {
    for (ir::Function* function :
         callees_first(module_.function(module_.entry_points.front().function))) {
      effects_[function->id()] = search(*function);
    }
    return std::move(found_);
  }

 private:
  Effect search(ir::Function& function) {
    const ir::Cfg cfg(function);
    const auto single_lane = single_lane_blocks(cfg);
    Effect whole = {.after = {}};
    std::unordered_map<const Block*, History> at_end;
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const Block* block : cfg.order()) {
        History history = {.goes_back_to_entry = block == &function.entry_block()};
        for (const Block* predecessor : cfg.predecessors(*block)) {
          history = history | at_end[predecessor];
        }
        for (const Instruction& instruction : *block) {
          history = step(instruction, single_lane.contains(block) ? history : history.among_lanes(),
                         whole);
        }
        History& known = at_end[block];
        has_grown |= (known | history) != known;
        known = known | history;
      }
    }
    return whole;
  }

  History step(const Instruction& instruction, History history, Effect& whole) {
    if (instruction.is(Op::OpReturn, Op::OpReturnValue)) {
      whole.after = whole.after | history.among_lanes();
    }
    const Effect effect = effect_of(instruction);
    if (rules_.must_wait(effect.before_barrier, history.accesses)) {
      found_.insert(&instruction);
    }
    if (effect.before_barrier != Accesses{} && found_.contains(&instruction)) {
      history = {};
    }
    if (history.goes_back_to_entry) {
      whole.before_barrier = whole.before_barrier | effect.before_barrier;
    }
    return History{.own = effect.after.accesses} |
           (effect.after.goes_back_to_entry ? history : History{});
  }

  Effect effect_of(const Instruction& instruction) {
    if (instruction.is(Op::OpFunctionCall)) {
      return effects_.at(instruction.id(0));
    }
    if (rules_.is_barrier(module_, instruction)) {
      return {.after = {}};
    }
    const Accesses accesses = accesses_of(instruction);
    return {accesses, {.accesses = accesses, .goes_back_to_entry = true}};
  }

  Accesses accesses_of(const Instruction& instruction) {
    if (instruction.is(Op::OpLoad)) {
      return {.read = behind(instruction.id(0))};
    }
    if (instruction.is(Op::OpStore)) {
      return {.written = behind(instruction.id(0))};
    }
    if (instruction.is(Op::OpCopyMemory)) {
      return {.read = behind(instruction.id(1)), .written = behind(instruction.id(0))};
    }
    const bool is_atomic =
        (instruction.opcode >= Op::OpAtomicLoad && instruction.opcode <= Op::OpAtomicXor) ||
        instruction.is(Op::OpAtomicFAddEXT, Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT);
    if (is_atomic) {
      return {.atomic = behind(instruction.id(0))};
    }
    if (instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain)) {
      const Variables base = behind(instruction.id(0));
      if (base != 0) {
        pointers_[instruction.result()] = base;
      }
    }
    return {};
  }

  // The workgroup variables that a pointer may lead into.
  Variables behind(Id pointer) {
    const Type type = type_of(module_, pointer);
    if (type.storage_class() != spv::StorageClass::Workgroup) {
      return 0;
    }
    const auto [known, is_new] = pointers_.try_emplace(pointer, any_variable);
    // Variables with an explicit layout overlap.
    if (is_new && module_.definition(pointer).is(Op::OpVariable) &&
        !ir::Decorations(module_, type.pointee().id()).has(spv::Decoration::Block)) {
      known->second = Variables{1} << variable_count_++ % 64;
    }
    return known->second;
  }

  Module& module_;
  Rules rules_;
  std::unordered_map<Id, Effect> effects_;
  std::unordered_map<Id, Variables> pointers_;
  uint32_t variable_count_ = 0;
  std::unordered_set<const Instruction*> found_;
};

}  // namespace

bool may_count_on_lockstep(Module& module) {
  return !Search(module, {subgroup::waits_for_workgroup, may_read_result_of}).run().empty();
}

ir::Change keep_lanes_in_step(Module& module) {
  const auto is_barrier = [](Module&, const Instruction& instruction) {
    return instruction.is(Op::OpControlBarrier, Op::OpMemoryBarrier);
  };
  const auto late = Search(module, {is_barrier, may_conflict}).run();
  for_each_instruction(module, [&](Instruction& instruction) {
    if (late.contains(&instruction)) {
      ir::Builder b = ir::Builder::before(instruction);
      subgroup::subgroup_barrier(b);
    }
  });
  return late.empty() ? ir::Change::unchanged : ir::Change::changed;
}

}  // namespace downshift::passes::resize
