#include "passes/ir/transform/specialize.h"

#include <algorithm>
#include <cstring>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/ir/memory_block.h"
#include "passes/ir/transform/fold.h"

namespace downshift::ir {
namespace {

using spv::Op;

// Turns one specialization constant into a plain one. The constants that it is made of are put
// right before it, since the ones that the module shares may come later.
class Freezer {
 public:
  Freezer(Module& module, Instruction& constant) : module_(module), constant_(constant) {}

  void freeze(const SpecializationValues& values) {
    switch (constant_.opcode) {
      case Op::OpSpecConstantTrue:
        take_value(Op::OpConstantTrue, values);
        break;
      case Op::OpSpecConstantFalse:
        take_value(Op::OpConstantFalse, values);
        break;
      case Op::OpSpecConstant:
        take_value(Op::OpConstant, values);
        break;
      case Op::OpSpecConstantComposite:
        settle_composite(Op::OpConstantComposite);
        break;
      case Op::OpSpecConstantCompositeReplicateEXT:
        settle_composite(Op::OpConstantCompositeReplicateEXT);
        break;
      case Op::OpSpecConstantOp:
        fold();
        break;
      default:
        break;
    }
  }

 private:
  void take_value(Op with_default, const SpecializationValues& values) {
    const Decorations decorations(module_, constant_.result());
    const std::optional<uint32_t> spec_id = decorations.get(spv::Decoration::SpecId);
    if (spec_id && is_address_spec_id(*spec_id)) {
      return;
    }
    constant_.opcode = with_default;
    decorations.remove(spv::Decoration::SpecId);
    const auto given = spec_id ? values.find(*spec_id) : values.end();
    if (given != values.end() && !given->second.empty()) {
      uint64_t bits = 0;
      std::memcpy(&bits, given->second.data(), std::min(given->second.size(), sizeof bits));
      become(scalar(Type(module_, constant_.type), bits));
    }
  }

  // What could not be folded stays a specialization constant, and so does all that is built on it.
  bool is_frozen(Operand operand) const {
    return !operand.is_id() || !module_.definition(operand.id())
                                    .is(Op::OpSpecConstantOp, Op::OpSpecConstantComposite,
                                        Op::OpSpecConstantCompositeReplicateEXT);
  }

  bool has_frozen_operands() const {
    return std::ranges::all_of(constant_.operands, [&](Operand o) { return is_frozen(o); });
  }

  void settle_composite(Op opcode) {
    if (has_frozen_operands()) {
      constant_.opcode = opcode;
    }
  }

  void fold() {
    if (has_frozen_operands()) {
      if (const std::optional<Id> result = evaluate(constant_.literal<Op>(0))) {
        become(*result);
      }
    }
  }

  std::optional<Id> evaluate(Op opcode) {
    const Type type(module_, constant_.type);
    switch (opcode) {
      case Op::OpCompositeExtract: {
        Id part = constant_.id(1);
        for (Operand index : constant_.operands_from(2)) {
          part = element(part, index.word());
        }
        return part;
      }
      case Op::OpCompositeInsert:
        return inserted(constant_.id(2), constant_.operands_from(3));
      case Op::OpVectorShuffle:
        return composite(type,
                         [&](uint32_t index) { return shuffled(constant_.literal(3 + index)); });
      case Op::OpSelect:
        if (!type_of(module_, constant_.id(1)).is_vector()) {
          return constant_.id(number(constant_.id(1)).bits != 0 ? 2 : 3);
        }
        return composite(type, [&](uint32_t index) {
          const bool holds = number(element(constant_.id(1), index)).bits != 0;
          return element(constant_.id(holds ? 2 : 3), index);
        });
      default:
        return componentwise(opcode, type);
    }
  }

  std::optional<Id> componentwise(Op opcode, Type type) {
    if (!can_fold(opcode)) {
      return std::nullopt;
    }
    const auto component = [&](uint32_t index) {
      const auto operand = [&](Id id) {
        return number(type.is_vector() ? element(id, index) : id);
      };
      const Number first = operand(constant_.id(1));
      const Number second = constant_.operands.size() > 2 ? operand(constant_.id(2)) : first;
      return scalar(type.scalar(),
                    ir::fold(opcode, first, second, type.is_bool() ? 1 : type.width()));
    };
    return type.is_vector() ? composite(type, component) : component(0);
  }

  Id shuffled(uint32_t index) {
    constexpr uint32_t any_component = ~uint32_t{0};
    const uint32_t first_count = type_of(module_, constant_.id(1)).components();
    if (index == any_component) {
      index = 0;
    }
    return index < first_count ? element(constant_.id(1), index)
                               : element(constant_.id(2), index - first_count);
  }

  Id inserted(Id into, Operands path) {
    if (path.empty()) {
      return constant_.id(1);
    }
    return composite(type_of(module_, into), [&](uint32_t index) {
      const Id old = element(into, index);
      return index == path.front().word() ? inserted(old, path.subspan(1)) : old;
    });
  }

  // Null and undefined values both count as zero.
  Number number(Id id) const {
    const Type type = type_of(module_, id);
    return {known_bits(module_, id).value_or(0), type.is_bool() ? 1 : type.width()};
  }

  Id element(Id id, uint32_t index) {
    const Instruction& whole = module_.definition(id);
    if (whole.is(Op::OpConstantComposite, Op::OpConstantCompositeReplicateEXT)) {
      return whole.id(whole.is(Op::OpConstantComposite) ? index : 0);
    }
    return add(Op::OpConstantNull, Type(module_, whole.type).element(index), {});
  }

  Id scalar(Type type, uint64_t bits) {
    if (type.is_bool()) {
      return add(bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, type, {});
    }
    return add(Op::OpConstant, type, number_literal(type, bits));
  }

  template <typename Element>
  Id composite(Type type, const Element& make_element) {
    std::vector<Operand> elements;
    for (uint32_t index = 0; index < type.element_count(); ++index) {
      // NOLINTNEXTLINE(performance-inefficient-vector-operation): the count may be any number.
      elements.emplace_back(make_element(index));
    }
    return add(Op::OpConstantComposite, type, elements);
  }

  Id add(Op opcode, Type type, Operands operands) {
    last_added_ = &module_.make(opcode, type.id(), module_.fresh_id(), operands);
    return module_.globals.insert_before(&constant_, *last_added_).result();
  }

  void become(Id value) {
    Instruction& source = module_.definition(value);
    constant_.become(source.is(Op::OpUndef) ? Op::OpConstantNull : source.opcode, source.operands);
    if (&source == last_added_) {
      module_.remove(source);
    }
  }

  Module& module_;
  Instruction& constant_;
  Instruction* last_added_ = nullptr;
};

}  // namespace

void specialize(Module& module, const SpecializationValues& values) {
  for (Instruction& global : module.globals) {
    Freezer(module, global).freeze(values);
    constexpr auto vector_of_constant_size = static_cast<spv::Op>(5288);  // OpTypeVectorIdEXT
    if (global.is(Op::OpTypeArray, vector_of_constant_size) &&
        known_integer(module, global.id(1)) == 0U) {
      throw Unsupported("its specialization leaves type " + to_string(global.result()) +
                        " with no elements; give constant " + to_string(global.id(1)) + " a value");
    }
  }
}

bool has_specialization(Module& module) {
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpSpecConstant, Op::OpSpecConstantTrue, Op::OpSpecConstantFalse)) {
      const auto spec_id = Decorations(module, global.result()).get(spv::Decoration::SpecId);
      if (spec_id && !is_address_spec_id(*spec_id)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace downshift::ir
