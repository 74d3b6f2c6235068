#include "passes/uniforms/share_loads.h"

#include <ranges>
#include <unordered_set>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/uniforms/addresses.h"
#include "passes/uniforms/places.h"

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

// What the walks over all functions have found.
struct Findings {
  std::unordered_map<Id, Id> replacements;
  std::vector<Instruction*> duplicates;
  std::vector<Instruction*> pointers;  // Each after the one it is made from.
  ir::Change change = ir::Change::unchanged;
};

class Walk {
 public:
  Walk(ir::Function& function, Addresses& addresses, Findings& findings)
      : module_(function.module()), places_(function), addresses_(addresses), findings_(findings) {}

  void run() {
    for (Block* block : places_.order()) {
      for (Instruction& instruction : *block) {
        if (addresses_.follow(instruction)) {
          findings_.pointers.push_back(&instruction);
        } else if (instruction.is(Op::OpLoad)) {
          visit_load(instruction);
        } else if (instruction.is(Op::OpCompositeExtract) &&
                   uniform_values_.contains(instruction.id(0))) {
          visit_extract(instruction);
        }
      }
    }
  }

 private:
  Id current(Id id) const {
    const auto found = findings_.replacements.find(id);
    return found == findings_.replacements.end() ? id : found->second;
  }

  Key key_for(const Instruction& instruction, Id source) const {
    const ir::Decorations decorations(module_, instruction.result());
    return {.source = source,
            .is_relaxed = decorations.has(Decoration::RelaxedPrecision),
            .is_nonuniform = decorations.has(Decoration::NonUniform)};
  }

  void visit_load(Instruction& load) {
    const Address* address = addresses_.read_by(load);
    if (!address) {
      return;
    }
    Key key = key_for(load, address->variable);
    key.block = address->is_handle ? load.block()->id() : Id::none;
    for (Id index : address->indices) {
      key.indices.push_back(static_cast<uint32_t>(current(index)));
    }
    uniform_values_.insert(load.result());
    if (extract_from_earlier_load(load, *address, key)) {
      visit_extract(load);
      return;
    }

    Instruction*& leader = leaders_[key];
    if (leader && places_.reaches(*leader->block(), *load.block())) {
      drop(load, *leader);
    } else if (leader && address->is_fixed) {
      hoist(*leader, *address, places_.outside_control_flow(*leader->block(), *load.block()));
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
      if (whole != leaders_.end() && places_.reaches(*whole->second->block(), *load.block())) {
        load.become(Op::OpCompositeExtract, {whole->second->result()});
        for (Id index : std::span(address.indices).subspan(key.indices.size())) {
          load.add_operands({static_cast<ir::Literal>(*known_integer(module_, index))});
        }
        findings_.change = ir::Change::changed;
        return true;
      }
    }
    return false;
  }

  void visit_extract(Instruction& extract) {
    Instruction& source = module_.definition(current(extract.id(0)));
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
    if (leader.block() != source.block() && !places_.reaches(*leader.block(), *extract.block())) {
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
      findings_.pointers.push_back(&module_.definition(pointer));
      load.set_operand(0, pointer);
    }
    block.insert_before(&end, load);
  }

  void drop(Instruction& duplicate, const Instruction& leader) {
    findings_.replacements.emplace(duplicate.result(), leader.result());
    findings_.duplicates.push_back(&duplicate);
    findings_.change = ir::Change::changed;
  }

  ir::Module& module_;
  const Places places_;
  Addresses& addresses_;
  Findings& findings_;
  std::map<Key, Instruction*> leaders_;  // The latest instruction that was kept, for each key.
  std::unordered_set<Id> uniform_values_;
};

void remove_unused(ir::Module& module, const std::vector<Instruction*>& pointers) {
  std::vector<uint32_t> uses(module.header.id_bound);
  const auto uses_of = [&](Id id) -> uint32_t& {
    return uses[static_cast<size_t>(module.definition(id).result())];
  };
  for_each_instruction(module, [&](const Instruction& instruction) {
    for (ir::Operand operand : instruction.operands) {
      if (operand.is_id()) {
        ++uses_of(operand.id());
      }
    }
  });
  for (Instruction* pointer : std::views::reverse(pointers)) {
    if (uses_of(pointer->result()) == 0) {
      --uses_of(pointer->id(0));
      module.remove(*pointer);
    }
  }
}

}  // namespace

ir::Change share_loads(ir::Module& module) {
  Addresses addresses(module);
  Findings findings;
  for (ir::Function& function : module.functions) {
    Walk(function, addresses, findings).run();
  }
  if (findings.change == ir::Change::changed) {
    substitute(module, findings.replacements);
    for (Instruction* duplicate : findings.duplicates) {
      module.remove(*duplicate);
    }
    remove_unused(module, findings.pointers);
  }
  return findings.change;
}

}  // namespace downshift::passes::uniforms
