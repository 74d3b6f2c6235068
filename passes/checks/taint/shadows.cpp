#include "passes/checks/taint/shadows.h"

#include <algorithm>
#include <map>

#include "passes/checks/scalars.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/ir/grammar.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::checks {
namespace {

// The OpTypeImage of the image that the instruction reads or writes, or null.
const Instruction* image_type_of(const Instruction& instruction) {
  if (ir::class_of(instruction.opcode) != ir::OpClass::image) {
    return nullptr;
  }
  Module& module = instruction.module();
  const Instruction* type = &type_of(module, instruction.id(0)).definition();
  type = type->is(Op::OpTypeSampledImage) ? &module.definition(type->id(0)) : type;
  return type->is(Op::OpTypeImage) ? type : nullptr;
}

uint32_t coordinates_of(const Instruction& image) {
  const auto dimension = image.literal<spv::Dim>(1);
  if (dimension == spv::Dim::Cube || dimension == spv::Dim::Dim3D) {
    return 3;
  }
  const bool is_line = dimension == spv::Dim::Dim1D || dimension == spv::Dim::Buffer;
  return (is_line ? 1 : 2) + image.literal(3);
}

// An image of unknown format may have only one.
uint32_t channels_of(const Instruction& image) {
  const std::string_view format = spv::ImageFormatToString(image.literal<spv::ImageFormat>(6));
  if (format.starts_with("Rgb")) {
    return 4;
  }
  if (format == "R11fG11fB10f") {
    return 3;
  }
  return format.starts_with("Rg") ? 2 : 1;
}

// Whether each component of the result depends on every component of the operands.
bool mixes_components(const Instruction& instruction) {
  switch (glsl_instruction(instruction).value_or(GLSLstd450Bad)) {
    case GLSLstd450Cross:
    case GLSLstd450Normalize:
    case GLSLstd450FaceForward:
    case GLSLstd450Reflect:
    case GLSLstd450Refract:
    case GLSLstd450MatrixInverse:
      return true;
    default:
      return image_type_of(instruction) != nullptr;
  }
}

// The rules, for one instruction.
class Propagation {
 public:
  Propagation(const Shadows& shadows, Builder& b, const Instruction& instruction)
      : shadows_(shadows),
        b_(b),
        instruction_(instruction),
        type_(b.module(), instruction.type),
        scalars_(scalar_count(type_)) {}

  Shadow run() {
    switch (instruction_.opcode) {
      case Op::OpCopyObject:
      case Op::OpCopyLogical:
        return shadows_.of(instruction_.id(0));
      case Op::OpCompositeConstruct:
      case Op::OpConstantComposite:
        return concatenated(instruction_.operands.size());
      case Op::OpCompositeExtract:
        return extracted();
      case Op::OpCompositeInsert:
        return inserted();
      case Op::OpVectorShuffle:
        return each([&, both = concatenated(2)](uint32_t i) {
          const uint32_t source = instruction_.literal(2 + i);
          return source < both.size() ? both[source] : Id::none;
        });
      case Op::OpVectorExtractDynamic:
      case Op::OpVectorInsertDynamic:
        return indexed();
      case Op::OpSelect:
        return each([&](uint32_t i) {
          const uint32_t lane = operand(0).type().is_vector() ? i : 0;
          return worst(
              {word(0, lane), either([&] { return operand(0)[lane]; }, word(1, i), word(2, i))});
        });
      case Op::OpBitwiseAnd:
      case Op::OpLogicalAnd:
      case Op::OpIMul:
        return absorbed_by(0);
      case Op::OpBitwiseOr:
      case Op::OpLogicalOr:
        return absorbed_by(type_.is_bool() ? 1 : ~uint64_t{0});
      case Op::OpBitFieldInsert:
        // A word may be filled field by field, which a shadow of the whole word cannot follow.
        return each([&](uint32_t i) { return worst({word(1, i), word(2, 0), word(3, 0)}); });
      case Op::OpBitcast:
        return reinterpreted();
      case Op::OpTranspose:
        return each([&, rows = type_.element().components()](uint32_t i) {
          return word(0, i % rows * type_.element_count() + i / rows);
        });
      case Op::OpMatrixTimesVector:
      case Op::OpVectorTimesMatrix:
      case Op::OpMatrixTimesMatrix:
      case Op::OpOuterProduct:
        return multiplied();
      default:
        return subgroup::is_move(instruction_) || subgroup::is_arithmetic(instruction_)
                   ? across_lanes()
                   : computed();
    }
  }

