#include "passes/words/transfer.h"

#include <algorithm>
#include <numeric>

#include "passes/ir/decorations.h"

namespace downshift::passes::words {
namespace {

constexpr uint32_t longest_unrolled_array = 16;

// A scalar, vector or pointer is split into fields of at most 32 bits, each held in a uint.
uint32_t field_width(Type type) {
  return type.is_pointer() || type.is_bool() ? 32 : std::min(type.width(), 32U);
}

uint32_t fields_per_component(Type type) {
  return type.is_pointer() || (!type.is_bool() && type.width() == 64) ? 2 : 1;
}

// Without Float16, halves may only be loaded, stored and converted.
bool is_storage_only_half(Type type) {
  return type.is_float() && type.width() == 16 && type.scalar().definition().operands.size() == 1 &&
         !type.module().header.declares(spv::Capability::Float16);
}

std::vector<Value> split_into_fields(Value value) {
  Builder& b = value.builder();
  const Type type = value.type();
  const uint32_t width = field_width(type);
  if (type.is_bool()) {
    value = convert(value, type.with_scalar(b.uint()));
  } else if (is_storage_only_half(type)) {
    value = convert(value, type.with_scalar(b.floating()));
  } else if (type.is_integer() && width < 32) {
    value = to_index(value);
  }
  std::vector<Value> fields;
  for (uint32_t i = 0; i < type.components(); ++i) {
    const Value component = type.is_vector() ? value[i] : value;
    if (fields_per_component(type) == 2) {
      const Value halves = bitcast(component, b.uint().vector(2));
      fields.insert(fields.end(), {halves[0], halves[1]});
    } else if (is_storage_only_half(type)) {
      const Id glsl = b.module().import("GLSL.std.450");
      const Value twice = splat(component, 2);
      fields.push_back(b.emit(Op::OpExtInst, b.uint(), {glsl, GLSLstd450PackHalf2x16, twice}) >>
                       16);
    } else if (type.is_float() && width < 32) {
      fields.push_back(bitcast(splat(component, 32 / width), b.uint()) >> (32 - width));
    } else {
      fields.push_back(bitcast(component, b.uint()));
    }
  }
  return fields;
}

// Bits above a narrow field are ignored.
Value join_fields(Type type, ir::Values fields) {
  Builder& b = fields.front().builder();
  const Type scalar = type.scalar();
  if (fields_per_component(type) == 2) {
    return b.construct(type, [&](uint32_t i) {
      return bitcast(b.construct(b.uint().vector(2), fields.subspan(size_t{2} * i, 2)), scalar);
    });
  }
  if (is_storage_only_half(type)) {
    const Id glsl = b.module().import("GLSL.std.450");
    const auto widened = [&](uint32_t i) {
      return b.emit(Op::OpExtInst, b.floating().vector(2),
                    {glsl, GLSLstd450UnpackHalf2x16, fields[i]})[0];
    };
    return convert(b.construct(type.with_scalar(b.floating()), widened), type);
  }
  const uint32_t width = field_width(type);
  if (type.is_float() && width < 32) {
    return b.construct(
        type, [&](uint32_t i) { return bitcast(fields[i], scalar.vector(32 / width))[0]; });
  }
  const Value whole = b.construct(type.with_scalar(b.uint()), fields);
  if (width < 32) {
    return b.emit(type.is_signed() ? Op::OpSConvert : Op::OpUConvert, type, {whole});
  }
  return type.is_bool() ? is_nonzero(whole) : bitcast(whole, type);
}

Value offset_in(Builder& b, const Address& address, uint32_t bytes) {
  return bytes == 0 ? b.value(address.offset) : b.value(address.offset) + bytes;
}

Address part_of(Builder& b, const Layout& layout, Address whole, uint32_t index) {
  const types::Part part = layout.part(whole.shape, index);
  whole.offset = offset_in(b, whole, part.offset).id();
  whole.alignment = std::gcd(whole.alignment, part.offset);
  whole.shape = part.shape;
  return whole;
}

Address element_of(const Layout& layout, Address array, Value index) {
  const uint32_t stride = layout.stride(array.shape);
  array.offset = (index * stride + index.builder().value(array.offset)).id();
  array.alignment = std::gcd(array.alignment, stride);
  array.shape = layout.part(array.shape, 0).shape;
  return array;
}

// The column of a row-major matrix is a vector with gaps.
bool is_contiguous_leaf(const Shape& shape) {
  return types::is_leaf(shape.type) && !(shape.type.is_vector() && shape.is_row_major);
}

// The loop goes through a local variable, whose type may not have an explicit layout.
bool is_copied_in_a_loop(Type type) {
  return type.is(Op::OpTypeArray) && type.element_count() > longest_unrolled_array &&
         !ir::Decorations(type.module(), type.id()).has(spv::Decoration::ArrayStride);
}

void for_each_element(Builder& b, Type array, ir::FunctionRef<void(Value index)> visit) {
  b.for_loop(b.u32(0), b.u32(array.element_count()), {}, [&](Value index, ir::Values) {
    visit(index);
    return std::vector<Value>();
  });
}

// The accesses to one scalar, vector or pointer.
class LeafTransfer {
 public:
  LeafTransfer(Builder& b, const Transfer& transfer, const Address& address)
      : b_(b),
        transfer_(transfer),
        address_(address),
        type_(address.shape.type),
        width_(field_width(type_)),
        count_(type_.components() * fields_per_component(type_)),
        per_word_(32 / width_) {}

