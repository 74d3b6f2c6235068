#include "passes/resize/coarsen/outline.h"

#include <algorithm>

#include "passes/ir/decorations.h"
#include "passes/ir/error.h"

namespace downshift::passes::resize {
namespace {

// A phi at the start of a piece becomes a variable, which each predecessor stores before it leaves.
void demote_phis(Block& block) {
  for (Instruction& phi : block) {
    if (!phi.is(Op::OpPhi)) {
      continue;
    }
    Builder b = Builder::before(phi);
    const Type type(b.module(), phi.type);
    const Value variable = b.local_variable(private_form(type));
    const Value merged = copy_as(load(variable), type);
    for (size_t i = 0; i + 1 < phi.operands.size(); i += 2) {
      Block& from = b.module().block(phi.id(i + 1));
      b.move_to(from, from.merge() ? from.merge() : &from.terminator());
      store(variable, copy_as(b.value(phi.id(i)), private_form(type)));
    }
    phi.become(Op::OpCopyObject, {merged});
  }
}

void start_function(Piece& piece, Function& entry) {
  Module& module = entry.module();
  const Type uint = Type::uint(module);
  Function& function = module.add_function(module.fresh_id());
  function.entry_point = entry.entry_point;
  function.head.push_back(
      module.make(Op::OpFunction, uint.id(), function.id(),
                  {spv::FunctionControlMask::MaskNone, Type::function(uint, {uint})}));
  function.head.push_back(module.make(Op::OpFunctionParameter, uint.id(), module.fresh_id()));
  set_name(module, function.id(), "downshift.piece");

  // What the piece takes over from others is loaded in a block of its own.
  Builder::at_end(module.add_block(function)).emit(Op::OpBranch, {piece.blocks.front()->id()});
  for (Block* block : piece.blocks) {
    block->move_to(function);
  }
  piece.function = &function;
}

// Turns the ways out of one piece into returns.
class Exits {
 public:
  Exits(const Pieces& pieces, const Piece& piece)
      : pieces_(pieces), piece_(piece), function_(*piece.function), module_(function_.module()) {}

  void rewrite() {
    for (Block* block : piece_.blocks) {
      keep_merge_inside(*block);
    }
    for (Block* block : piece_.blocks) {
      rewrite_terminator(*block);
    }
  }

 private:
  bool is_outside(ir::Operand label) const {
    return label.is_id() && &module_.block(label.id()).function() != &function_;
  }

  Value place_of(Builder& b, Id label) const {
    return b.u32(static_cast<uint32_t>(pieces_.list[pieces_.index_of(module_.block(label))].place));
  }

  Id add_return_to(Id label) {
    Builder b = Builder::at_end(module_.add_block(function_));
    b.emit(Op::OpReturnValue, {place_of(b, label)});
    return b.block().id();
  }

  // The last construct of a piece may merge at the start of another.
  void keep_merge_inside(const Block& block) {
    Instruction* merge = block.merge();
    if (merge && is_outside(merge->id(0))) {
      const Id inside = add_return_to(merge->id(0));
      merges_[merge->id(0)] = inside;
      merge->set_operand(0, inside);
    }
  }

  void rewrite_terminator(Block& block) {
    Instruction& branch = block.terminator();
    Builder b = Builder::before(branch);
    if (branch.is(Op::OpReturn)) {
      branch.become(Op::OpReturnValue, {b.u32(static_cast<uint32_t>(Place::finished))});
      return;
    }
    if (!branch.is(Op::OpBranch, Op::OpBranchConditional, Op::OpSwitch)) {
      return;
    }

    branch.map_ids([&](Id id) { return merges_.contains(id) ? merges_.at(id) : id; });
    const size_t first_target = branch.is(Op::OpBranch) ? 0 : 1;
    const ir::Operands targets = branch.operands_from(first_target);
    const auto leaves = [&](ir::Operand target) { return is_outside(target); };
    if (std::ranges::none_of(targets, leaves)) {
      return;
    }
    if (!block.merge()) {
      if (std::ranges::all_of(targets, [&](ir::Operand o) { return !o.is_id() || leaves(o); })) {
        branch.become(Op::OpReturnValue, {next_place(b, branch)});
        return;
      }
      const auto staying = std::ranges::find_if_not(targets, leaves) - targets.begin();
      add_merge(block, first_target + static_cast<size_t>(staying));
    }

    std::unordered_map<Id, Id> returns;
    for (size_t i = first_target; i < branch.operands.size(); ++i) {
      if (leaves(branch.operands[i])) {
        Id& shared = returns[branch.id(i)];
        shared = shared == Id::none ? add_return_to(branch.id(i)) : shared;
        branch.set_operand(i, shared);
      }
    }
  }

  // A conditional break needs no merge instruction, but a conditional return does.
  void add_merge(Block& block, size_t staying_operand) {
    const ir::Operand staying = block.terminator().operands[staying_operand];
    Block& merge = module_.add_block(function_, block.next());
    Builder::at_end(merge).emit(Op::OpBranch, {staying});
    module_.block(staying.id()).replace_predecessor(block.id(), merge.id());
    block.terminator().set_operand(staying_operand, merge.id());
    Builder::before(block.terminator())
        .emit(Op::OpSelectionMerge, {merge.id(), spv::SelectionControlMask::MaskNone});
  }

