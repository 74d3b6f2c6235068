#include "passes/resize/coarsen/storable.h"

#include <algorithm>

#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/resize/coarsen/blocks.h"

namespace downshift::passes::resize {
namespace {

// Types form a graph with shared parts, so each is looked at once.
using Known = std::unordered_map<Id, Id>;

// From SPIR-V 1.4 on, a type with offsets or strides may not be in private memory.
Type without_layout(Type type, Known& known) {
  Module& module = type.module();
  if (module.header.version < ir::Version::v1_4 || !type.is(Op::OpTypeStruct, Op::OpTypeArray)) {
    return type;
  }
  if (const auto found = known.find(type.id()); found != known.end()) {
    return {module, found->second};
  }
  const ir::Decorations decorations(module, type.id());
  bool has_layout = decorations.has(spv::Decoration::ArrayStride) ||
                    decorations.member(0).has(spv::Decoration::Offset);
  std::vector<ir::Operand> operands(type.definition().operands.begin(),
                                    type.definition().operands.end());
  for (uint32_t i = 0; i < (type.is(Op::OpTypeStruct) ? operands.size() : 1); ++i) {
    const Type plain = without_layout(type.element(i), known);
    has_layout |= plain != type.element(i);
    operands[i] = plain;
  }
  const Id plain =
      has_layout ? module.intern(type.definition().opcode, Id::none, operands) : type.id();
  known.emplace(type.id(), plain);
  return {module, plain};
}

// A module that may only load and store a narrow number cannot have a variable of its type.
bool is_storage_only(Type type) {
  using enum spv::Capability;
  if ((!type.is_integer() && !type.is_float()) || type.width() >= 32) {
    return false;
  }
  const bool is_ieee = type.scalar().definition().operands.size() == 1;
  const spv::Capability integer = type.width() == 8 ? Int8 : Int16;
  return (type.is_integer() || is_ieee) &&
         !type.module().header.declares(type.is_float() ? Float16 : integer);
}

bool is_handle(const Instruction& source) {
  if (source.type == Id::none || source.is(Op::OpVariable, Op::OpUntypedVariableKHR, Op::OpPhi,
                                           Op::OpFunctionCall, Op::OpFunctionParameter)) {
    return false;
  }
  const Type type = innermost(Type(source.module(), source.type));
  if (type.is(Op::OpTypePointer, Op::OpTypeUntypedPointerKHR)) {
    // Addresses and variable pointers can be stored.
    return type.storage_class() != spv::StorageClass::PhysicalStorageBuffer &&
           !source.is(Op::OpLoad);
  }
  return type.is(Op::OpTypeImage, Op::OpTypeSampler, Op::OpTypeSampledImage,
                 Op::OpTypeAccelerationStructureKHR) ||
         std::string_view(spv::OpToString(type.definition().opcode)) == "OpTypeTensorARM";
}

class HandleLocalizer {
 public:
  explicit HandleLocalizer(Module& module) : module_(module) {}

  void localize_operands(Instruction& user, uint32_t depth = 0) {
    if (depth > ir::max_nesting) {
      throw ir::Error(to_string(user) + " is at the end of too long a chain of pointers");
    }
    for (size_t i = 0; i < user.operands.size(); ++i) {
      const Instruction* source =
          user.operands[i].is_id() ? module_.find(user.operands[i].id()) : nullptr;
      if (source && source->block() && is_handle(*source)) {
        user.set_operand(i, available_before(position_of_use(user, i), *source, depth));
      }
    }
  }

 private:
  Id available_before(Instruction& position, const Instruction& source, uint32_t depth) {
    if (source.block() == position.block()) {
      return source.result();
    }
    Builder b = Builder::before(position);
    const Id copy = b.emit(source.opcode, Type(module_, source.type), source.operands).id();
    ir::Decorations(module_, source.result()).copy_to({module_, copy});
    localize_operands(module_.definition(copy), depth + 1);
    return copy;
  }

  Module& module_;
};

}  // namespace

Type innermost(Type type) {
  return type.is(Op::OpTypeArray) ? innermost(type.element()) : type;
}

uint32_t scalars_in(Type type) {
  constexpr uint64_t many = 4096;
  if (type.is(Op::OpTypeArray, Op::OpTypeMatrix, Op::OpTypeVector)) {
    return static_cast<uint32_t>(
        std::min(many, uint64_t{type.element_count()} * scalars_in(type.element())));
  }
  uint32_t count = 0;
  for (uint32_t i = 0; type.is(Op::OpTypeStruct) && i < type.element_count() && count < many; ++i) {
    count += scalars_in(type.element(i));
  }
  return std::max(count, 1U);
}

Type storable_form(Type type) {
  if (!is_storage_only(type)) {
    Known known;
    return without_layout(type, known);
  }
  Module& module = type.module();
  if (type.is_float()) {
    return type.with_scalar(Type::floating(module));
  }
  return type.with_scalar(type.is_signed() ? Type::sint(module) : Type::uint(module));
}

Value copy_as(Value value, Type type) {
  if (value.type() == type) {
    return value;
  }
  return type.is(Op::OpTypeStruct, Op::OpTypeArray)
             ? value.builder().emit(Op::OpCopyLogical, type, {value})
             : convert(value, type);
}

void localize_handles(Function& function) {
  HandleLocalizer localizer(function.module());
  for_each_instruction(function, [&](Instruction& user) { localizer.localize_operands(user); });
}

}  // namespace downshift::passes::resize
