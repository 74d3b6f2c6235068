#include "passes/types/memory/transfer.h"

#include <map>
#include <numeric>

#include "passes/types/bits.h"
#include "passes/types/memory/packing.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

// An array of more bytes than this is copied in a loop, so that the code does not grow with it.
constexpr uint32_t longest_unrolled = 256;
constexpr uint32_t most_inlined_parts = 100;

bool is_long(const Shape& shape, const Layout& layout) {
  return shape.type.is(Op::OpTypeArray) && shape.type.element_count() > word_size &&
         layout.size(shape) > longest_unrolled;
}

// From SPIR-V 1.5 on, the type of a function's variable must not have a layout.
Type without_layout(Type type) {
  Module& module = type.module();
  if (module.header.version < ir::Version::v1_4 || !type.is(Op::OpTypeArray, Op::OpTypeStruct)) {
    return type;
  }
  Id& plain = module.helper({"without_layout", type.id()});
  if (plain == Id::none && type.is(Op::OpTypeArray)) {
    plain = without_layout(type.element()).array(type.element_count()).id();
  } else if (plain == Id::none) {
    std::vector<ir::Operand> members;
    members.reserve(type.element_count());
    for (uint32_t i = 0; i < type.element_count(); ++i) {
      members.emplace_back(without_layout(type.element(i)));
    }
    plain = Type::structure(module, members).id();
  }
  return {module, plain};
}

Value copy_as(Value value, Type type) {
  return value.type() == type ? value : value.builder().emit(Op::OpCopyLogical, type, {value});
}

// Elements go by runs that are a whole number of words long, so that their positions within words
// stay known. `copy_run` gets the index of the first, its offset, and how many there are.
void for_each_run(const FlatMemory& memory, const Shape& array, const Offset& offset,
                  ir::FunctionRef<void(Value first, const Offset& at, uint32_t count)> copy_run) {
  Builder& b = memory.base.builder();
  const uint32_t stride = memory.layout.stride(array);
  const uint32_t length = word_size / std::gcd(stride, word_size);
  const uint32_t runs = array.type.element_count() / length;
  b.for_loop(b.u32(0), b.u32(runs), {}, [&](Value run, Values /*carried*/) {
    copy_run(run * length, offset.plus(run, length * stride), length);
    return std::vector<Value>();
  });
  copy_run(b.u32(runs * length), offset + runs * length * stride,
           array.type.element_count() % length);
}

uint32_t offset_of_word(const Shape& leaf, uint32_t word, const Layout& layout) {
  const uint32_t per_component = word_count(leaf.type.scalar());
  const uint32_t stride = leaf.type.is_vector() ? layout.stride(leaf) : 0;
  return word / per_component * stride + word % per_component * word_size;
}

std::optional<Type> native_unit(const FlatMemory& memory, uint32_t width) {
  if (width == 32 || !memory.has_narrow_units || !memory.emulation.has_native_storage(width)) {
    return std::nullopt;
  }
  return narrow_unit(memory.base.builder().module(), width, memory.emulation);
}

MemoryOperands operands_for(const FlatMemory& memory, Type unit) {
  const bool is_physical = memory.storage == spv::StorageClass::PhysicalStorageBuffer;
  return memory.operands.aligned_to(is_physical ? unit.width() / 8 : 0);
}

Value load_unit(const FlatMemory& memory, Type unit, const Offset& at) {
  return operands_for(memory, unit).load(memory.pointer_to(memory.base, unit, at));
}

void store_unit(const FlatMemory& memory, const Offset& at, Value value) {
  operands_for(memory, value.type()).store(memory.pointer_to(memory.base, value.type(), at), value);
}

// A struct that holds another twice, which holds another twice, and so on, has far more parts than
// the module has types. So each such type is copied by a function of its own.
bool needs_function(const Shape& shape, const Layout& layout) {
  const bool is_flat_array = shape.type.is(Op::OpTypeArray) && is_leaf(shape.type.element());
  return !is_flat_array && layout.part_count(shape.type) > most_inlined_parts;
}

// Calls the function for this type and this position within a word. `body` defines it, and gets the
// memory, the offset and any `value` as the function sees them. Only calls for one `access` share.
Value call_for_type(
    const FlatMemory& memory, Id access, const Shape& shape, const Offset& at,
    std::optional<Value> value,
    ir::FunctionRef<std::optional<Value>(const FlatMemory&, const Offset&, Value)> body) {
  Builder& b = memory.base.builder();
  const std::optional<uint32_t> byte = at.byte_in_word();
  const uint32_t unit = byte ? word_size : 1;
  const Value count = at.in_units(b, unit);
  const ir::HelperName name{"copy_aggregate", access, shape.type.id(), byte.value_or(word_size),
                            2 * shape.matrix_stride + (shape.is_row_major ? 1 : 0)};
  return b.call_with_list(
      name, {memory.base, count, value.value_or(count)}, [&](Builder&, Values given) {
        FlatMemory inside = memory;
        inside.base = given[0];
        return body(inside, Offset(byte.value_or(0)).plus(given[1], unit), given[2]);
      });
}

