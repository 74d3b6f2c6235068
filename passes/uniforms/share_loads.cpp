#include "passes/uniforms/share_loads.h"

#include <unordered_set>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/uniforms/addresses.h"
#include "passes/uniforms/placement.h"

namespace downshift::passes::uniforms {
namespace {

using ir::Block;
using ir::Id;
using ir::Instruction;
using spv::Decoration;
using spv::Op;

// Instructions with equal keys give equal values.
struct Key {
  Id source;  // A variable, or the composite of an extract.
  std::vector<uint32_t> indices;
  Id block = Id::none;  // For handles, which drivers want loaded next to their use.
  bool is_relaxed = false;
  bool is_nonuniform = false;

  auto operator<=>(const Key&) const = default;
};

// Value numbering over the dominator tree of one function.
class Walk {
 public:
  Walk(ir::Function& function, Addresses& addresses)
      : module_(function.module()), placement_(function), addresses_(addresses) {}

  ir::Change run() {
    for (Block* block : placement_.order()) {
      for (Instruction& instruction : *block) {
        if (instruction.is(Op::OpLoad)) {
          visit_load(instruction);
        } else if (instruction.is(Op::OpCompositeExtract) &&
                   uniform_values_.contains(instruction.id(0))) {
          visit_extract(instruction);
        }
      }
    }
    for (Instruction* pointer : abandoned_pointers_) {
      remove_if_dead(*pointer);
    }
    return change_;
  }

 private:
  Key key_for(const Instruction& instruction, Id source) const {
    const ir::Decorations decorations(module_, instruction.result());
    return {.source = source,
            .is_relaxed = decorations.has(Decoration::RelaxedPrecision),
            .is_nonuniform = decorations.has(Decoration::NonUniform)};
  }

  void visit_load(Instruction& load) {
    const std::optional<Address> address = addresses_.read_by(load);
    if (!address) {
      return;
    }
    Key key = key_for(load, address->variable);
    key.block = address->is_handle ? load.block()->id() : Id::none;
    for (Id index : address->indices) {
      key.indices.push_back(static_cast<uint32_t>(index));
    }
    uniform_values_.insert(load.result());
    if (extract_from_earlier_load(load, *address, key)) {
      visit_extract(load);
      return;
    }

    Instruction*& leader = leaders_[key];
    if (leader && placement_.is_available(*leader->block(), *load.block())) {
      drop(load, *leader);
    } else if (leader && address->is_fixed) {
      hoist(*leader, *address, placement_.top_level_dominator(*leader->block(), *load.block()));
      drop(load, *leader);
    } else {
      leader = &load;
    }
  }

  // Serves `u.v.x` from a `u.v` that is loaded anyway. A narrow type may be one that the device can
  // load but not take apart.
  bool extract_from_earlier_load(Instruction& load, const Address& address, Key key) {
    const ir::Type type(module_, load.type);
    if (!address.is_fixed || ((type.is_integer() || type.is_float()) && type.width() < 32)) {
      return false;
    }
    while (!key.indices.empty()) {
      key.indices.pop_back();
      const auto whole = leaders_.find(key);
      if (whole != leaders_.end() &&
          placement_.is_available(*whole->second->block(), *load.block())) {
        abandon_pointer_of(load);
        load.become(Op::OpCompositeExtract, {whole->second->result()});
        for (Id index : std::span(address.indices).subspan(key.indices.size())) {
          load.add_operands({static_cast<ir::Literal>(*known_integer(module_, index))});
        }
        change_ = ir::Change::changed;
        return true;
      }
    }
    return false;
  }

  void visit_extract(Instruction& extract) {
    Instruction& source = module_.definition(extract.id(0));
    Key key = key_for(extract, source.result());
    for (ir::Operand index : extract.operands_from(1)) {
      key.indices.push_back(index.word());
    }
    uniform_values_.insert(extract.result());

    const auto [known, is_first] = leaders_.try_emplace(std::move(key), &extract);
    Instruction& leader = *known->second;
    if (is_first) {
      return;
    }
    if (leader.block() != source.block() &&
        !placement_.is_available(*leader.block(), *extract.block())) {
      source.block()->insert_before(source.next(), leader);
    }
    drop(extract, leader);
  }

  // To the end of the block, which is past its phis.
  void hoist(Instruction& load, const Address& address, Block& block) {
    Instruction& end = block.merge() ? *block.merge() : block.terminator();
    if (load.id(0) != address.variable) {
      std::vector<ir::Operand> path = {address.variable};
      path.insert(path.end(), address.indices.begin(), address.indices.end());
      ir::Builder b = ir::Builder::before(end);
      const Id pointer = b.emit(Op::OpAccessChain, type_of(module_, load.id(0)), path).id();
      abandon_pointer_of(load);
      load.set_operand(0, pointer);
    }
    block.insert_before(&end, load);
  }

  void drop(Instruction& duplicate, const Instruction& leader) {
    if (duplicate.is(Op::OpLoad)) {
      abandon_pointer_of(duplicate);
    }
    module_.replace_all_uses(duplicate.result(), leader.result());
    module_.remove(duplicate);
    change_ = ir::Change::changed;
  }

  void abandon_pointer_of(const Instruction& load) {
    abandoned_pointers_.insert(&module_.definition(load.id(0)));
  }

  ir::Module& module_;
  const Placement placement_;
  Addresses& addresses_;
  std::map<Key, Instruction*> leaders_;  // The latest instruction that was kept, for each key.
  std::unordered_set<Id> uniform_values_;
  std::unordered_set<Instruction*> abandoned_pointers_;
  ir::Change change_ = ir::Change::unchanged;
};

}  // namespace

ir::Change share_loads(ir::Module& module) {
  Addresses addresses(module);
  ir::Change change = ir::Change::unchanged;
  for (ir::Function& function : module.functions) {
    change |= Walk(function, addresses).run();
  }
  return change;
}

}  // namespace downshift::passes::uniforms
