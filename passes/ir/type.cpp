#include "passes/ir/type.h"

#include "passes/ir/constants.h"
#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

using spv::Op;

constexpr uint32_t most_components = 16;

Type interned(Module& module, Op opcode, Operands operands = {}) {
  return {module, module.intern(opcode, Id::none, operands)};
}

}  // namespace

Type Type::void_type(Module& module) {
  return interned(module, Op::OpTypeVoid);
}

Type Type::boolean(Module& module) {
  return interned(module, Op::OpTypeBool);
}

Type Type::integer(Module& module, uint32_t width, Signedness signedness) {
  return interned(module, Op::OpTypeInt, {Literal{width}, signedness});
}

Type Type::uint(Module& module, uint32_t width) {
  return integer(module, width, Signedness::is_unsigned);
}

Type Type::sint(Module& module, uint32_t width) {
  return integer(module, width, Signedness::is_signed);
}

Type Type::floating(Module& module, uint32_t width) {
  return interned(module, Op::OpTypeFloat, {Literal{width}});
}

Type Type::structure(Module& module, Operands members) {
  return {module, module.add_global(Op::OpTypeStruct, Id::none, members)};
}

Type Type::function(Type result, Operands parameters) {
  std::vector<Operand> operands = {result};
  operands.insert(operands.end(), parameters.begin(), parameters.end());
  return interned(result.module(), Op::OpTypeFunction, operands);
}

Type Type::vector(uint32_t components) const {
  return components == 1 ? *this
                         : interned(*module_, Op::OpTypeVector, {*this, Literal{components}});
}

Type Type::array(uint32_t length) const {
  return interned(*module_, Op::OpTypeArray, {*this, constant_bits(uint(*module_), length)});
}

Type Type::pointer(spv::StorageClass storage) const {
  return interned(*module_, Op::OpTypePointer, {storage, *this});
}

uint32_t Type::components() const {
  if (!is_vector()) {
    return 1;
  }
  const uint32_t count = definition_->literal(1);
  if (element().is_vector()) {
    throw_expected("a vector of scalars");
  }
  if (count < 2 || count > most_components) {
    throw Unsupported("it uses a vector of " + std::to_string(count) +
                      " components (SPV_EXT_long_vector) in code that has to be rewritten, which "
                      "is possible only for 2 to 16; use an array there");
  }
  return count;
}

bool Type::is_signed() const {
  return is_integer() && scalar().definition().literal<Signedness>(1) == Signedness::is_signed;
}

uint32_t Type::width() const {
  const uint32_t bits = is_integer() || is_float() ? scalar().definition().literal(0) : 0;
  if (bits != 8 && bits != 16 && bits != 32 && bits != 64) {
    throw_expected("a number of 8, 16, 32 or 64 bits");
  }
  return bits;
}

Type Type::element(uint32_t index) const {
  if (is(Op::OpTypeStruct)) {
    return {*module_, definition_->id(index)};
  }
  if (!is(Op::OpTypeVector, Op::OpTypeMatrix, Op::OpTypeArray, Op::OpTypeRuntimeArray)) {
    throw_expected("a composite");
  }
  return {*module_, definition_->id(0)};
}

uint32_t Type::element_count() const {
  if (is(Op::OpTypeStruct)) {
    return static_cast<uint32_t>(definition_->operands.size());
  }
  if (is(Op::OpTypeVector, Op::OpTypeMatrix)) {
    return definition_->literal(1);
  }
  const auto length =
      is(Op::OpTypeArray) ? known_integer(*module_, definition_->id(1)) : std::nullopt;
  if (!length) {
    throw_expected("a composite of known length");
  }
  return static_cast<uint32_t>(*length);
}

Type Type::pointee() const {
  if (!is_pointer()) {
    throw_expected("a typed pointer");
  }
  return {*module_, definition_->id(1)};
}

spv::StorageClass Type::storage_class() const {
  if (!is(Op::OpTypePointer, Op::OpTypeUntypedPointerKHR)) {
    throw_expected("a pointer");
  }
  return definition_->literal<spv::StorageClass>(0);
}

void Type::throw_expected(const char* what) const {
  throw Error(to_string(*definition_) + " is used as " + what);
}

}  // namespace downshift::ir
