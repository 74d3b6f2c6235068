#include <bit>
#include <numeric>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/decorations.h"
#include "passes/types/integers/integers.h"
#include "passes/types/memory/accesses.h"
#include "passes/types/memory/memory.h"

namespace downshift::passes::types {
namespace {

constexpr auto physical = spv::StorageClass::PhysicalStorageBuffer;

// Addresses are computed as 64-bit integers, which later passes lower if they must.
class Addresses {
 public:
  Addresses(Module& module, const Emulation& emulation) : module_(module), emulation_(emulation) {
    const TypeSet unstorable = unstorable_types(module, emulation);
    const TypeSet uncastable(
        module, [&](Type scalar) { return !has_int64() && emulation.only_stores(scalar); });
    for (const Instruction& global : module.globals) {
      if (global.is(Op::OpTypePointer) && global.literal<spv::StorageClass>(0) == physical &&
          (unstorable.contains(Type(module, global.id(1))) ||
           uncastable.contains(Type(module, global.id(1))))) {
        replaced_.insert(global.result());
      }
    }
  }

  void lower() {
    for_each_instruction(module_, [&](Instruction& instruction) { lower(instruction); });
    if (!replaced_.empty()) {
      replace_pointer_types(module_, replaced_, Type::uint(module_).vector(2));
    }
  }

 private:
  bool has_int64() const { return !emulation_.covers(Feature::int64); }

  // The validator allows no OpBitcast of a pointer to a type that is only stored. Without 64-bit
  // integers there is no other way to make one.
  bool can_point_to_narrow_units() const {
    const auto can_point_to = [&](uint32_t width) {
      const Type unit = Type::uint(module_, width);
      return !emulation_.has_native_storage(width) ||
             (!emulation_.covers(unit) && !emulation_.only_stores(unit));
    };
    return has_int64() || (can_point_to(8) && can_point_to(16));
  }

  bool is_convertible(Type pointer) const {
    return has_int64() && !replaced_.contains(pointer.id());
  }

  Value address_of(Value pointer) const {
    Builder& b = pointer.builder();
    return b.emit(is_convertible(pointer.type()) ? Op::OpConvertPtrToU : Op::OpBitcast, b.uint(64),
                  {pointer});
  }

  Value pointer_at(Value address, Type pointer) const {
    return address.builder().emit(is_convertible(pointer) ? Op::OpConvertUToPtr : Op::OpBitcast,
                                  pointer, {address});
  }

  // Nothing for a pointer that the driver can follow by itself.
  std::optional<Shape> shape_behind(Id pointer) const {
    if (const auto found = in_matrices_.find(pointer); found != in_matrices_.end()) {
      return found->second;
    }
    const Type type = type_of(module_, pointer);
    return replaced_.contains(type.id()) ? std::optional(Shape{type.pointee()}) : std::nullopt;
  }

  static Value advanced(Value address, Value index, uint32_t stride, ir::Signedness signedness) {
    if (index.known() == 0U) {
      return address;
    }
    return address + resize(index, address.type(), signedness) * stride;
  }

  Value follow(Builder& b, const Instruction& chain, Shape shape) {
    const Value base = b.value(chain.id(0));
    Value address = address_of(base);
    size_t position = 1;
    if (chain.is(Op::OpPtrAccessChain)) {
      const auto stride =
          ir::Decorations(module_, base.type().id()).get(spv::Decoration::ArrayStride);
      address = advanced(address, b.value(chain.id(position++)), stride.value_or(0),
                         ir::Signedness::is_signed);
    }
    uint64_t fixed = 0;
    for (ir::Operand operand : chain.operands_from(position)) {
      const Value index = b.value(operand.id());
      if (shape.type.is(Op::OpTypeStruct)) {
        const Part member = layout_.part(shape, static_cast<uint32_t>(index.known().value_or(0)));
        fixed += member.offset;
        shape = member.shape;
        continue;
      }
      const bool may_be_negative = index.type().is_signed();
      address = advanced(address, index, layout_.stride(shape),
                         may_be_negative ? ir::Signedness::is_signed : ir::Signedness::is_unsigned);
      shape = layout_.part(shape, 0).shape;
    }
    if (shape.matrix_stride != 0 && !shape.type.is_scalar()) {
      in_matrices_.emplace(chain.result(), shape);
    }
    return pointer_at(fixed == 0 ? address : address + fixed, Type(module_, chain.type));
  }

