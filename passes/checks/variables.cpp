#include "passes/checks/variables.h"

#include <algorithm>

#include "passes/ir/constants.h"

namespace downshift::passes::checks {
namespace {

using spv::StorageClass;

Access access_through(const CheckedShader& shader, Instruction& instruction, AccessKind kind,
                      const AccessPath& path) {
  Module& module = shader.module;
  Access access{.instruction = &instruction, .kind = kind};
  Type type = Type(module, path.root->type).pointee();
  for (const Id index : path.indices) {
    const auto known = known_integer(module, source_of(module, index).result());
    if (known && *known < type.element_count()) {
      access.offset += first_scalar_of(type, static_cast<uint32_t>(*known));
      type = type.element(static_cast<uint32_t>(*known));
    } else {
      access.stays_inside &= shader.ranges.maximum(index, instruction) < type.element_count();
      type = type.element();
      access.terms.push_back({index, scalar_count(type)});
    }
  }
  access.scalars = scalar_count(type);
  return access;
}

class VariableSearch {
 public:
  explicit VariableSearch(const CheckedShader& shader) : shader_(shader), module_(shader.module) {}

  std::vector<Variable> run() && {
    for (const Id global : shader_.entry_point.interface) {
      const Instruction* definition = module_.find(global);
      if (definition && definition->is(Op::OpVariable) &&
          definition->literal<StorageClass>(0) == StorageClass::Output) {
        variable_for(global);
      }
    }
    for (Instruction* instruction : shader_.code) {
      const bool only_derives =
          instruction->is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpCopyObject);
      if (only_derives || is_non_semantic(*instruction)) {
        continue;
      }
      for (size_t operand = 0; operand < instruction->operands.size(); ++operand) {
        note_use(*instruction, operand);
      }
    }
    return std::move(variables_);
  }

 private:
  void note_use(Instruction& user, size_t operand) {
    const Instruction* used =
        user.operands[operand].is_id() ? module_.find(user.id(operand)) : nullptr;
    if (used == nullptr || used->type == Id::none || !Type(module_, used->type).is_pointer()) {
      return;
    }
    const AccessPath path = access_path(module_, used->result());
    Variable* variable = variable_for(path.root->result());
    if (!variable || variable->escape) {
      return;
    }
    const auto kind = operand == 0 ? access_kind(user) : std::nullopt;
    if (kind && variable->scalars < too_many_scalars && is_plain_data(variable->type)) {
      variable->accesses.push_back(access_through(shader_, user, *kind, path));
    } else {
      variable->escape = &user;
    }
  }

  Variable* variable_for(Id root) {
    const Instruction& definition = module_.definition(root);
    if (!definition.is(Op::OpVariable)) {
      return nullptr;
    }
    const auto storage = definition.literal<StorageClass>(0);
    if (storage != StorageClass::Function && storage != StorageClass::Private &&
        storage != StorageClass::Workgroup && storage != StorageClass::Output) {
      return nullptr;
    }
    const auto [known, is_new] = indices_.try_emplace(root, variables_.size());
    if (is_new) {
      const Type type = type_of(module_, root).pointee();
      variables_.push_back({&definition, type, storage, scalar_count(type)});
    }
    return &variables_[known->second];
  }

  const CheckedShader& shader_;
  Module& module_;
  std::vector<Variable> variables_;
  std::unordered_map<Id, size_t> indices_;
};

}  // namespace

Value Access::first_scalar(Builder& b, uint32_t granule) const {
  std::optional<Value> sum;
  for (const Term& term : terms) {
    Value part = to_index(b.value(term.index));
    part = term.stride == granule ? part : part * (term.stride / granule);
    sum = sum ? *sum + part : part;
  }
  if (!sum) {
    return b.u32(offset / granule);
  }
  return offset == 0 ? *sum : *sum + offset / granule;
}

std::vector<Variable> find_variables(const CheckedShader& shader) {
  return VariableSearch(shader).run();
}

}  // namespace downshift::passes::checks
