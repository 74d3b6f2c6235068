#include "passes/checks/hazards/floats.h"

#include <algorithm>
#include <limits>

#include "passes/checks/ranges.h"
#include "passes/ir/constants.h"

namespace downshift::passes::checks {
namespace {

// A half widens exactly, which spares the need for 16-bit integers. A double is judged by its high
// word, with the lowest bit set if the low word has any.
Value magnitude_bits(Value value) {
  Builder& b = value.builder();
  const Type words = value.type().with_scalar(b.uint());
  if (value.type().width() <= 32) {
    return bitcast(convert(value, value.type().with_scalar(b.floating())), words) & 0x7FFFFFFF;
  }
  return b.construct(words, [&](uint32_t component) {
    const Value halves = bitcast(value[component], b.uint().vector(2));
    const Value high = halves[1] & 0x7FFFFFFF;
    return high | min(halves[0], 1);
  });
}

}  // namespace

bool is_ieee_float(Type type) {
  return type.is_float() && type.scalar().definition().operands.size() == 1;
}

std::optional<std::vector<double>> known_floats(Module& module, Id id) {
  const Instruction& source = source_of(module, id);
  const Type type(module, source.type);
  if (!is_ieee_float(type)) {
    return std::nullopt;
  }
  if (const auto bits = known_bits(module, source.result())) {
    return std::vector{ir::bits_to_float(*bits, type.width())};
  }
  if (!source.is(Op::OpConstantComposite, Op::OpCompositeConstruct)) {
    return std::nullopt;
  }
  std::vector<double> numbers;
  for (const ir::Operand part : source.operands) {
    const auto bits = known_bits(module, source_of(module, part.id()).result());
    if (!bits) {
      return std::nullopt;
    }
    numbers.push_back(ir::bits_to_float(*bits, type.width()));
  }
  return numbers;
}

bool is_constant_where(Module& module, Id id, bool (*test)(double)) {
  const auto numbers = known_floats(module, id);
  return numbers && std::ranges::all_of(*numbers, test);
}

Magnitude::Magnitude(Value value)
    : is_double_(value.type().width() == 64), bits_(magnitude_bits(value)) {}

uint32_t Magnitude::bits_of(double number) const {
  return static_cast<uint32_t>(is_double_ ? ir::float_to_bits(number, 64) >> 32
                                          : ir::float_to_bits(number, 32));
}

Value Magnitude::is_nan() const {
  return exceeds(std::numeric_limits<double>::infinity());
}

Value Magnitude::is_not_finite() const {
  return bits_ >= bits_of(std::numeric_limits<double>::infinity());
}

Value Magnitude::is_between(double low, double high) const {
  const uint32_t first = bits_of(low) + 1;
  return bits_ - first < bits_of(high) - first;
}

}  // namespace downshift::passes::checks