  std::optional<Value> access_at(Builder& b, const Instruction& instruction, const Shape& shape) {
    const MemoryOperands operands = memory_operands_of(instruction);
    const uint32_t alignment =
        std::gcd(std::max(operands.alignment(), layout_.alignment(shape.type)), word_size);
    Value start = address_of(b.value(instruction.id(0)));
    Offset offset;
    if (alignment < word_size) {
      offset = offset.plus((to_index(start) & (word_size - 1)) >> std::countr_zero(alignment),
                           alignment);
      start = start & ~uint64_t{word_size - 1};
    }

    const auto pointer_to = [&](Value base, Type unit, const Offset& at) {
      Builder& here = base.builder();
      Id& block = module_.helper({"physical_units", unit.id()});
      if (block == Id::none) {
        block = unsized_block(unit).id();
      }
      // Not shared with the pointer types that are about to be replaced.
      Id& pointer = module_.helper({"flat_pointer", physical, unit.id()});
      if (pointer == Id::none) {
        pointer = module_.add_global(Op::OpTypePointer, Id::none, {physical, unit});
      }
      const Value units = pointer_at(base, Type(module_, block).pointer(physical));
      return here.emit(Op::OpAccessChain, Type(module_, pointer),
                       {units, here.u32(0), at.in_units(here, unit.width() / 8)});
    };
    return repeat_access(
        {emulation_, layout_, physical, can_point_to_narrow_units(), operands, start, pointer_to},
        shape, offset, instruction);
  }

  void lower(Instruction& instruction) {
    const Id first_new_id{module_.header.id_bound};
    Builder b = Builder::before(instruction);
    if (instruction.is(Op::OpConvertUToPtr)) {
      const Value integer = b.value(instruction.id(0));
      const Value address = resize(integer, b.uint(64), ir::Signedness::is_unsigned);
      replace(instruction, pointer_at(address, Type(module_, instruction.type)), first_new_id);
    } else if (instruction.is(Op::OpConvertPtrToU)) {
      const Value address = address_of(b.value(instruction.id(0)));
      const Type type(module_, instruction.type);
      replace(instruction, resize(address, type, ir::Signedness::is_unsigned), first_new_id);
    } else if (is_access_chain(instruction) || instruction.is(Op::OpPtrAccessChain) ||
               is_access(instruction)) {
      if (const std::optional<Shape> shape = shape_behind(instruction.id(0))) {
        settle(instruction,
               is_access(instruction) ? access_at(b, instruction, *shape)
                                      : follow(b, instruction, *shape),
               first_new_id);
      }
    } else if (instruction.is(Op::OpCopyObject) && in_matrices_.contains(instruction.id(0))) {
      in_matrices_.emplace(instruction.result(), in_matrices_.at(instruction.id(0)));
    }
  }

  Module& module_;
  const Emulation& emulation_;
  Layout layout_{Layout::Rule::decorated};
  std::unordered_set<Id> replaced_;
  std::unordered_map<Id, Shape> in_matrices_;
};

}  // namespace

Change lower_addresses(Module& module, const Emulation& emulation) {
  ir::Header& header = module.header;
  if (!header.declares(spv::Capability::PhysicalStorageBufferAddresses)) {
    return Change::unchanged;
  }
  // The EXT extension has no casts between pointers and vectors.
  if (header.version < ir::Version::v1_5) {
    header.declare("SPV_KHR_physical_storage_buffer");
  }
  Addresses(module, emulation).lower();
  return Change::changed;
}

}  // namespace downshift::passes::types
