#include "passes/resize/coarsen/clone_slots.h"

#include <algorithm>

#include "passes/ir/decorations.h"
#include "passes/resize/coarsen/exchange.h"
#include "passes/resize/coarsen/rolling.h"
#include "passes/resize/coarsen/slot_loop.h"
#include "passes/resize/coarsen/sync_points.h"
#include "passes/resize/coarsen/variables.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::resize {
namespace {

using IdMap = std::unordered_map<Id, Id>;

class SlotCloner {
 public:
  SlotCloner(const Layout& layout, const Sharing& sharing, const Slots& slots)
      : entry_(layout[0].function()),
        module_(entry_.module()),
        layout_(layout),
        sharing_(sharing),
        slots_(slots),
        count_(slots.shape().slots()),
        must_publish_(slots.are_queried_outside(entry_)) {}

  void run(std::span<const Unit> units) {
    for (const Unit& unit : units) {
      for (size_t position = unit.blocks.begin; position < unit.blocks.end; ++position) {
        in_units_.insert(&layout_[position]);
      }
    }
    std::vector<Interface> carried;
    for (const Unit& unit : units) {
      carried.push_back(carried_by(unit));
    }
    std::vector<std::vector<Instruction*>> code(layout_.size());
    for (size_t position = 0; position < layout_.size(); ++position) {
      for (Instruction& instruction : layout_[position]) {
        code[position].push_back(&instruction);
      }
    }
    Builder start = Builder::at_start(entry_.entry_block());
    first_index_ = slots_.first_index(start).id();

    size_t next_unit = 0;
    for (size_t position = 0; position < layout_.size();) {
      if (next_unit < units.size() && units[next_unit].blocks.begin == position) {
        clone_unit(units[next_unit], carried[next_unit], *code[position - 1].back());
        position = units[next_unit++].blocks.end;
      } else {
        std::ranges::for_each(code[position++], [&](Instruction* one) { clone_in_place(*one); });
      }
    }
    finish();
  }

 private:
  Interface carried_by(const Unit& unit) const {
    Interface interface = interface_of(unit.blocks, layout_, sharing_);
    if (unit.copies == count_) {
      return {.outputs = std::move(interface.outputs)};
    }
    std::erase_if(interface.variables, [&](const Instruction* variable) {
      return storage_in_loop(*variable, unit, layout_, sharing_, slots_.shape()) == Storage::reused;
    });
    std::erase_if(interface.inputs, [&](const Instruction* input) {
      return is_cheap_to_remake(*input, slots_,
                                [&](const Instruction& one) { return is_at_hand(one); });
    });
    return interface;
  }

  bool is_at_hand(const Instruction& value) const {
    return sharing_.is_shared(value) && !in_units_.contains(value.block());
  }

  Id clone_of(Id id, size_t slot) const {
    const auto found = clones_.find(id);
    return found == clones_.end() ? id : found->second[slot % found->second.size()];
  }

  PerSlot clones_of(Builder& b, Id id) const {
    PerSlot values;
    for (size_t slot = 0; slot < count_; ++slot) {
      values.push_back(b.value(clone_of(id, slot)));
    }
    return values;
  }

  void record(const Instruction& original, const PerSlot& values) {
    std::vector<Id>& ids = clones_[original.result()];
    for (const Value& value : std::span(values).first(sharing_.is_shared(original) ? 1 : count_)) {
      ids.push_back(value.id());
    }
  }

  // The operands are still those of the original.
  Instruction& copy_of(const Instruction& original, Id result) const {
    if (result != Id::none) {
      ir::Decorations(module_, original.result()).copy_to({module_, result});
    }
    return module_.make(original.opcode, original.type, result, original.operands);
  }

  Id fresh_result(const Instruction& original) const {
    return original.result() == Id::none ? Id::none : module_.fresh_id();
  }

  // Outside any unit, all slots run one instruction before any runs the next.
  void clone_in_place(Instruction& original) {
    if (crosses_slots(original, slots_.shape()) && original.result() != Id::none) {
      exchange(original);
    } else if (sharing_.runs_once(original) || crosses_slots(original, slots_.shape())) {
      unmapped_.emplace_back(&original, 0);
      return;
    } else {
      Builder b = Builder::before(original);
      std::vector<Id> ids(count_);
      for (uint32_t slot = 0; slot < count_; ++slot) {
        ids[slot] = clone_for_slot(b, original, slot);
      }
      if (original.result() != Id::none) {
        clones_[original.result()] = std::move(ids);
      }
    }
    originals_.push_back(&original);
  }