// Reads at offsets that differ only by constants, and loads no word twice.
class Reader {
 public:
  Reader(const FlatMemory& memory, Id access)
      : memory_(memory), access_(access), b_(memory.base.builder()) {}

  Value read(const Shape& shape, const Offset& at) {
    if (is_leaf(shape.type)) {
      std::vector<Value> words;
      words.reserve(word_count(shape.type));
      for (uint32_t i = 0; i < word_count(shape.type); ++i) {
        words.push_back(
            read_bits(at + offset_of_word(shape, i, memory_.layout), bits_per_word(shape.type)));
      }
      return from_words(shape.type, words, memory_.emulation);
    }
    if (is_long(shape, memory_.layout)) {
      return read_in_loop(shape, at);
    }
    if (needs_function(shape, memory_.layout)) {
      return call_for_type(memory_, access_, shape, at, std::nullopt,
                           [&](const FlatMemory& inside, const Offset& start, Value) {
                             return Reader(inside, access_).read_parts(shape, start);
                           });
    }
    return read_parts(shape, at);
  }

 private:
  Value read_parts(const Shape& whole, const Offset& at) {
    return b_.construct(whole.type, [&](uint32_t i) { return read_part(whole, i, at); });
  }

  Value read_part(const Shape& whole, uint32_t index, const Offset& at) {
    const Part part = memory_.layout.part(whole, index);
    return read(part.shape, at + part.offset);
  }

  Value read_in_loop(const Shape& array, const Offset& offset) {
    const Type plain = without_layout(array.type);
    const Value copy = b_.local_variable(plain);
    for_each_run(memory_, array, offset, [&](Value first, const Offset& at, uint32_t count) {
      Reader reader(memory_, access_);
      for (uint32_t i = 0; i < count; ++i) {
        const Value element = copy_as(reader.read_part(array, i, at), plain.element());
        store(access(copy, {first + i}), element);
      }
    });
    return copy_as(load(copy), array.type);
  }

  Value read_word(const Offset& at) {
    if (!at.byte_in_word()) {
      return load_unit(memory_, b_.uint(), at);
    }
    Id& word = words_[at.relative_word()];
    if (word == Id::none) {
      word = load_unit(memory_, b_.uint(), at).id();
    }
    return b_.value(word);
  }

  Value read_bits(const Offset& at, uint32_t width) {
    if (const auto unit = native_unit(memory_, width)) {
      return b_.emit(Op::OpUConvert, b_.uint(), {load_unit(memory_, *unit, at)});
    }
    const Value word = read_word(at);
    if (width == 32) {
      return word;
    }
    const Value bit = at.bit_in_word(b_);
    return (bit.known() == 0U ? word : word >> bit) & low_mask(width);
  }

  const FlatMemory& memory_;
  Id access_;
  Builder& b_;
  std::unordered_map<uint32_t, Id> words_;
};

// Writes at offsets that differ only by constants, and gathers the numbers that share a word.
class Writer {
 public:
  Writer(const FlatMemory& memory, Id access)
      : memory_(memory), access_(access), b_(memory.base.builder()) {}

  void write(const Shape& shape, const Offset& at, Value value) {
    if (is_leaf(shape.type)) {
      const std::vector<Value> words = to_words(value, memory_.emulation);
      for (uint32_t i = 0; i < words.size(); ++i) {
        write_bits(at + offset_of_word(shape, i, memory_.layout), bits_per_word(shape.type),
                   words[i]);
      }
    } else if (is_long(shape, memory_.layout)) {
      write_in_loop(shape, at, value);
    } else if (needs_function(shape, memory_.layout)) {
      call_for_type(memory_, access_, shape, at, value,
                    [&](const FlatMemory& inside, const Offset& start, Value whole) {
                      Writer writer(inside, access_);
                      writer.write_parts(shape, start, whole);
                      writer.finish();
                      return std::nullopt;
                    });
    } else {
      write_parts(shape, at, value);
    }
  }

  void finish() const {
    for (const auto& [index, word] : words_) {
      write_word(word.at, word.bits, b_.u32(word.mask));
    }
  }

 private:
  struct Word {
    Offset at;
    Value bits;
    uint32_t mask;
  };

  void write_parts(const Shape& whole, const Offset& at, Value value) {
    for (uint32_t i = 0; i < whole.type.element_count(); ++i) {
      write_part(whole, i, at, value[i]);
    }
  }

  void write_part(const Shape& whole, uint32_t index, const Offset& at, Value value) {
    const Part part = memory_.layout.part(whole, index);
    write(part.shape, at + part.offset, value);
  }

