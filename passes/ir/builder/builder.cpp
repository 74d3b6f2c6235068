#include "passes/ir/builder/builder.h"

#include <algorithm>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/entry_points.h"

namespace downshift::ir {
namespace {

using spv::Op;

std::vector<Operand> types_of(Values values) {
  std::vector<Operand> types;
  types.reserve(values.size());
  for (const Value& value : values) {
    types.emplace_back(value.type());
  }
  return types;
}

void define_helper(Builder& caller, Id id, std::string_view name, Values arguments,
                   FunctionRef<std::optional<Value>(Builder&, Values)> body) {
  Module& module = caller.module();
  Function& function = module.add_function(id);
  function.entry_point = &caller.entry_point();
  set_name(module, id, "downshift." + std::string(name));
  Instruction& declaration = function.head.push_back(module.make(Op::OpFunction, Id::none, id));

  Builder b = Builder::at_end(module.add_block(function));
  std::vector<Value> parameters;
  for (const Value& argument : arguments) {
    const Id parameter = module.fresh_id();
    function.head.push_back(module.make(Op::OpFunctionParameter, argument.type().id(), parameter));
    parameters.push_back(b.value(parameter));
  }

  const std::optional<Value> result = body(b, parameters);
  if (result) {
    b.emit(Op::OpReturnValue, {*result});
  } else {
    b.emit(Op::OpReturn, {});
  }

  const Type result_type = result ? result->type() : Type::void_type(module);
  declaration.type = result_type.id();
  declaration.become(Op::OpFunction, {spv::FunctionControlMask::MaskNone,
                                      Type::function(result_type, types_of(arguments))});
}

}  // namespace

Builder Builder::before(Instruction& instruction) {
  return {*instruction.block(), &instruction};
}

Builder Builder::after(Instruction& instruction) {
  if (instruction.is(Op::OpPhi, Op::OpVariable)) {
    return at_start(*instruction.block());
  }
  return {*instruction.block(), instruction.next()};
}

Builder Builder::at_start(Block& block) {
  return {block, block.first_ordinary()};
}

Builder Builder::at_end(Block& block) {
  return {block, nullptr};
}

void Builder::move_to(Block& block, Instruction* position) {
  block_ = &block;
  position_ = position;
}

Value Builder::constant(Type type, uint64_t bits) {
  return {*this, constant_bits(type, bits), type};
}

Value Builder::zero(Type type) {
  const bool is_plain = type.is_bool() || type.is_integer() || type.is_float();
  return is_plain ? constant(type, 0) : value(constant_null(type));
}

Value Builder::emit(Op opcode, Type type, Operands operands) {
  Module& owner = module();
  const Id id = owner.fresh_id();
  block_->insert_before(position_, owner.make(opcode, type.id(), id, operands));
  return {*this, id, type};
}

Instruction& Builder::emit(Op opcode, Operands operands) {
  return block_->insert_before(position_, module().make(opcode, Id::none, Id::none, operands));
}

Value Builder::construct(Type type, Values elements) {
  if (type.is_scalar()) {
    return elements.front();
  }
  const std::vector<Operand> operands(elements.begin(), elements.end());
  const bool is_fixed = std::ranges::all_of(elements, [&](const Value& element) {
    return module()
        .definition(element.id())
        .is(Op::OpConstant, Op::OpConstantTrue, Op::OpConstantFalse);
  });
  return is_fixed ? value(constant_composite(type, operands))
                  : emit(Op::OpCompositeConstruct, type, operands);
}

Value Builder::construct(Type type, FunctionRef<Value(uint32_t)> element) {
  const bool is_aggregate = type.is(Op::OpTypeStruct, Op::OpTypeArray, Op::OpTypeMatrix);
  const uint32_t count = is_aggregate ? type.element_count() : type.components();
  if (!is_aggregate && count == 1) {
    return element(0);
  }
  std::vector<Value> elements;
  elements.reserve(count);
  for (uint32_t index = 0; index < count; ++index) {
    elements.push_back(element(index));
  }
  return construct(type, elements);
}

Value Builder::local_variable(Type type) {
  constexpr auto storage = spv::StorageClass::Function;
  const Type pointer = type.pointer(storage);
  Block& entry = function().entry_block();
  const Id id = module().fresh_id();
  entry.insert_before(entry.first(), module().make(Op::OpVariable, pointer.id(), id, {storage}));
  return {*this, id, pointer};
}

Value Builder::global_variable(Id variable) {
  add_to_interface(module(), entry_point(), variable);
  return value(variable);
}

Value Builder::call_with_list(const HelperName& name, Values arguments,
                              FunctionRef<std::optional<Value>(Builder&, Values)> body) {
  Module& owner = module();
  // The type of a function that takes these arguments tells overloads apart.
  const Type signature = arguments.size() == 1
                             ? arguments.front().type()
                             : Type::function(Type::void_type(owner), types_of(arguments));
  Id& helper = owner.helper_function(name, entry_point(), signature.id());
  if (helper == Id::none) {
    helper = owner.fresh_id();
    define_helper(*this, helper, name.name, arguments, body);
  }

  std::vector<Operand> operands;
  operands.reserve(1 + arguments.size());
  operands.emplace_back(helper);
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return emit(Op::OpFunctionCall, type_of(owner, helper), operands);
}

}  // namespace downshift::ir
