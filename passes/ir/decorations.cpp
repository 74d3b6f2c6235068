#include "passes/ir/decorations.h"

#include "passes/ir/newer_opcodes.h"

namespace downshift::ir {
namespace {

using spv::Op;

struct Forms {
  Op whole;
  Op member;
};

constexpr std::array annotation_forms = {
    Forms{Op::OpDecorate, Op::OpMemberDecorate},
    Forms{Op::OpDecorateString, Op::OpMemberDecorateString},
    Forms{Op::OpDecorateId, op_member_decorate_id},
};

Forms forms_of(Op opcode) {
  for (Forms forms : annotation_forms) {
    if (opcode == forms.whole || opcode == forms.member) {
      return forms;
    }
  }
  return annotation_forms.front();
}

bool is_for_member(const Instruction& annotation) {
  return annotation.opcode == forms_of(annotation.opcode).member;
}

}  // namespace

Decorations Decorations::member(uint32_t index) const {
  Decorations narrowed = *this;
  narrowed.member_ = index;
  return narrowed;
}

bool Decorations::owns(const Instruction& annotation) const {
  return is_for_member(annotation) ? member_ == annotation.literal(1) : !member_;
}

Instruction* Decorations::find(spv::Decoration decoration) const {
  const auto all = module_->annotations_by_target_.find(target_);
  if (all != module_->annotations_by_target_.end()) {
    for (Instruction* annotation : all->second) {
      if (owns(*annotation) && annotation->literal<spv::Decoration>(kind_index()) == decoration) {
        return annotation;
      }
    }
  }
  return nullptr;
}

void Decorations::append(Op whole_id_opcode, Operands from_kind) const {
  // Decoration groups may say the same thing twice, which plain decorations may not.
  const Instruction* present = find(static_cast<spv::Decoration>(from_kind.front().word()));
  if (present != nullptr && std::ranges::equal(present->operands_from(kind_index()), from_kind)) {
    return;
  }
  const Op opcode = member_ ? forms_of(whole_id_opcode).member : whole_id_opcode;
  Instruction& annotation = module_->make(opcode, Id::none, Id::none, {target_});
  if (member_) {
    annotation.add_operands({Literal{*member_}});
  }
  annotation.add_operands(from_kind);
  adopt(*module_, annotation);
}

void Decorations::add(spv::Decoration decoration, Operands operands) const {
  if (!has(decoration)) {
    std::vector<Operand> from_kind = {decoration};
    from_kind.insert(from_kind.end(), operands.begin(), operands.end());
    append(Op::OpDecorate, from_kind);
  }
}

void Decorations::remove(spv::Decoration decoration) const {
  while (Instruction* annotation = find(decoration)) {
    std::erase(module_->annotations_by_target_[target_], annotation);
    module_->annotations.remove(*annotation);
  }
}

void Decorations::copy_to(const Decorations& other) const {
  const auto all = module_->annotations_by_target_.find(target_);
  if (all == module_->annotations_by_target_.end()) {
    return;
  }
  const std::vector<Instruction*> originals(all->second.begin(), all->second.end());
  for (const Instruction* annotation : originals) {
    const Op opcode = forms_of(annotation->opcode).whole;
    if (owns(*annotation)) {
      other.append(opcode, annotation->operands_from(kind_index()));
    } else if (!member_ && !other.member_) {
      other.member(annotation->literal(1)).append(opcode, annotation->operands_from(2));
    }
  }
}

void Decorations::adopt(Module& module, Instruction& annotation) {
  module.annotations_by_target_[annotation.id(0)].push_back(&annotation);
  module.annotations.push_back(annotation);
}

void set_name(Module& module, Id target, std::string_view name) {
  std::vector<Operand> operands = {target};
  append_string(operands, name);
  module.names.push_back(module.make(Op::OpName, Id::none, Id::none, operands));
}

}  // namespace downshift::ir