 private:
  Value operand(size_t index) const { return b_.value(instruction_.id(index)); }
  Id word(size_t index, uint32_t scalar) const {
    return shadows_.word_of(instruction_.id(index), scalar);
  }
  Value value_of(Id word) const { return word == Id::none ? b_.u32(0) : b_.value(word); }

  // Components often have the same sources, and then share the code.
  Id worst(const Shadow& words) {
    const auto [known, is_new] = combined_.try_emplace(words);
    return is_new ? known->second = worst_of(b_, words) : known->second;
  }

  Id either(ir::FunctionRef<Value()> condition, Id if_true, Id if_false) const {
    return if_true == if_false ? if_true
                               : select(condition(), value_of(if_true), value_of(if_false)).id();
  }

  Shadow each(ir::FunctionRef<Id(uint32_t)> scalar) const {
    Shadow shadow(scalars_);
    for (uint32_t i = 0; i < scalars_; ++i) {
      shadow[i] = scalar(i);
    }
    return shadow;
  }

  Shadow concatenated(size_t operands) const {
    Shadow shadow;
    for (size_t index = 0; index < operands; ++index) {
      const uint32_t scalars = scalar_count(operand(index).type());
      for (uint32_t i = 0; i < scalars; ++i) {
        shadow.push_back(word(index, i));
      }
    }
    return shadow;
  }

  // Follows the literal indices that come after the composite.
  uint32_t first_scalar_in(size_t composite) const {
    Type type = operand(composite).type();
    uint32_t first = 0;
    for (const ir::Operand index : instruction_.operands_from(composite + 1)) {
      if (!type.is(Op::OpTypeStruct, Op::OpTypeArray, Op::OpTypeMatrix, Op::OpTypeVector)) {
        break;  // A cooperative matrix has one word for all its elements.
      }
      first += first_scalar_of(type, index.word());
      type = type.element(index.word());
    }
    return first;
  }

  Shadow extracted() const {
    return each([&, first = first_scalar_in(0)](uint32_t i) { return word(0, first + i); });
  }

  Shadow inserted() const {
    const uint32_t first = first_scalar_in(1);
    const uint32_t count = scalar_count(operand(0).type());
    return each([&](uint32_t i) { return i - first < count ? word(0, i - first) : word(1, i); });
  }

  Shadow indexed() {
    const size_t last = instruction_.operands.size() - 1;
    const Value index = operand(last);
    if (instruction_.is(Op::OpVectorInsertDynamic)) {
      return each([&](uint32_t i) {
        return worst({word(last, 0), either([&] { return index == i; }, word(1, 0), word(0, i))});
      });
    }
    Id chosen = word(0, 0);
    for (uint32_t i = 1; i < operand(0).type().components(); ++i) {
      chosen = either([&] { return index == i; }, word(0, i), chosen);
    }
    return {worst({word(last, 0), chosen})};
  }

  // A clean operand with these bits decides the result, whatever the other is.
  Shadow absorbed_by(uint64_t bits) {
    if (!type_.is_integer() && !type_.is_bool()) {
      return computed();
    }
    return each([&](uint32_t i) {
      const auto surviving = [&](size_t side) {
        const Value other = operand(1 - side)[i];
        const auto absorbs = [&] {
          const Value is_absorbing = other == b_.constant(other.type(), bits);
          const Id others = word(1 - side, i);
          return others == Id::none ? is_absorbing : is_absorbing && b_.value(others) == 0;
        };
        return either(absorbs, Id::none, word(side, i));
      };
      const Id left = surviving(0);
      return worst({left, surviving(1)});
    });
  }

  Shadow reinterpreted() {
    const uint32_t before = scalar_count(operand(0).type());
    return each([&](uint32_t i) {
      Shadow overlapping;
      for (uint32_t j = i * before / scalars_; j * scalars_ < (i + 1) * before; ++j) {
        overlapping.push_back(word(0, j));
      }
      return worst(overlapping);
    });
  }