  Value next_place(Builder& b, const Instruction& branch) const {
    if (branch.is(Op::OpBranch)) {
      return place_of(b, branch.id(0));
    }
    const Value selector = b.value(branch.id(0));
    Value place = place_of(b, branch.id(1));
    if (branch.is(Op::OpBranchConditional)) {
      return select(selector, place, place_of(b, branch.id(2)));
    }
    const bool is_wide = selector.type().width() == 64;
    for (size_t i = 2; i < branch.operands.size(); i += is_wide ? 3 : 2) {
      const uint64_t high = is_wide ? branch.literal(i + 1) : 0;
      const Value matches = selector == b.constant(selector.type(), high << 32 | branch.literal(i));
      place = select(matches, place_of(b, branch.id(i + (is_wide ? 2 : 1))), place);
    }
    return place;
  }

  const Pieces& pieces_;
  const Piece& piece_;
  Function& function_;
  Module& module_;
  std::unordered_map<Id, Id> merges_;
};

// Gives each piece its own copy of the values that it uses and an earlier piece defines.
class Imports {
 public:
  Imports(Module& module, const Slots& slots) : module_(module), slots_(slots) {}

  void add_to(Function& piece) {
    piece_ = &piece;
    imported_.clear();
    for (Block* block = piece.entry_block().next(); block; block = block->next()) {
      for (Instruction& instruction : *block) {
        import_operands(instruction, 0);
      }
    }
  }

 private:
  void import_operands(Instruction& user, uint32_t depth) {
    constexpr uint32_t deepest_chain = 1000;
    if (depth > deepest_chain) {
      throw ir::Error(to_string(user) + " is at the end of too long a chain of pointers");
    }
    for (size_t i = 0; i < user.operands.size(); ++i) {
      const ir::Operand operand = user.operands[i];
      Instruction* source = operand.is_id() ? &module_.definition(operand.id()) : nullptr;
      if (!source || !source->block() || &source->block()->function() == piece_ ||
          source->is(Op::OpVariable)) {
        continue;
      }
      if (source->is(Op::OpSampledImage)) {  // It must be in the block of its user.
        user.set_operand(i, recompute(*source, user, depth));
        continue;
      }
      Id& copy = imported_[operand.id()];
      if (copy == Id::none) {
        Instruction& position = piece_->entry_block().terminator();
        copy = can_store(*source) ? reload(*source, position) : recompute(*source, position, depth);
      }
      user.set_operand(i, copy);
    }
  }

  // Handles and logical pointers cannot be stored, but they are made without side effects.
  bool can_store(const Instruction& source) const {
    const Type type = innermost(Type(module_, source.type));
    if (type.is(Op::OpTypePointer, Op::OpTypeUntypedPointerKHR)) {
      // What is left are addresses and variable pointers.
      return type.storage_class() == spv::StorageClass::PhysicalStorageBuffer ||
             source.is(Op::OpPhi, Op::OpLoad, Op::OpFunctionCall);
    }
    return !type.is(Op::OpTypeImage, Op::OpTypeSampler, Op::OpTypeSampledImage,
                    Op::OpTypeAccelerationStructureKHR, Op::OpTypeTensorARM);
  }

  Id recompute(const Instruction& source, Instruction& position, uint32_t depth) {
    Builder b = Builder::before(position);
    const Value copy = b.emit(source.opcode, Type(module_, source.type), source.operands);
    ir::Decorations(module_, source.result()).copy_to({module_, copy.id()});
    Instruction& instruction = module_.definition(copy.id());
    import_operands(instruction, depth + 1);
    position.block()->insert_before(&position, instruction);  // After what it has just imported.
    return copy.id();
  }

  Id reload(Instruction& source, Instruction& position) {
    auto kept = kept_.find(source.result());
    if (kept == kept_.end()) {
      kept = kept_.emplace(source.result(), slots_.add_per_slot(Type(module_, source.type))).first;
      Builder after = Builder::after(source);
      kept->second.store(slot_parameter(after), after.value(source.result()));
    }
    Builder b = Builder::before(position);
    const Id copy = kept->second.load(slot_parameter(b)).id();
    if (ir::Decorations(module_, source.result()).has(spv::Decoration::NonUniform)) {
      ir::Decorations(module_, copy).add(spv::Decoration::NonUniform);
    }
    return copy;
  }

  Module& module_;
  const Slots& slots_;
  std::unordered_map<Id, PrivateArray> kept_;
  Function* piece_ = nullptr;
  std::unordered_map<Id, Id> imported_;
};

}  // namespace

Value slot_parameter(Builder& b) {
  return b.value(b.function().head.last()->result());
}

std::vector<Instruction*> outline(Function& entry, Pieces& pieces, const Slots& slots) {
  for (const Piece& piece : pieces.list) {
    demote_phis(*piece.blocks.front());
  }
  std::vector<Instruction*> variables;
  for (Instruction& instruction : entry.entry_block()) {
    if (instruction.is(Op::OpVariable)) {
      variables.push_back(&instruction);
    }
  }

  for (Piece& piece : pieces.list) {
    start_function(piece, entry);
  }
  Imports imports(entry.module(), slots);
  for (const Piece& piece : pieces.list) {
    Exits(pieces, piece).rewrite();
    imports.add_to(*piece.function);
  }
  return variables;
}

}  // namespace downshift::passes::resize