  Id clone_for_slot(Builder& b, Instruction& original, uint32_t slot) {
    if (slots_.is_query(original)) {
      return slots_.answer(original, b.u32(slot), b.value(first_index_)).id();
    }
    if (slots_.rules_out(original, slot)) {
      return b.zero(b.boolean()).id();
    }
    if (must_publish_ && original.is(Op::OpFunctionCall)) {
      slots_.publish(b.u32(slot), b.value(first_index_));
    }
    Instruction& copy =
        b.block().insert_before(&original, copy_of(original, fresh_result(original)));
    unmapped_.emplace_back(&copy, slot);
    return copy.result();
  }

  void exchange(Instruction& operation) {
    Builder b = Builder::before(operation);
    Exchange operands{
        operation, clones_of(b, operation.id(subgroup::subject_index(operation))), {}};
    if (subgroup::is_move(operation)) {
      for (const Value& selector : clones_of(b, operation.id(2))) {
        const size_t slot = operands.selector.size();
        const bool repeats = slot > 0 && selector.id() == clone_of(operation.id(2), slot - 1);
        operands.selector.push_back(repeats ? operands.selector.back() : to_index(selector));
      }
    }
    record(operation, exchange_between_slots(operands, slots_.shape()));
  }

  // One slot's turn in a unit.
  class Turn {
   public:
    Turn(const SlotCloner& cloner, Value slot, IdMap map)
        : cloner_(cloner), b_(slot.builder()), slot_(slot), map_(std::move(map)) {}

    // Leaves the builder in the open copy of the last block.
    void emit(BlockRange blocks) {
      Module& module = b_.module();
      const Layout& layout = cloner_.layout_;
      name_results(blocks);
      if (cloner_.must_publish_) {
        cloner_.slots_.publish(slot_, b_.value(cloner_.first_index_));
      }
      map_[layout[blocks.begin - 1].id()] = b_.block().id();
      b_.emit(Op::OpBranch, {map_.at(layout[blocks.begin].id())});
      for (size_t position = blocks.begin; position < blocks.end; ++position) {
        b_.move_to(
            module.add_block(b_.function(), b_.block().next(), map_.at(layout[position].id())));
        for (const Instruction& original : layout[position]) {
          if (!cloner_.slots_.is_query(original)) {
            append(original, original.result() == Id::none ? Id::none : map_.at(original.result()));
          }
        }
      }
      module.remove(b_.block().terminator());
    }

    Value value_of(Id id) const { return b_.value(map_.at(id)); }

   private:
    // Phis and branches name what comes later, and what is remade must come before all of it.
    void name_results(BlockRange blocks) {
      const Layout& layout = cloner_.layout_;
      for (size_t position = blocks.begin; position < blocks.end; ++position) {
        map_[layout[position].id()] = b_.module().fresh_id();
        for (const Instruction& original : layout[position]) {
          if (cloner_.slots_.is_query(original)) {
            map_[original.result()] = answer(original);
          } else if (original.result() != Id::none) {
            map_[original.result()] = b_.module().fresh_id();
          }
        }
      }
      for (size_t position = blocks.begin; position < blocks.end && !slot_.known(); ++position) {
        std::ranges::for_each(layout[position],
                              [&](const Instruction& one) { remake_operands(one); });
      }
    }

    Id answer(const Instruction& query) {
      Id& known = answers_[query.id(0)];
      if (known == Id::none) {
        known = cloner_.slots_.answer(query, slot_, b_.value(cloner_.first_index_)).id();
      }
      return known;
    }

    // In a loop, a value that differs between slots and is not carried is a cheap one.
    void remake_operands(const Instruction& user) {
      for (const ir::Operand operand : user.operands) {
        const Instruction* source = operand.is_id() ? b_.module().find(operand.id()) : nullptr;
        if (source && !cloner_.sharing_.is_shared(*source) &&
            !source->is(Op::OpVariable, Op::OpLabel)) {
          remake(*source);
        }
      }
    }

    void remake(const Instruction& value) {
      if (map_.contains(value.result()) || cloner_.is_at_hand(value)) {
        return;
      }
      if (cloner_.slots_.is_query(value)) {
        map_[value.result()] = answer(value);
        return;
      }
      for (const ir::Operand operand : value.operands) {
        if (operand.is_id()) {
          remake(b_.module().definition(operand.id()));
        }
      }
      map_[value.result()] = append(value, b_.module().fresh_id()).result();
    }