  // An element of a product comes from one row on the left and one column on the right.
  Shadow multiplied() {
    const Type left = operand(0).type();
    const uint32_t rows = instruction_.is(Op::OpVectorTimesMatrix)
                              ? 1
                              : (left.is_vector() ? left : left.element()).components();
    const uint32_t depth = scalar_count(left) / rows;
    return each([&](uint32_t i) {
      Shadow row;
      Shadow column;
      for (uint32_t k = 0; k < depth; ++k) {
        row.push_back(word(0, k * rows + i % rows));
        column.push_back(word(1, i / rows * depth + k));
      }
      return worst({worst(row), worst(column)});
    });
  }

  // A word travels with its value, and a scan or reduction takes the worst of the same lanes.
  Shadow across_lanes() {
    const size_t subject = subgroup::subject_index(instruction_);
    const bool is_move = subgroup::is_move(instruction_);
    const Id selector = is_move && instruction_.operands.size() > 2 ? word(2, 0) : Id::none;
    std::map<Id, Id> moved = {{Id::none, Id::none}};
    return each([&](uint32_t i) {
      const auto [known, is_new] = moved.try_emplace(word(subject, i));
      if (is_new) {
        known->second = subgroup::repeat_on(b_.value(known->first), instruction_).id();
        if (!is_move) {
          b_.module().definition(known->second).opcode = Op::OpGroupNonUniformUMax;
        }
      }
      return worst({selector, known->second});
    });
  }

  // Component by component where the shapes allow, as for x + y, v * s or a struct of two results.
  Shadow computed() {
    const bool mixes = mixes_components(instruction_);
    std::vector<Shadow> sources;
    for (size_t index = 0; index < instruction_.operands.size(); ++index) {
      if (Shadow used = shadows_.used_by(instruction_, index); !used.empty()) {
        sources.push_back(mixes || scalars_ % used.size() != 0 ? Shadow{worst(used)} : used);
      }
    }
    return each([&](uint32_t i) {
      Shadow words(sources.size());
      std::ranges::transform(sources, words.begin(),
                             [&](const Shadow& source) { return source[i % source.size()]; });
      return worst(words);
    });
  }

  const Shadows& shadows_;
  Builder& b_;
  const Instruction& instruction_;
  Type type_;
  uint32_t scalars_;
  std::map<Shadow, Id> combined_;
};

}  // namespace

Id worst_of(Builder& b, Shadow words) {
  std::erase(words, Id::none);
  std::ranges::sort(words);
  words.erase(std::ranges::unique(words).begin(), words.end());
  Id worst = Id::none;
  for (const Id word : words) {
    worst = worst == Id::none ? word : max(b.value(worst), b.value(word)).id();
  }
  return worst;
}

const Shadow& Shadows::of(Id value) const {
  static const Shadow clean;
  const auto found = shadows_.find(value);
  return found == shadows_.end() ? clean : found->second;
}

Id Shadows::word_of(Id value, uint32_t scalar) const {
  const Shadow& shadow = of(value);
  return scalar < shadow.size() ? shadow[scalar] : Id::none;
}

void Shadows::set(Id value, Shadow shadow) {
  if (std::ranges::any_of(shadow, [](Id word) { return word != Id::none; })) {
    shadows_[value] = std::move(shadow);
  }
}

Shadow Shadows::used_by(const Instruction& instruction, size_t operand) const {
  Shadow shadow = instruction.operands[operand].is_id() ? of(instruction.id(operand)) : Shadow{};
  const bool is_texel = operand == 2 && instruction.is(Op::OpImageWrite);
  if (shadow.size() < 2 || (operand != 1 && !is_texel)) {
    return shadow;
  }
  if (const Instruction* image = image_type_of(instruction)) {
    shadow.resize(
        std::min<size_t>(shadow.size(), is_texel ? channels_of(*image) : coordinates_of(*image)));
  }
  return shadow;
}

Shadow Shadows::propagate(Builder& b, const Instruction& instruction) const {
  const bool has_tainted_operand = std::ranges::any_of(instruction.operands, [&](ir::Operand one) {
    return one.is_id() && shadows_.contains(one.id());
  });
  return has_tainted_operand &&
                 scalar_count(Type(b.module(), instruction.type)) <= max_shadow_scalars
             ? Propagation(*this, b, instruction).run()
             : Shadow{};
}

}  // namespace downshift::passes::checks
