#include "passes/types/memory/linear_form.h"

#include <algorithm>

#include "passes/ir/constants.h"

namespace downshift::passes::types {
namespace {

// These bound the work for each index.
constexpr uint32_t deepest_expression = 8;
constexpr size_t most_terms = 8;

constexpr uint32_t most_aligned = uint32_t{1} << 31;
constexpr uint32_t minus_one = ~uint32_t{0};

uint32_t alignment_of(uint32_t number) {
  return number == 0 ? most_aligned : number & -number;
}

bool reads_fixed_memory(const Instruction& load) {
  const auto storage = type_of(load.module(), load.id(0)).storage_class();
  // Ray tracing can change the built-ins of subgroups.
  const bool is_fixed_input = storage == spv::StorageClass::Input &&
                              !load.module().header.declares(spv::Capability::RayTracingKHR);
  return is_fixed_input || storage == spv::StorageClass::PushConstant;
}

// Compilers that do not optimize repeat an expression, with its loads, wherever it is written.
bool are_equal(const Instruction& a, const Instruction& b, uint32_t depth = deepest_expression) {
  if (&a == &b) {
    return true;
  }
  const bool is_function_of_operands =
      a.is(Op::OpIAdd, Op::OpISub, Op::OpIMul, Op::OpUDiv, Op::OpUMod, Op::OpShiftLeftLogical,
           Op::OpShiftRightLogical, Op::OpBitwiseAnd, Op::OpBitcast, Op::OpUConvert, Op::OpSConvert,
           Op::OpCompositeExtract, Op::OpAccessChain, Op::OpConstant) ||
      (a.is(Op::OpLoad) && reads_fixed_memory(a));
  if (depth == 0 || a.opcode != b.opcode || a.type != b.type || !is_function_of_operands) {
    return false;
  }
  const Module& module = a.module();
  return std::ranges::equal(a.operands, b.operands, [&](ir::Operand x, ir::Operand y) {
    return x == y || (x.is_id() && y.is_id() &&
                      are_equal(module.definition(x.id()), module.definition(y.id()), depth - 1));
  });
}

}  // namespace

LinearForm LinearForm::of(Value integer) {
  return of(integer.builder().module().definition(integer.id()), deepest_expression);
}

LinearForm LinearForm::unknown(const Instruction& integer, uint32_t alignment) {
  LinearForm form;
  form.terms_.push_back({&integer.module(), integer.result(), 1, alignment});
  return form;
}

LinearForm LinearForm::of(const Instruction& integer, uint32_t depth) {
  Module& module = integer.module();
  if (const auto known = known_integer(module, integer.result())) {
    return LinearForm(static_cast<uint32_t>(*known));
  }
  const Type type(module, integer.type);
  if (depth == 0 || !type.is(Op::OpTypeInt) || type.width() != 32) {
    return unknown(integer);
  }
  const auto operand = [&](size_t index) {
    return of(module.definition(integer.id(index)), depth - 1);
  };
  if (integer.is(Op::OpCopyObject, Op::OpBitcast) &&
      type_of(module, integer.id(0)).is(Op::OpTypeInt)) {
    return operand(0);
  }
  if (!integer.is(Op::OpIAdd, Op::OpISub, Op::OpIMul, Op::OpShiftLeftLogical, Op::OpBitwiseOr,
                  Op::OpBitwiseAnd)) {
    return unknown(integer);
  }

  const LinearForm a = operand(0);
  const LinearForm b = operand(1);
  if (a.terms_.size() + b.terms_.size() > most_terms) {
    return unknown(integer);
  }
  const uint32_t larger_alignment = std::max(a.whole_alignment(), b.whole_alignment());
  switch (integer.opcode) {
    case Op::OpIAdd:
      return a + b;
    case Op::OpISub:
      return a + b * minus_one;
    case Op::OpIMul:
      if (a.terms_.empty() || b.terms_.empty()) {
        return a.terms_.empty() ? b * a.constant_ : a * b.constant_;
      }
      return unknown(integer, larger_alignment);
    case Op::OpShiftLeftLogical:
      return b.terms_.empty() && b.constant_ < 32 ? a * (1U << b.constant_) : unknown(integer);
    case Op::OpBitwiseOr:
      return b.terms_.empty() && b.constant_ < a.whole_alignment() ? a + b : unknown(integer);
    default:
      return unknown(integer, larger_alignment);
  }
}

LinearForm LinearForm::operator+(const LinearForm& other) const {
  LinearForm sum = *this;
  sum.constant_ += other.constant_;
  for (const Term& term : other.terms_) {
    const auto same = std::ranges::find_if(
        sum.terms_, [&](const Term& own) { return are_equal(own.unknown(), term.unknown()); });
    if (same == sum.terms_.end()) {
      sum.terms_.push_back(term);
    } else {
      same->factor += term.factor;
    }
  }
  std::erase_if(sum.terms_, [](const Term& term) { return term.factor == 0; });
  return sum;
}

LinearForm LinearForm::operator*(uint32_t factor) const {
  LinearForm product = *this;
  product.constant_ *= factor;
  for (Term& term : product.terms_) {
    term.factor *= factor;
  }
  return product;
}

uint32_t LinearForm::alignment() const {
  uint32_t least = most_aligned;
  for (const Term& term : terms_) {
    least = std::min(least, alignment_of(term.factor * term.alignment));
  }
  return least;
}

uint32_t LinearForm::whole_alignment() const {
  return std::min(alignment(), alignment_of(constant_));
}

std::optional<int32_t> LinearForm::minus(const LinearForm& other) const {
  const LinearForm difference = *this + other * minus_one;
  return difference.terms_.empty() ? std::optional(static_cast<int32_t>(difference.constant_))
                                   : std::nullopt;
}

std::optional<uint32_t> LinearForm::smallest_step() const {
  std::optional<uint32_t> smallest;
  for (const Term& term : terms_) {
    const Instruction& phi = term.unknown();
    for (size_t i = 0; phi.is(Op::OpPhi) && i < phi.operands.size(); i += 2) {
      const LinearForm next = of(phi.module().definition(phi.id(i)), deepest_expression);
      const uint32_t step =
          static_cast<uint32_t>(next.minus(unknown(phi)).value_or(0)) * term.factor;
      if (step != 0) {
        smallest = std::min({smallest.value_or(step), step, -step});
      }
    }
  }
  return smallest;
}

std::optional<uint32_t> LinearForm::invocation_step() const {
  std::optional<uint32_t> smallest;
  for (const Term& term : terms_) {
    const Instruction* source = &term.unknown();
    while (source->is(Op::OpCompositeExtract, Op::OpVectorShuffle, Op::OpBitcast)) {
      source = &term.module->definition(source->id(0));
    }
    if (source->is(Op::OpLoad) &&
        type_of(source->module(), source->id(0)).storage_class() == spv::StorageClass::Input) {
      smallest = std::min({smallest.value_or(term.factor), term.factor, -term.factor});
    }
  }
  return smallest;
}

}  // namespace downshift::passes::types
