#include "passes/checks/scalars.h"

#include <algorithm>

#include "passes/ir/constants.h"

namespace downshift::passes::checks {
namespace {

uint32_t saturated(uint64_t scalars) {
  return static_cast<uint32_t>(std::min<uint64_t>(scalars, too_many_scalars));
}

}  // namespace

uint32_t scalar_count(Type type) {
  if (type.is(Op::OpTypeStruct)) {
    return first_scalar_of(type, type.element_count());
  }
  if (type.is(Op::OpTypeArray, Op::OpTypeMatrix)) {
    return saturated(uint64_t{type.element_count()} * scalar_count(type.element()));
  }
  return type.components();
}

uint32_t first_scalar_of(Type composite, uint32_t element) {
  if (!composite.is(Op::OpTypeStruct)) {
    return saturated(uint64_t{element} * scalar_count(composite.element()));
  }
  uint32_t first = 0;
  for (uint32_t member = 0; member < element && first < too_many_scalars; ++member) {
    first = saturated(first + scalar_count(composite.element(member)));
  }
  return first;
}

bool has_elements(Type type) {
  return type.is(Op::OpTypeStruct, Op::OpTypeArray, Op::OpTypeRuntimeArray, Op::OpTypeMatrix,
                 Op::OpTypeVector);
}

Id zeros_of(Type type) {
  constexpr uint32_t most_elements = 4096;
  if (type.scalar().is_scalar()) {
    return constant_bits(type, 0);
  }
  if (!has_elements(type) || type.element_count() > most_elements) {
    return constant_null(type);
  }
  std::vector<ir::Operand> elements;
  elements.reserve(type.element_count());
  for (uint32_t index = 0; index < type.element_count(); ++index) {
    elements.emplace_back(zeros_of(type.element(index)));
  }
  return constant_composite(type, elements);
}

bool is_plain_data(Type type) {
  if (type.is(Op::OpTypeStruct)) {
    return type.element_count() != 0 &&
           std::ranges::all_of(type.definition().operands, [&](ir::Operand member) {
             return is_plain_data(Type(type.module(), member.id()));
           });
  }
  return type.is(Op::OpTypeArray, Op::OpTypeMatrix, Op::OpTypeVector)
             ? is_plain_data(type.element())
             : type.is_scalar() || type.is_pointer();
}

}  // namespace downshift::passes::checks
