#include "passes/types/integers/integers.h"
#include "passes/types/representation.h"
#include "passes/types/word_pair.h"

namespace downshift::passes::types {
namespace {

using ir::Signedness;

Value from_word(Value word, Type to, Signedness signedness, const Emulation& emulation) {
  if (!emulation.covers(to)) {
    return resize(word, to, signedness);
  }
  if (to.width() < 32) {
    return wrap(word & low_mask(to.width()), to);
  }
  return per_component(to, {word}, [&](Values low) {
    const Value high =
        signedness == Signedness::is_signed ? sign_fill(low[0]) : word.builder().u32(0);
    return WordPair{low[0], high}.as(to.scalar());
  });
}

}  // namespace

Value resize(Value integer, Type to, Signedness signedness) {
  Builder& b = integer.builder();
  if (integer.type().width() == to.width()) {
    return bitcast(integer, to);
  }
  if (signedness == Signedness::is_signed || to.width() < integer.type().width()) {
    return b.emit(Op::OpSConvert, to, {integer});
  }
  // OpUConvert cannot give a signed type.
  return bitcast(b.emit(Op::OpUConvert, to.with_scalar(b.uint(to.width())), {integer}), to);
}

Value to_word(Value integer, Signedness signedness, const Emulation& emulation) {
  Builder& b = integer.builder();
  const Type type = integer.type();
  const Type words = type.with_scalar(b.uint());
  if (!emulation.covers(type)) {
    return resize(integer, words, signedness);
  }
  if (type.width() == 64) {
    return per_component(words, {integer}, [](Values wide) { return WordPair::of(wide[0]).low; });
  }
  if (signedness == Signedness::is_unsigned) {
    return unwrap(integer);
  }
  const uint32_t sign = 1U << (type.width() - 1);
  if (const auto fixed = integer.known()) {
    return b.u32((static_cast<uint32_t>(*fixed) ^ sign) - sign);
  }
  return (unwrap(integer) ^ sign) - sign;
}

Change lower_integer_conversions(Module& module, const Emulation& emulation) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!instruction.is(Op::OpUConvert, Op::OpSConvert)) {
      return std::nullopt;
    }
    const Value from = b.value(instruction.id(0));
    const Type to(module, instruction.type);
    if (!emulation.covers(from.type()) && !emulation.covers(to)) {
      return std::nullopt;
    }
    const bool extends_sign = instruction.is(Op::OpSConvert) && to.width() > from.type().width();
    const Signedness signedness = extends_sign ? Signedness::is_signed : Signedness::is_unsigned;
    return from_word(to_word(from, signedness, emulation), to, signedness, emulation);
  });
}

}  // namespace downshift::passes::types
