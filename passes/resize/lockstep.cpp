#include "passes/resize/lockstep.h"

#include <unordered_set>

#include "passes/ir/analysis/calls.h"
#include "passes/ir/analysis/cfg.h"
#include "passes/ir/decorations.h"
#include "passes/resize/solo_blocks.h"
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
  bool (*is_meeting)(Module& module, const Instruction& instruction);
  bool (*must_wait)(const Accesses& later, const Accesses& earlier);
};

// What has happened on the ways to a point, since the lanes last met.
struct History {
  Accesses accesses;
  Accesses own;  // Those of the one lane that is here, which it need not wait for.
  bool goes_back_to_entry = false;  // Of the function.

  History operator|(const History& other) const {
    return {accesses | other.accesses, own | other.own,
            goes_back_to_entry || other.goes_back_to_entry};
  }
  bool operator==(const History&) const = default;

  History among_lanes() const { return {accesses | own, {}, goes_back_to_entry}; }
};

// An instruction or a whole function, as the code around it sees it.
struct Effect {
  Accesses before_meeting;
  History after = {.goes_back_to_entry = true};
};

// Finds the instructions before which lanes must meet, given that they also meet before the others.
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
    const auto solo = solo_blocks(cfg);
    Effect whole = {.after = {}};
    std::unordered_map<const Block*, History> at_end;
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (const Block* block : cfg.order()) {
        History history = {.goes_back_to_entry = block == &function.entry_block()};
        for (const Block* predecessor : cfg.predecessors(*block)) {
          history = history | at_end[predecessor];
        }
        for (const Instruction& instruction : *block) {
          history =
              step(instruction, solo.contains(block) ? history : history.among_lanes(), whole);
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
    if (rules_.must_wait(effect.before_meeting, history.accesses)) {
      found_.insert(&instruction);
    }
    if (effect.before_meeting != Accesses{} && found_.contains(&instruction)) {
      history = {};
    }
    if (history.goes_back_to_entry) {
      whole.before_meeting = whole.before_meeting | effect.before_meeting;
    }
    return History{.own = effect.after.accesses} |
           (effect.after.goes_back_to_entry ? history : History{});
  }

  Effect effect_of(const Instruction& instruction) {
    if (instruction.is(Op::OpFunctionCall)) {
      return effects_.at(instruction.id(0));
    }
    if (rules_.is_meeting(module_, instruction)) {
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
  const auto is_meeting = [](Module&, const Instruction& instruction) {
    return subgroup::joins_lanes(instruction);
  };
  const auto late = Search(module, {is_meeting, may_conflict}).run();
  for_each_instruction(module, [&](Instruction& instruction) {
    if (late.contains(&instruction)) {
      ir::Builder b = ir::Builder::before(instruction);
      subgroup::subgroup_barrier(b);
    }
  });
  return late.empty() ? ir::Change::unchanged : ir::Change::changed;
}

}  // namespace downshift::passes::resize