    Instruction& append(const Instruction& original, Id result) {
      Instruction& copy = b_.block().push_back(cloner_.copy_of(original, result));
      const auto slot = static_cast<uint32_t>(slot_.known().value_or(0));
      if (slot_.known() && cloner_.slots_.rules_out(original, slot)) {
        copy.become(Op::OpCopyObject, {b_.zero(b_.boolean())});
      }
      copy.map_ids([&](Id id) {
        const auto own = map_.find(id);
        return own == map_.end() ? cloner_.clone_of(id, slot) : own->second;
      });
      return copy;
    }

    const SlotCloner& cloner_;
    Builder& b_;
    Value slot_;
    IdMap map_;
    IdMap answers_;
  };

  // A carried variable is worked on in the clone that belongs to slot 0.
  void clone_unit(const Unit& unit, const Interface& carried, Instruction& way_in) {
    Builder b = Builder::at_end(module_.add_block(entry_, way_in.block()->next()));
    way_in.set_operand(0, b.block().id());
    std::vector<PerSlot> inputs;
    std::vector<Type> types;
    for (const Instruction* variable : carried.variables) {
      std::ranges::transform(clones_of(b, variable->result()),
                             std::back_inserter(inputs.emplace_back()), ir::load);
      types.push_back(inputs.back().front().type());
    }
    for (const Instruction* input : carried.inputs) {
      inputs.push_back(clones_of(b, input->result()));
    }
    for (const Instruction* output : carried.outputs) {
      types.emplace_back(module_, output->type);
    }

    const size_t variables = carried.variables.size();
    const auto pointer = [&](size_t variable, size_t slot) {
      return b.value(clone_of(carried.variables[variable]->result(), slot));
    };
    const auto take_turn = [&](Value slot, ir::Values own) {
      IdMap map;
      for (size_t i = 0; i < own.size(); ++i) {
        if (i < variables) {
          store(pointer(i, 0), own[i]);
        } else {
          map[carried.inputs[i - variables]->result()] = own[i].id();
        }
      }
      Turn turn(*this, slot, std::move(map));
      turn.emit(unit.blocks);
      std::vector<Value> made;
      made.reserve(types.size());
      for (size_t i = 0; i < types.size(); ++i) {
        made.push_back(i < variables ? load(pointer(i, 0))
                                     : turn.value_of(carried.outputs[i - variables]->result()));
      }
      return made;
    };

    const std::vector<PerSlot> results =
        for_each_slot(b, {count_, unit.copies}, inputs, types, take_turn);
    for (size_t i = 0; i < results.size(); ++i) {
      for (size_t slot = 0; i < variables && slot < count_; ++slot) {
        store(pointer(i, slot), results[i][slot]);
      }
      if (i >= variables) {
        record(*carried.outputs[i - variables], results[i]);
      }
    }
    b.emit(Op::OpBranch, {layout_[unit.blocks.end].id()});
  }

  // Operands are mapped last, because a phi at a loop's header names values from further on.
  void finish() {
    for (const auto& [instruction, slot] : unmapped_) {
      instruction->map_ids([&, slot = slot](Id id) { return clone_of(id, slot); });
    }
    for (Instruction* original : originals_) {
      module_.remove(*original);
    }
    for (Block* block : in_units_) {
      module_.remove(*block);
    }
  }

  Function& entry_;
  Module& module_;
  const Layout& layout_;
  const Sharing& sharing_;
  const Slots& slots_;
  uint32_t count_;
  bool must_publish_;
  Id first_index_ = Id::none;
  std::unordered_map<Id, std::vector<Id>> clones_;           // One for each slot, or one for all.
  std::vector<std::pair<Instruction*, uint32_t>> unmapped_;  // With the slot that each is for.
  std::vector<Instruction*> originals_;
  std::unordered_set<Block*> in_units_;
};

}  // namespace

void clone_for_slots(Function& entry, Sharing& sharing, const Slots& slots) {
  const Shape& shape = slots.shape();
  split_for_units(entry, sharing, shape);
  const Layout layout(entry, [&](const Instruction& one) { return crosses_slots(one, shape); });
  share_constant_tables(entry, sharing);
  const std::vector<Unit> units = plan_units(layout, sharing, slots);
  index_variables_by_slot(layout, units, sharing, slots);
  SlotCloner(layout, sharing, slots).run(units);
}

}  // namespace downshift::passes::resize