  void write_in_loop(const Shape& array, const Offset& offset, Value value) {
    const Value copy = b_.local_variable(without_layout(array.type));
    store(copy, copy_as(value, copy.type().pointee()));
    for_each_run(memory_, array, offset, [&](Value first, const Offset& at, uint32_t count) {
      Writer writer(memory_, access_);
      for (uint32_t i = 0; i < count; ++i) {
        const Value element = load(access(copy, {first + i}));
        writer.write_part(array, i, at, copy_as(element, array.type.element()));
      }
      writer.finish();
    });
  }

  void write_bits(const Offset& at, uint32_t width, Value number) {
    if (width == 32) {
      store_unit(memory_, at, number);
    } else if (const auto unit = native_unit(memory_, width)) {
      store_unit(memory_, at, b_.emit(Op::OpUConvert, *unit, {number}));
    } else {
      // A value that was never set may have stray high bits, which must not reach its neighbours.
      write_within_word(at, low_mask(width), number & low_mask(width));
    }
  }

  void write_within_word(const Offset& at, uint32_t mask, Value number) {
    if (const auto byte = at.byte_in_word()) {
      gather({at, *byte == 0 ? number : number << 8 * *byte, mask << 8 * *byte});
    } else {
      const Value bit = at.bit_in_word(b_);
      const Value bits = number << bit;
      write_word(at, bits, b_.u32(mask) << bit);
    }
  }

  void gather(const Word& part) {
    const auto [found, is_first] = words_.emplace(part.at.relative_word(), part);
    if (!is_first) {
      found->second.bits = found->second.bits | part.bits;
      found->second.mask |= part.mask;
    }
  }

  void write_word(const Offset& at, Value bits, Value mask) const {
    if (memory_.pending) {
      memory_.pending->add(at, bits, mask);
    } else if (mask.known() == low_mask(32)) {
      store_unit(memory_, at, bits);
    } else {
      write_masked(memory_.pointer_to(memory_.base, b_.uint(), at), bits, mask);
    }
  }

  const FlatMemory& memory_;
  Id access_;
  Builder& b_;
  std::map<uint32_t, Word> words_;
};

}  // namespace

Value read(const FlatMemory& memory, const Shape& shape, const Offset& offset) {
  return Reader(memory, memory.base.builder().module().fresh_id()).read(shape, offset);
}

void write(const FlatMemory& memory, const Shape& shape, const Offset& offset, Value value) {
  Writer writer(memory, value.builder().module().fresh_id());
  writer.write(shape, offset, value);
  writer.finish();
}

void write_masked(Value pointer, Value bits, Value mask) {
  using spv::Scope;
  using spv::StorageClass;
  Builder& b = pointer.builder();
  const StorageClass storage = pointer.type().storage_class();
  if (is_ray_payload(storage)) {  // No other invocation can reach it.
    store(pointer, (load(pointer) & ~mask) | bits);
    return;
  }
  // The Vulkan memory model has the scope of the device only as an option.
  const Scope widest = b.module().uses_vulkan_memory_model() ? Scope::QueueFamily : Scope::Device;
  const bool is_local =
      storage == StorageClass::Workgroup || storage == StorageClass::TaskPayloadWorkgroupEXT;
  const Value scope = b.u32(static_cast<uint32_t>(is_local ? Scope::Workgroup : widest));
  const Value relaxed = b.u32(0);
  // Clears the zeros and sets the ones, and so never spoils a byte that already has its value.
  // Several invocations may then store the same value to it, as programs do with flags.
  b.emit(Op::OpAtomicAnd, b.uint(), {pointer, scope, relaxed, bits | ~mask});
  b.emit(Op::OpAtomicOr, b.uint(), {pointer, scope, relaxed, bits});
}

std::optional<Value> repeat_atomic(const FlatMemory& memory, const Offset& offset,
                                   const Instruction& atomic) {
  Builder& b = memory.base.builder();
  const Type type =
      atomic.type == Id::none ? type_of(b.module(), atomic.id(3)) : Type(b.module(), atomic.type);
  if (const auto feature = arithmetic_feature(type); feature && memory.emulation.covers(*feature)) {
    throw_unsupported(atomic, *feature);
  }

  const Type unit = type.is_integer() ? b.uint(type.width()) : type;
  std::vector<ir::Operand> operands(atomic.operands.begin(), atomic.operands.end());
  operands.front() = memory.pointer_to(memory.base, unit, offset);
  for (size_t i = atomic.is(Op::OpAtomicCompareExchange) ? 4 : 3; i < operands.size(); ++i) {
    operands[i] = bitcast(b.value(atomic.id(i)), unit);
  }
  if (atomic.type == Id::none) {
    b.emit(atomic.opcode, operands);
    return std::nullopt;
  }
  return bitcast(b.emit(atomic.opcode, unit, operands), type);
}

Type narrow_unit(Module& module, uint32_t width, const Emulation& emulation) {
  return emulation.covers(width == 8 ? Feature::int8 : Feature::int16) ? storage_unit(module, width)
                                                                       : Type::uint(module, width);
}

}  // namespace downshift::passes::types
