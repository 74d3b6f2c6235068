#include "passes/types/bits.h"

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/error.h"
#include "passes/types/integers/integers.h"
#include "passes/types/representation.h"
#include "passes/types/word_pair.h"

namespace downshift::passes::types {
namespace {

uint32_t scalar_width(Type type) {
  if (type.is_pointer()) {
    return 64;
  }
  return type.is_bool() ? 32 : type.width();
}

Value half_bits(Value half, const Emulation& emulation) {
  Builder& b = half.builder();
  const Type type = half.type();
  if (emulation.covers(type)) {
    return half_to_bits(unwrap(half));
  }
  if (emulation.only_stores(type)) {
    return half_to_bits(convert(half, type.with_scalar(b.floating())));
  }
  return per_component(type.with_scalar(b.uint()), {half}, [&](Values one) {
    return bitcast(b.construct(type.scalar().vector(2), {one[0], b.zero(type.scalar())}), b.uint());
  });
}

Value half_with_bits(Value bits, Type type, const Emulation& emulation) {
  if (emulation.covers(type)) {
    return wrap(half_from_bits(bits), type);
  }
  if (emulation.only_stores(type)) {
    return convert(half_from_bits(bits), type);
  }
  return per_component(type, {bits},
                       [&](Values one) { return bitcast(one[0], type.scalar().vector(2))[0]; });
}

// A vector with one piece for each component.
Value as_words(Value value, const Emulation& emulation) {
  const Type type = value.type();
  const Type words = type.with_scalar(value.builder().uint());
  if (type.is_bool()) {
    return convert(value, words);
  }
  if (type.width() == 32) {
    return bitcast(value, words);
  }
  return type.is_float() ? half_bits(value, emulation)
                         : to_word(value, ir::Signedness::is_unsigned, emulation);
}

Value with_words(Value words, Type type, const Emulation& emulation) {
  if (type.is_bool()) {
    return is_nonzero(words);
  }
  if (type.width() == 32) {
    return bitcast(words, type);
  }
  if (type.is_float()) {
    return half_with_bits(words, type, emulation);
  }
  return emulation.covers(type) ? wrap(words, type)
                                : resize(words, type, ir::Signedness::is_unsigned);
}

std::vector<Value> regroup(Values pieces, uint32_t from_width, uint32_t to_width) {
  std::vector<Value> regrouped;
  uint32_t position = 0;
  for (const Value& piece : pieces) {
    if (from_width > to_width) {
      for (uint32_t shift = 0; shift < from_width; shift += to_width) {
        const Value part = shift == 0 ? piece : piece >> shift;
        regrouped.push_back(shift + to_width == from_width ? part : part & low_mask(to_width));
      }
    } else if (position == 0) {
      regrouped.push_back(piece);
    } else {
      regrouped.back() = regrouped.back() | piece << position;
    }
    position = (position + from_width) % to_width;
  }
  return regrouped;
}

Value reinterpret(Value value, Type to, const Emulation& emulation) {
  const Type from = value.type();
  const bool is_held_alike = emulation.covers(from) && emulation.covers(to) &&
                             from.width() == to.width() &&
                             (to.width() == 64 || from.is_float() == to.is_float());
  if (is_held_alike) {
    return to.width() == 64 && to.is_vector() ? wrap(value, to) : wrap(unwrap(value), to);
  }
  return from_pieces(to, regroup(to_pieces(value, emulation), piece_width(from), piece_width(to)),
                     emulation);
}

}  // namespace

uint32_t piece_width(Type type) {
  return std::min(scalar_width(type), 32U);
}

uint32_t piece_count(Type type) {
  return type.components() * (scalar_width(type) == 64 ? 2 : 1);
}

std::vector<Value> to_pieces(Value value, const Emulation& emulation) {
  const Type type = value.type();
  std::vector<Value> pieces;
  if (scalar_width(type) < 64) {
    const Value words = as_words(value, emulation);
    for (uint32_t i = 0; i < type.components(); ++i) {
      pieces.push_back(words[i]);
    }
    return pieces;
  }
  for (uint32_t i = 0; i < type.components(); ++i) {
    const Value scalar = type.is_vector() ? value[i] : value;
    const WordPair words = WordPair::of_vector(
        emulation.covers(type) ? unwrap(scalar)
                               : bitcast(scalar, value.builder().uint().vector(2)));
    pieces.insert(pieces.end(), {words.low, words.high});
  }
  return pieces;
}

Value from_pieces(Type type, Values pieces, const Emulation& emulation) {
  if (pieces.size() != piece_count(type)) {
    throw ir::Error("a value of another size is cast to " + to_string(type.definition()));
  }
  Builder& b = pieces.front().builder();
  if (scalar_width(type) < 64) {
    return with_words(b.construct(type.with_scalar(b.uint()), pieces), type, emulation);
  }
  return b.construct(type, [&](size_t i) {
    const WordPair words{pieces[2 * i], pieces[2 * i + 1]};
    return emulation.covers(type) ? words.as(type.scalar())
                                  : bitcast(words.to_vector(), type.scalar());
  });
}

Change lower_bitcasts(Module& module, const Emulation& emulation) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    const std::optional<GLSLstd450> function = glsl_instruction(module, instruction);
    if (!instruction.is(Op::OpBitcast) && function != GLSLstd450PackDouble2x32 &&
        function != GLSLstd450UnpackDouble2x32) {
      return std::nullopt;
    }
    const Value value = b.value(instruction.id(function ? 2 : 0));
    const Type to(module, instruction.type);
    if (!emulation.covers(value.type()) && !emulation.covers(to)) {
      return std::nullopt;
    }
    return reinterpret(value, to, emulation);
  });
}

}  // namespace downshift::passes::types
