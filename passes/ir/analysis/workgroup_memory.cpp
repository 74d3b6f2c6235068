#include "passes/ir/analysis/workgroup_memory.h"

#include <algorithm>
#include <unordered_set>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::ir {
namespace {

using spv::Decoration;
using spv::Op;

// No device has this much, and the product of two such numbers still fits.
constexpr uint64_t too_much = 0xFFFFFFFF;

struct Extent {
  uint64_t size;  // Without padding at the end.
  uint64_t alignment;

  uint64_t aligned(uint64_t offset) const {
    return std::min((offset + alignment - 1) / alignment * alignment, too_much);
  }
  uint64_t stride() const { return aligned(size); }
};

class Measure {
 public:
  explicit Measure(FunctionRef<uint32_t(Type)> bytes_of) : bytes_of_(bytes_of) {}

  bool is_known() const { return is_known_; }

  Extent of(Type type) {
    if (!extents_.contains(type.id())) {
      const Extent extent = compute(type);
      extents_[type.id()] = {std::min(extent.size, too_much), extent.alignment};
    }
    return extents_.at(type.id());
  }

  // Puts a member after those in `whole`, or at its own offset.
  void append(Extent& whole, Type type, std::optional<uint32_t> offset) {
    const Extent member = of(type);
    // Without offsets, no member starts in the padding at the end of a struct.
    const uint64_t size = !offset && type.is(Op::OpTypeStruct) ? member.stride() : member.size;
    const uint64_t start = offset ? *offset : member.aligned(whole.size);
    whole = {std::max(whole.size, start + size), std::max(whole.alignment, member.alignment)};
  }

 private:
  Extent compute(Type type) {
    if (type.is(Op::OpTypeStruct)) {
      return of_struct(type);
    }
    if (type.is(Op::OpTypeArray, Op::OpTypeMatrix)) {
      return of_array(type);
    }
    if (type.is_pointer()) {
      return {8, 8};
    }
    const uint64_t scalar =
        type.is_integer() || type.is_float() ? std::max(bytes_of_(type.scalar()), 1u) : 4;
    const uint64_t count = type.components();
    return {scalar * count, scalar * std::max<uint64_t>(count == 3 ? 4 : count, 1)};
  }

  Extent of_array(Type type) {
    const Extent element = of(type.element());
    const std::optional<uint64_t> length =
        type.is(Op::OpTypeMatrix) ? type.element_count()
                                  : known_integer(type.module(), type.definition().id(1));
    is_known_ &= length.has_value();
    const uint64_t count = std::clamp<uint64_t>(length.value_or(1), 1, too_much);
    const std::optional<uint32_t> stride =
        Decorations(type.module(), type.id()).get(Decoration::ArrayStride);
    return {stride ? (count - 1) * *stride + element.size : count * element.stride(),
            element.alignment};
  }

  Extent of_struct(Type type) {
    Extent whole = {0, 1};
    const Decorations decorations(type.module(), type.id());
    for (uint32_t index = 0; index < type.element_count(); ++index) {
      append(whole, type.element(index), decorations.member(index).get(Decoration::Offset));
    }
    return whole;
  }

  FunctionRef<uint32_t(Type)> bytes_of_;
  std::unordered_map<Id, Extent> extents_;
  bool is_known_ = true;
};

}  // namespace

std::vector<Instruction*> workgroup_variables(Module& module, const EntryPoint& entry_point) {
  std::vector<Instruction*> variables;
  std::unordered_set<Instruction*> seen;
  const auto note_operands = [&](const Instruction& instruction) {
    for (const Operand operand : instruction.operands) {
      Instruction* named = operand.is_id() ? module.find(operand.id()) : nullptr;
      if (named && named->is(Op::OpVariable) &&
          named->literal<spv::StorageClass>(0) == spv::StorageClass::Workgroup &&
          seen.insert(named).second) {
        variables.push_back(named);
      }
    }
  };
  for (Function& function : module.functions) {
    if (function.entry_point == &entry_point) {
      for_each_instruction(function, note_operands);
    }
  }
  return variables;
}

std::optional<uint64_t> size_of_workgroup_variable(Module& module, const Instruction& variable) {
  const auto bytes_of = [](Type scalar) { return scalar.width() / 8; };
  Measure measure(bytes_of);
  const Extent extent = measure.of(Type(module, variable.type).pointee());
  return measure.is_known() ? std::optional(extent.size) : std::nullopt;
}

std::optional<uint64_t> std430_size(std::span<const Type> types,
                                    FunctionRef<uint32_t(Type)> bytes_of) {
  Measure measure(bytes_of);
  Extent whole = {0, 1};
  for (const Type& type : types) {
    measure.append(whole, type, std::nullopt);
  }
  return measure.is_known() ? std::optional(whole.size) : std::nullopt;
}

bool is_workgroup_block(Module& module, const Instruction& variable) {
  return Decorations(module, Type(module, variable.type).pointee().id()).has(Decoration::Block);
}

}  // namespace downshift::ir
