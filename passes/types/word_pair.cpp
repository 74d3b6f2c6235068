#include "passes/types/word_pair.h"

#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

Value shift_word_right(Value word, const ir::Term& count, ir::Signedness signedness) {
  Builder& b = word.builder();
  const Op opcode = signedness == ir::Signedness::is_signed ? Op::OpShiftRightArithmetic
                                                            : Op::OpShiftRightLogical;
  return b.emit(opcode, word.type(), {word, count.like(b, word.type())});
}

WordPair choose(Value condition, const WordPair& yes, const WordPair& no) {
  return {select(condition, yes.low, no.low), select(condition, yes.high, no.high)};
}

}  // namespace

WordPair WordPair::of(Value emulated) {
  return of_vector(unwrap(emulated));
}

WordPair WordPair::of_vector(Value words) {
  Builder& b = words.builder();
  const Instruction& source = b.module().definition(words.id());
  if (source.is(Op::OpCompositeConstruct) && source.operands.size() == 2) {
    return {b.value(source.id(0)), b.value(source.id(1))};
  }
  return {words[0], words[1]};
}

Value WordPair::to_vector() const {
  return low.builder().construct(low.type().vector(2), {low, high});
}

Value WordPair::as(Type emulated) const {
  return wrap(to_vector(), emulated);
}

WordPair operator+(const WordPair& a, const WordPair& b) {
  const Value low = a.low + b.low;
  const Value carry = select(low < a.low, 1, 0);
  return {low, a.high + b.high + carry};
}

WordPair operator-(const WordPair& a, const WordPair& b) {
  const Value borrow = select(a.low < b.low, 1, 0);
  return {a.low - b.low, a.high - b.high - borrow};
}

WordPair operator*(const WordPair& a, const WordPair& b) {
  Builder& builder = a.low.builder();
  Module& module = builder.module();
  Id& pair = module.helper("two_words");
  if (pair == Id::none) {
    pair = Type::structure(module, {builder.uint(), builder.uint()}).id();
  }
  const Value lows = builder.emit(Op::OpUMulExtended, Type(module, pair), {a.low, b.low});
  WordPair product{lows[0], lows[1]};
  if (a.high.known() != 0U) {
    product.high = product.high + a.high * b.low;
  }
  if (b.high.known() != 0U) {
    product.high = product.high + a.low * b.high;
  }
  return product;
}

// What leaves one word for the other is shifted in two steps, since one of 32 would be undefined.
WordPair shift_left(const WordPair& a, Value count) {
  const Value zero = count.builder().u32(0);
  if (const auto fixed = count.known()) {
    const auto bits = static_cast<uint32_t>(*fixed % 32);
    if (*fixed >= 32) {
      return {zero, a.low << bits};
    }
    return bits == 0 ? a : WordPair{a.low << bits, a.high << bits | a.low >> (32 - bits)};
  }
  const Value bits = count & 31;
  const Value low = a.low << bits;
  const Value spill = (a.low >> 1) >> (bits ^ 31);
  return choose(count < 32, {low, a.high << bits | spill}, {zero, low});
}

WordPair shift_right(const WordPair& a, Value count, ir::Signedness signedness) {
  const Value fill =
      signedness == ir::Signedness::is_signed ? sign_fill(a.high) : count.builder().u32(0);
  if (const auto fixed = count.known()) {
    const auto bits = static_cast<uint32_t>(*fixed % 32);
    const Value high = bits == 0 ? a.high : shift_word_right(a.high, bits, signedness);
    if (*fixed >= 32) {
      return {high, fill};
    }
    return bits == 0 ? a : WordPair{a.low >> bits | a.high << (32 - bits), high};
  }
  const Value bits = count & 31;
  const Value high = shift_word_right(a.high, bits, signedness);
  const Value spill = (a.high << 1) << (bits ^ 31);
  return choose(count < 32, {a.low >> bits | spill, high}, {high, fill});
}

Value is_equal(const WordPair& a, const WordPair& b) {
  return a.low == b.low && a.high == b.high;
}

Value is_less(const WordPair& a, const WordPair& b, ir::Signedness signedness) {
  Builder& builder = a.low.builder();
  const Op less = signedness == ir::Signedness::is_signed ? Op::OpSLessThan : Op::OpULessThan;
  const Value by_high = builder.emit(less, builder.boolean(), {a.high, b.high});
  return by_high || (a.high == b.high && a.low < b.low);
}

Value sign_fill(Value word) {
  return shift_word_right(word, 31, ir::Signedness::is_signed);
}

}  // namespace downshift::passes::types
