#include "passes/checks/names.h"

#include "passes/checks/scalars.h"
#include "passes/ir/analysis/source_location.h"
#include "passes/ir/constants.h"

namespace downshift::passes::checks {
namespace {

constexpr auto component_names = std::to_array<const char*>({".x", ".y", ".z", ".w"});

}  // namespace

Names::Names(Module& module) : module_(module) {
  for (const Instruction& name : module.names) {
    if (name.is(Op::OpMemberName)) {
      members_.try_emplace({name.id(0), name.literal(1)}, name.string(2));
    } else if (name.is(Op::OpName) && !name.string(1).empty()) {
      variables_.try_emplace(name.id(0), name.string(1));
    }
  }
}

const std::string& Names::of(Id variable) const {
  const auto [known, is_new] = variables_.try_emplace(variable);
  if (is_new) {
    const Instruction& definition = module_.definition(variable);
    const Type type(module_, definition.type);
    const bool has_named_members = type.is_pointer() && members_.contains({type.pointee().id(), 0});
    if (!has_named_members) {
      const std::string name = definition.is(Op::OpVariable) ? source_name(module_, variable) : "";
      known->second = name.empty() ? to_string(variable) : name;
    }
  }
  return known->second;
}

std::string Names::of_member(Type structure, uint32_t member) const {
  const auto found = members_.find({structure.id(), member});
  return found == members_.end() || found->second.empty() ? std::to_string(member) : found->second;
}

std::string Names::of_element(std::string root, const AccessPath& path, size_t depth) const {
  if (depth == 0) {
    return root.empty() ? to_string(path.root->result()) : root;
  }
  Type type = Type(module_, path.root->type).pointee();
  for (const Id index : std::span(path.indices).first(depth)) {
    const std::optional<uint64_t> known = known_integer(module_, index);
    const auto member = static_cast<uint32_t>(known.value_or(0));
    if (type.is(Op::OpTypeStruct)) {
      root += (root.empty() ? "" : ".") + of_member(type, member);
    } else if (type.is_vector() && known && member < component_names.size()) {
      root += component_names.at(member);
    } else {
      root += '[' + (known ? std::to_string(*known) : "...") + ']';
    }
    if (!has_elements(type)) {
      break;
    }
    type = type.element(type.is(Op::OpTypeStruct) ? member : 0);
  }
  return root;
}

VariableShape Names::shape_tree(Type type) const {
  VariableShape shape{.scalars = scalar_count(type)};
  if (type.is(Op::OpTypeStruct)) {
    for (uint32_t member = 0; member < type.element_count(); ++member) {
      shape.parts.push_back(shape_tree(type.element(member)));
      shape.labels.push_back('.' + of_member(type, member));
    }
  } else if (type.is_vector() && shape.scalars <= component_names.size()) {
    shape.parts.resize(shape.scalars);
    shape.labels.assign(component_names.begin(), component_names.end());
  } else if (has_elements(type) && shape.scalars != 0) {
    shape.parts.push_back(shape_tree(type.element()));
  }
  return shape;
}

std::shared_ptr<const VariableShape> Names::shape_of(Type type) const {
  std::shared_ptr<const VariableShape>& shape = shapes_[type.id()];
  if (!shape) {
    shape = std::make_shared<const VariableShape>(shape_tree(type));
  }
  return shape;
}

}  // namespace downshift::passes::checks