  Value load() const {
    std::vector<Value> fields;
    if (!fills_words()) {
      for (uint32_t i = 0; i < count_; ++i) {
        const Value byte = offset_in(b_, address_, i * width_ / 8);
        const Value word = transfer_.storage.load(byte & ~3U, b_.uint(), transfer_.operands);
        fields.push_back(word >> (byte & 3) * 8);
      }
      return join_fields(type_, fields);
    }
    for_each_run([&](Value offset, Type run, uint32_t /*first_word*/) {
      const Value words = transfer_.storage.load(offset, run, transfer_.operands);
      for (uint32_t i = 0; i < run.components() * per_word_; ++i) {
        const Value word = words[i / per_word_];
        fields.push_back(i % per_word_ == 0 ? word : word >> (i % per_word_ * width_));
      }
    });
    return join_fields(type_, fields);
  }

  void store(Value value) const {
    const std::vector<Value> fields = split_into_fields(value);
    if (!fills_words()) {
      for (uint32_t i = 0; i < count_; ++i) {
        store_beside_neighbours(offset_in(b_, address_, i * width_ / 8), fields[i]);
      }
      return;
    }
    for_each_run([&](Value offset, Type run, uint32_t first_word) {
      const Value words = b_.construct(run, [&](uint32_t index) {
        const uint32_t first = (first_word + index) * per_word_;
        Value word = fields[first];
        for (uint32_t i = 1; i < per_word_; ++i) {
          word = word | fields[first + i] << (i * width_);
        }
        return word;
      });
      transfer_.storage.store(offset, words, transfer_.operands);
    });
  }

 private:
  bool fills_words() const {
    return per_word_ == 1 || (count_ % per_word_ == 0 && address_.alignment >= word_bytes);
  }

  // A run is as many words as one access moves.
  void for_each_run(
      ir::FunctionRef<void(Value offset, Type run, uint32_t first_word)> visit) const {
    const uint32_t words = count_ / per_word_;
    for (uint32_t first = 0; first < words; first += 4) {
      visit(offset_in(b_, address_, first * word_bytes),
            b_.uint().vector(std::min(words - first, 4U)), first);
    }
  }

  // Other invocations may be storing to the rest of the word.
  void store_beside_neighbours(Value byte, Value field) const {
    const Value pointer = transfer_.storage.pointer(byte & ~3U, b_.uint());
    const Value shift = (byte & 3) * 8;
    const Value scope = b_.u32(static_cast<uint32_t>(spv::Scope::Workgroup));
    const Value others = ~(b_.u32((1U << width_) - 1) << shift);
    const Value placed = field << shift;
    b_.emit(Op::OpAtomicAnd, b_.uint(), {pointer, scope, b_.u32(0), others | placed});
    b_.emit(Op::OpAtomicOr, b_.uint(), {pointer, scope, b_.u32(0), placed});
  }

  Builder& b_;
  const Transfer& transfer_;
  const Address& address_;
  Type type_;
  uint32_t width_;
  uint32_t count_;
  uint32_t per_word_;
};

}  // namespace

Value Transfer::load(Builder& b, const Address& from) const {
  const Type type = from.shape.type;
  if (is_contiguous_leaf(from.shape)) {
    return LeafTransfer(b, *this, from).load();
  }
  if (!is_copied_in_a_loop(type)) {
    return b.construct(type, [&](uint32_t i) { return load(b, part_of(b, layout, from, i)); });
  }
  const Value copy = b.local_variable(type);
  for_each_element(b, type, [&](Value index) {
    const Value element = load(b, element_of(layout, from, index));
    ir::store(access(copy, {index}), element);
  });
  return ir::load(copy);
}

void Transfer::store(const Address& to, Value value) const {
  Builder& b = value.builder();
  const Type type = to.shape.type;
  const bool is_null = b.module().definition(value.id()).is(Op::OpConstantNull);
  if (is_contiguous_leaf(to.shape)) {
    LeafTransfer(b, *this, to).store(value);
  } else if (!is_copied_in_a_loop(type)) {
    for (uint32_t i = 0; i < type.element_count(); ++i) {
      const Value part = is_null ? b.zero(type.element(i)) : value[i];
      store(part_of(b, layout, to, i), part);
    }
  } else if (is_null) {  // As WebGPU's translators clear workgroup memory.
    for_each_element(b, type, [&](Value index) {
      store(element_of(layout, to, index), b.zero(type.element()));
    });
  } else {
    const Value copy = b.local_variable(type);
    ir::store(copy, value);
    for_each_element(b, type, [&](Value index) {
      const Value element = ir::load(access(copy, {index}));
      store(element_of(layout, to, index), element);
    });
  }
}

bool is_transferable(Type type) {
  // Each type is looked at once, however many structs repeat it.
  std::vector<Type> reached = {type};
  for (size_t next = 0; next < reached.size(); ++next) {
    const Type whole = reached[next];
    if (types::is_leaf(whole)) {
      continue;
    }
    if (!whole.is(Op::OpTypeStruct, Op::OpTypeArray, Op::OpTypeMatrix)) {
      return false;
    }
    for (uint32_t i = 0; i < (whole.is(Op::OpTypeStruct) ? whole.element_count() : 1); ++i) {
      if (std::ranges::count(reached, whole.element(i)) == 0) {
        reached.push_back(whole.element(i));
      }
    }
  }
  return true;
}

}  // namespace downshift::passes::words
