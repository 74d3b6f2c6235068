#include "passes/resize/coarsen/live_values.h"

#include <algorithm>

#include "passes/ir/decorations.h"
#include "passes/resize/coarsen/blocks.h"
#include "passes/resize/coarsen/storable.h"

namespace downshift::passes::resize {
namespace {

// A variable in place of a value, which is live from its first region to its last.
struct Demoted {
  Id variable;
  Type type;
  size_t first = SIZE_MAX;
  size_t last = 0;
};

class Demoter {
 public:
  Demoter(const Layout& layout, const Regions& regions, Block& exit, const Sharing& sharing,
          const Slots& slots)
      : module_(exit.function().module()),
        layout_(layout),
        regions_(regions),
        exit_(exit),
        sharing_(sharing),
        slots_(slots),
        dead_(regions.size()) {}

  std::vector<DeadVariables> run() && {
    const size_t end = regions_[regions_.size() - 1].blocks.end;
    for (size_t index = 1; index < regions_.size(); ++index) {
      demote_phis(layout_[regions_[index].blocks.begin]);
    }
    if (end < layout_.size()) {
      demote_phis(layout_[end]);
    }
    for (size_t index = 1; index < regions_.size(); ++index) {
      if (!regions_[index].is_certain) {
        demote_results(index);
      }
    }
    return std::move(dead_);
  }

 private:
  size_t region_of(const Instruction& instruction) const {
    return instruction.block() == &exit_ ? regions_.size()
                                         : regions_.index_of(*instruction.block());
  }

  Demoted add_variable(const Instruction& value) {
    const Type type(module_, value.type);
    Builder b = Builder::at_end(exit_);
    const Id variable = b.local_variable(storable_form(type)).id();
    const Type held = innermost(type);
    if (held.is_pointer() && held.storage_class() == spv::StorageClass::PhysicalStorageBuffer) {
      ir::Decorations(module_, variable).add(spv::Decoration::AliasedPointer);
    }
    return {variable, type};
  }

  void note_access(Demoted& demoted, const Instruction& position) const {
    demoted.first = std::min(demoted.first, region_of(position));
    demoted.last = std::max(demoted.last, region_of(position));
  }

  void store_before(Instruction& position, Demoted& demoted, Id value) const {
    Builder b = Builder::before(position);
    store(b.value(demoted.variable), copy_as(b.value(value), storable_form(demoted.type)));
    note_access(demoted, position);
  }

  Id load_before(Instruction& position, Demoted& demoted) const {
    Builder b = Builder::before(position);
    note_access(demoted, position);
    return copy_as(load(b.value(demoted.variable)), demoted.type).id();
  }

  // Slots that have left a loop keep their values while the others go on.
  void note_lifetime(const Demoted& demoted) {
    std::vector<Id>* start = &dead_[demoted.first].before_region;
    for (std::optional<size_t> loop = regions_[demoted.first].loop;
         loop && !regions_.is_in_loop(demoted.last, *loop); loop = regions_[*loop].outer_loop) {
      start = &dead_[*loop].before_loop;
    }
    start->push_back(demoted.variable);
  }

  // Whoever does not take a loop's back edge has left it, and needs its phis no more.
  void note_back_edge(size_t from, size_t to, const Demoted& demoted) {
    if (to < from && regions_[to].loop_end == from + 1) {
      dead_[from].before_region.push_back(demoted.variable);
    }
  }

  void demote_phis(Block& block) {
    const bool is_inside = regions_.index_of(block) < regions_.size();
    for (Instruction& phi : block) {
      if (!phi.is(Op::OpPhi)) {
        continue;
      }
      Demoted demoted = add_variable(phi);
      std::vector<ir::Operand> from_outside;
      for (size_t i = 0; i + 1 < phi.operands.size(); i += 2) {
        const Block& from = module_.block(phi.id(i + 1));
        if (regions_.index_of(from) < regions_.size()) {
          store_before(end_of(from), demoted, phi.id(i));
          note_back_edge(regions_.index_of(from), regions_.index_of(block), demoted);
        } else {
          from_outside.insert(from_outside.end(), {phi.id(i), from.id()});
        }
      }
      if (is_inside) {
        phi.become(Op::OpCopyObject, {load_before(phi, demoted)});
      } else {
        from_outside.insert(from_outside.end(),
                            {load_before(exit_.terminator(), demoted), exit_.id()});
        phi.become(Op::OpPhi, from_outside);
      }
      if (demoted.first < regions_.size()) {
        note_lifetime(demoted);
      }
    }
  }

  void demote_results(size_t index) {
    const BlockRange blocks = regions_[index].blocks;
    for (size_t position = blocks.begin; position < blocks.end; ++position) {
      for (Instruction& instruction : layout_[position]) {
        if (instruction.result() != Id::none) {
          demote_if_live_out(instruction, index);
        }
      }
    }
  }

  void demote_if_live_out(Instruction& value, size_t index) {
    const Region& region = regions_[index];
    // A sync point runs for all slots, so its result lasts until the next iteration.
    const auto is_dominated = [&](const Instruction* user) {
      const size_t there = region_of(*user);
      return region.is_sync_point ? !region.loop || regions_.is_in_loop(there, *region.loop)
                                  : there == index;
    };
    std::vector<Instruction*> users = module_.users(value.result());
    std::erase_if(users, is_dominated);
    if (users.empty() || hoist_if_cheap(value)) {
      return;
    }

    Demoted demoted = add_variable(value);
    // Only the region after a sync point knows who took part.
    const Region& storing = regions_[region.is_sync_point ? index + 1 : index];
    store_before(end_of(layout_[storing.blocks.end - 1]), demoted, value.result());
    for (Instruction* user : users) {
      for (size_t i = 0; i < user->operands.size(); ++i) {
        if (user->operands[i] == ir::Operand(value.result())) {
          user->set_operand(i, load_before(position_of_use(*user, i), demoted));
        }
      }
    }
    note_lifetime(demoted);
  }

  bool hoist_if_cheap(Instruction& value) const {
    const size_t first = regions_[0].blocks.begin;
    const auto is_before = [&](const Instruction& operand) {
      return layout_.position_of(operand) <= first;
    };
    const auto is_shared_before = [&](const Instruction& operand) {
      return is_before(operand) && sharing_.is_shared(operand);
    };
    if (!is_cheap_to_remake(value, slots_, is_shared_before)) {
      return false;
    }
    hoist(value, end_of(layout_[first]), is_before);
    return true;
  }

  Module& module_;
  const Layout& layout_;
  const Regions& regions_;
  Block& exit_;
  const Sharing& sharing_;
  const Slots& slots_;
  std::vector<DeadVariables> dead_;
};

}  // namespace

std::vector<DeadVariables> demote_live_values(const Layout& layout, const Regions& regions,
                                              Block& exit, const Sharing& sharing,
                                              const Slots& slots) {
  return Demoter(layout, regions, exit, sharing, slots).run();
}

}  // namespace downshift::passes::resize
