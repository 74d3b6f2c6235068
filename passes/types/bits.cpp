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

// The vector of these narrow numbers that fills a word.
Type word_of(Type type) {
  return type.scalar().vector(32 / type.width());
}

// Halves may be emulated. Floats of other encodings, such as bfloat16, are always the driver's.
Value narrow_float_bits(Value half, const Emulation& emulation) {
  Builder& b = half.builder();
  const Type type = half.type();
  if (emulation.covers(type) && emulation.packs_halves_natively()) {
    return per_component(type.with_scalar(b.uint()), {unwrap(half)}, [&](Values one) {
      const Value pair = b.construct(b.floating().vector(2), {one[0], b.zero(b.floating())});
      return b.emit(Op::OpExtInst, b.uint(),
                    {b.module().import("GLSL.std.450"), GLSLstd450PackHalf2x16, pair});
    });
  }
  if (emulation.covers(type)) {
    return half_to_bits(unwrap(half));
  }
  if (emulation.only_stores(type)) {
    return half_to_bits(convert(half, type.with_scalar(b.floating())));
  }
  return per_component(type.with_scalar(b.uint()), {half}, [&](Values one) {
    const Value padded = b.construct(
        word_of(type), [&](uint32_t i) { return i == 0 ? one[0] : b.zero(type.scalar()); });
    return bitcast(padded, b.uint());
  });
}

Value narrow_float_with_bits(Value bits, Type type, const Emulation& emulation) {
  Builder& b = bits.builder();
  if (emulation.covers(type) && emulation.packs_halves_natively()) {
    return wrap(per_component(type.with_scalar(b.floating()), {bits},
                              [&](Values one) {
                                return b.emit(Op::OpExtInst, b.floating().vector(2),
                                              {b.module().import("GLSL.std.450"),
                                               GLSLstd450UnpackHalf2x16, one[0]})[0];
                              }),
                type);
  }
  if (emulation.covers(type)) {
    return wrap(half_from_bits(bits), type);
  }
  if (emulation.only_stores(type)) {
    return convert(half_from_bits(bits), type);
  }
  return per_component(type, {bits}, [&](Values one) { return bitcast(one[0], word_of(type))[0]; });
}

// A vector with one word for each component.
Value as_words(Value value, const Emulation& emulation) {
  const Type type = value.type();
  const Type words = type.with_scalar(value.builder().uint());
  if (type.is_bool()) {
    return convert(value, words);
  }
  if (type.width() == 32) {
    return bitcast(value, words);
  }
  return type.is_float() ? narrow_float_bits(value, emulation)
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
    return narrow_float_with_bits(words, type, emulation);
  }
  return emulation.covers(type) ? wrap(words, type)
                                : resize(words, type, ir::Signedness::is_unsigned);
}

std::vector<Value> regroup(Values words, uint32_t from_width, uint32_t to_width) {
  std::vector<Value> regrouped;
  uint32_t position = 0;
  for (const Value& word : words) {
    if (from_width > to_width) {
      for (uint32_t shift = 0; shift < from_width; shift += to_width) {
        const Value part = shift == 0 ? word : word >> shift;
        regrouped.push_back(shift + to_width == from_width ? part : part & low_mask(to_width));
      }
    } else if (position == 0) {
      regrouped.push_back(word);
    } else {
      regrouped.back() = regrouped.back() | word << position;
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
  return from_words(to, regroup(to_words(value, emulation), bits_per_word(from), bits_per_word(to)),
                    emulation);
}

}  // namespace

uint32_t bits_per_word(Type type) {
  return std::min(scalar_width(type), 32U);
}

uint32_t word_count(Type type) {
  return type.components() * (scalar_width(type) == 64 ? 2 : 1);
}

std::vector<Value> to_words(Value value, const Emulation& emulation) {
  const Type type = value.type();
  std::vector<Value> words;
  if (scalar_width(type) < 64) {
    const Value vector = as_words(value, emulation);
    for (uint32_t i = 0; i < type.components(); ++i) {
      words.push_back(vector[i]);
    }
    return words;
  }
  for (uint32_t i = 0; i < type.components(); ++i) {
    const Value scalar = type.is_vector() ? value[i] : value;
    const WordPair pair = WordPair::of_vector(
        emulation.covers(type) ? unwrap(scalar)
                               : bitcast(scalar, value.builder().uint().vector(2)));
    words.insert(words.end(), {pair.low, pair.high});
  }
  return words;
}

Value from_words(Type type, Values words, const Emulation& emulation) {
  if (words.size() != word_count(type)) {
    throw ir::Error("a value of another size is cast to " + to_string(type.definition()));
  }
  Builder& b = words.front().builder();
  if (scalar_width(type) < 64) {
    return with_words(b.construct(type.with_scalar(b.uint()), words), type, emulation);
  }
  return b.construct(type, [&](size_t i) {
    const WordPair pair{words[2 * i], words[2 * i + 1]};
    return emulation.covers(type) ? pair.as(type.scalar())
                                  : bitcast(pair.to_vector(), type.scalar());
  });
}

Change lower_bitcasts(Module& module, const Emulation& emulation) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    const std::optional<GLSLstd450> function = glsl_instruction(instruction);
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
