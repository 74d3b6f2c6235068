#include "passes/ir/builder/value.h"

#include "passes/ir/builder/builder.h"
#include "passes/ir/constants.h"

namespace downshift::ir {

using spv::Op;

Value Value::operator[](uint32_t index) const {
  if (index == 0 && type_.is_scalar()) {
    return *this;
  }
  const Instruction& source = type_.module().definition(id_);
  if (source.is(Op::OpConstantComposite)) {
    return builder_->value(source.id(index));
  }
  return builder_->emit(Op::OpCompositeExtract, type_.element(index), {*this, Literal{index}});
}

Value Value::operator[](Value index) const {
  if (const auto fixed = index.known()) {
    // An index past the end is valid as an id, if it is never run, but not as a literal.
    return type_.is_vector() && *fixed >= type_.components()
               ? builder_->value(undefined(type_.element()))
               : (*this)[static_cast<uint32_t>(*fixed)];
  }
  return builder_->emit(Op::OpVectorExtractDynamic, type_.element(), {*this, index});
}

std::optional<uint64_t> Value::known() const {
  return known_integer(type_.module(), id_);
}

Value is_nonzero(Value value) {
  return value.type().is_bool() ? value : value != 0;
}

Value any(Value booleans) {
  Builder& b = booleans.builder();
  return booleans.type().is_vector() ? b.emit(Op::OpAny, b.boolean(), {booleans}) : booleans;
}

Value all(Value booleans) {
  Builder& b = booleans.builder();
  return booleans.type().is_vector() ? b.emit(Op::OpAll, b.boolean(), {booleans}) : booleans;
}

Value bit_count(Value bits) {
  return bits.builder().emit(Op::OpBitCount, bits.type(), {bits});
}

Value find_lsb(Value bits) {
  return glsl(GLSLstd450FindILsb, {bits});
}

Value find_msb(Value bits) {
  return glsl(GLSLstd450FindUMsb, {bits});
}

Value glsl(GLSLstd450 instruction, Values arguments) {
  Builder& b = arguments.front().builder();
  std::vector<Operand> operands = {b.module().import("GLSL.std.450"), instruction};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return b.emit(Op::OpExtInst, arguments.front().type(), operands);
}

Value bitcast(Value value, Type to) {
  return value.type() == to ? value : value.builder().emit(Op::OpBitcast, to, {value});
}

Value convert(Value value, Type to) {
  Builder& b = value.builder();
  const Type from = value.type();
  if (from == to) {
    return value;
  }
  if (to.is_bool()) {
    return is_nonzero(value);
  }
  if (from.is_bool()) {
    return select(value, b.one(to), b.zero(to));
  }
  if (from.is_float()) {
    const Op to_integer = to.is_signed() ? Op::OpConvertFToS : Op::OpConvertFToU;
    return b.emit(to.is_float() ? Op::OpFConvert : to_integer, to, {value});
  }
  if (to.is_float()) {
    return b.emit(from.is_signed() ? Op::OpConvertSToF : Op::OpConvertUToF, to, {value});
  }
  if (from.width() == to.width()) {
    return bitcast(value, to);
  }
  if (from.is_signed()) {
    return b.emit(Op::OpSConvert, to, {value});
  }
  // OpUConvert cannot give a signed type.
  return bitcast(b.emit(Op::OpUConvert, to.with_scalar(b.uint(to.width())), {value}), to);
}

Value to_index(Value value) {
  Builder& b = value.builder();
  if (const auto fixed = value.known()) {
    return b.u32(static_cast<uint32_t>(*fixed));
  }
  const Type index = value.type().with_scalar(b.uint());
  return value.type().width() == 32 ? bitcast(value, index)
                                    : b.emit(Op::OpUConvert, index, {value});
}

Value splat(Value scalar, uint32_t components) {
  if (components == 1) {
    return scalar;
  }
  return scalar.builder().construct(scalar.type().vector(components),
                                    [&](uint32_t) { return scalar; });
}

Value insert(Value composite, uint32_t index, Value element) {
  return composite.builder().emit(Op::OpCompositeInsert, composite.type(),
                                  {element, composite, Literal{index}});
}

Value load(Value pointer) {
  return pointer.builder().emit(Op::OpLoad, pointer.type().pointee(), {pointer});
}

void store(Value pointer, const Term& value) {
  Builder& b = pointer.builder();
  b.emit(Op::OpStore, {pointer, value.like(b, pointer.type().pointee())});
}

Value access(Value pointer, std::initializer_list<Term> indices) {
  Builder& b = pointer.builder();
  Type element = pointer.type().pointee();
  std::vector<Operand> operands = {pointer};
  for (const Term& term : indices) {
    const Value index = term.like(b, b.uint());
    element = element.element(static_cast<uint32_t>(index.known().value_or(0)));
    operands.emplace_back(index);
  }
  return b.emit(Op::OpAccessChain, element.pointer(pointer.type().storage_class()), operands);
}

Value linearize(Value position, Value extent) {
  uint32_t axis = position.type().components() - 1;
  Value index = position[axis];
  while (axis-- > 0) {
    index = index * extent[axis];
    index = index + position[axis];
  }
  return index;
}

Value delinearize(Value index, Value extent) {
  const uint32_t last = extent.type().components() - 1;
  return index.builder().construct(extent.type(), [&](uint32_t axis) {
    if (axis == last) {
      return index;
    }
    const Value length = extent[axis];
    const Value along = index % length;
    index = index / length;
    return along;
  });
}

}  // namespace downshift::ir
