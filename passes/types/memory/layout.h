#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// A type in memory. How a matrix lies is not part of its type but of the member that holds it.
struct Shape {
  Type type;
  uint32_t matrix_stride = 0;
  bool is_row_major = false;
};

struct Part {
  Shape shape;
  uint32_t offset;
};

// Where the parts of types lie, in bytes.
class Layout {
 public:
  // By the Offset and stride decorations, or as tightly as the alignment of scalars allows.
  enum class Rule { decorated, packed };

  explicit Layout(Rule rule) : rule_(rule) {}

  Part part(const Shape& whole, uint32_t index) const;
  // Of the elements of an array, the columns of a matrix or the components of a vector.
  uint32_t stride(const Shape& whole) const;
  // Up to the end of the last part. A run-time array counts as empty.
  uint32_t size(const Shape& shape) const;
  // The size of its largest scalar.
  uint32_t alignment(Type type) const;
  // How many types it is made of, counting each element of an array. At most 2^32.
  uint64_t part_count(Type type) const;

 private:
  struct Members {
    std::vector<Part> parts;
    uint32_t size = 0;
    uint32_t alignment = 1;
  };

  const Members& members_of(Type structure) const;

  Rule rule_;
  mutable std::unordered_map<Id, Members> structures_;
  mutable std::unordered_map<Id, uint32_t> packed_strides_;
  mutable std::unordered_map<Id, uint64_t> part_counts_;
};

// Whether it is a scalar, a vector or a physical pointer, whose parts have no layout of their own.
bool is_leaf(Type type);

constexpr uint32_t round_up(uint32_t size, uint32_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

}  // namespace downshift::passes::types
