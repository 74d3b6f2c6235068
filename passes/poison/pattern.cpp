#include "passes/poison/pattern.h"

#include "passes/ir/constants.h"

namespace downshift::passes::poison {

using spv::Capability;
using spv::Op;

bool has_constants(ir::Type type) {
  if (type.is_bool() || type.width() >= 32) {
    return true;
  }
  const Capability narrow_integer = type.width() == 8 ? Capability::Int8 : Capability::Int16;
  return type.module().header.declares(type.is_float() ? Capability::Float16 : narrow_integer);
}

ir::Value poison_of(ir::Builder& b, ir::Type type) {
  if (type.is_bool()) {
    return b.one(type);
  }
  const uint32_t width = type.width();
  const uint64_t bits = uint64_t{0xDEADBEEFDEADBEEF} >> (64 - width);
  if (has_constants(type)) {
    return b.constant(type, bits);
  }
  if (type.is_float()) {
    const ir::Type wide = type.with_scalar(b.floating());
    return b.emit(Op::OpFConvert, type, {ir::constant_float(wide, ir::bits_to_float(bits, width))});
  }
  return b.emit(type.is_signed() ? Op::OpSConvert : Op::OpUConvert, type,
                {b.constant(type.with_scalar(b.uint()), bits)});
}

}  // namespace downshift::passes::poison
