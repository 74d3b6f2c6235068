#include "passes/types/memory/layout.h"

#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/types/bits.h"

namespace downshift::passes::types {
namespace {

using spv::Decoration;

uint32_t required(const ir::Decorations& decorations, Decoration decoration, Type type) {
  const std::optional<uint32_t> bytes = decorations.get(decoration);
  if (!bytes) {
    throw ir::Error(to_string(type.definition()) + " is in a buffer but lacks its " +
                    spv::DecorationToString(decoration));
  }
  return *bytes;
}

}  // namespace

bool is_leaf(Type type) {
  return type.is_scalar() || type.is_vector() || type.is_pointer();
}

const Layout::Members& Layout::members_of(Type structure) const {
  if (const auto known = structures_.find(structure.id()); known != structures_.end()) {
    return known->second;
  }
  Members members;
  for (uint32_t i = 0; i < structure.element_count(); ++i) {
    Shape shape{structure.element(i)};
    const uint32_t its_alignment = alignment(shape.type);
    uint32_t offset = round_up(members.size, its_alignment);
    if (rule_ == Rule::decorated) {
      const auto decorations = ir::Decorations(structure.module(), structure.id()).member(i);
      offset = required(decorations, Decoration::Offset, structure);
      shape.matrix_stride = decorations.get(Decoration::MatrixStride).value_or(0);
      shape.is_row_major = decorations.has(Decoration::RowMajor);
    }
    members.parts.push_back({shape, offset});
    members.size = std::max(members.size, offset + size(shape));
    members.alignment = std::max(members.alignment, its_alignment);
  }
  return structures_.emplace(structure.id(), std::move(members)).first->second;
}

Part Layout::part(const Shape& whole, uint32_t index) const {
  const Type type = whole.type.element(index);
  if (whole.type.is(Op::OpTypeStruct)) {
    return members_of(whole.type).parts[index];
  }
  return {{type, whole.matrix_stride, whole.is_row_major}, index * stride(whole)};
}

uint32_t Layout::stride(const Shape& whole) const {
  const Type type = whole.type;
  // The components of a column lie a row apart, and the columns side by side.
  const bool is_transposed = whole.is_row_major && whole.matrix_stride != 0;
  if (type.is_vector()) {
    return is_transposed ? whole.matrix_stride : alignment(type);
  }
  if (rule_ == Rule::packed) {
    if (!packed_strides_.contains(type.id())) {
      packed_strides_.emplace(type.id(), round_up(size({type.element()}), alignment(type)));
    }
    return packed_strides_.at(type.id());
  }
  if (type.is(Op::OpTypeMatrix)) {
    return is_transposed ? alignment(type) : whole.matrix_stride;
  }
  return required({type.module(), type.id()}, Decoration::ArrayStride, type);
}

uint32_t Layout::size(const Shape& shape) const {
  const Type type = shape.type;
  if (type.is(Op::OpTypeStruct)) {
    return members_of(type).size;
  }
  if (type.is(Op::OpTypeRuntimeArray)) {
    return 0;
  }
  if (type.is_scalar() || type.is_pointer()) {
    return alignment(type);
  }
  const Part last = part(shape, type.element_count() - 1);
  return last.offset + size(last.shape);
}

uint32_t Layout::alignment(Type type) const {
  if (type.is(Op::OpTypeStruct)) {
    return members_of(type).alignment;
  }
  if (type.is_scalar() || type.is_pointer()) {
    return word_count(type) * bits_per_word(type) / 8;
  }
  return alignment(type.element());
}

uint64_t Layout::part_count(Type type) const {
  if (is_leaf(type)) {
    return 1;
  }
  if (!part_counts_.contains(type.id())) {
    constexpr uint64_t most = uint64_t{1} << 32;
    uint64_t count = 1;
    if (type.is(Op::OpTypeStruct)) {
      for (uint32_t i = 0; i < type.element_count(); ++i) {
        count += part_count(type.element(i));
      }
    } else {
      count += type.element_count() * part_count(type.element());
    }
    part_counts_.emplace(type.id(), std::min(count, most));
  }
  return part_counts_.at(type.id());
}

}  // namespace downshift::passes::types
