// A conversion has up to three steps, of which only one can be inexact in effect:
//
//   narrow source  ->  32 or 64 bits  ->  32 or 64 bits  ->  narrow result
//
// On the way to a half, a double is first rounded to odd. An integer that a float cannot hold
// overflows a half in any case.

#include <algorithm>

#include "passes/ir/analysis/float_controls.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/types/floats/floats.h"
#include "passes/types/floats/half_rounding.h"
#include "passes/types/library/library.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

enum class Kind { f32, f64, u32, i32, u64, i64 };

struct Route {
  Kind from;
  Kind to;
  const char* function;
};

constexpr auto routes = std::to_array<Route>({
    {Kind::f32, Kind::f64, "f32_to_f64"},
    {Kind::u32, Kind::f64, "u32_to_f64"},
    {Kind::i32, Kind::f64, "i32_to_f64"},
    {Kind::u64, Kind::f64, "u64_to_f64"},
    {Kind::i64, Kind::f64, "i64_to_f64"},
    {Kind::f64, Kind::f32, "f64_to_f32"},
    {Kind::u64, Kind::f32, "u64_to_f32"},
    {Kind::i64, Kind::f32, "i64_to_f32"},
    {Kind::f64, Kind::u32, "f64_to_u32"},
    {Kind::f64, Kind::i32, "f64_to_i32"},
    {Kind::f64, Kind::u64, "f64_to_u64"},
    {Kind::f64, Kind::i64, "f64_to_i64"},
    {Kind::f32, Kind::u64, "f32_to_u64"},
    {Kind::f32, Kind::i64, "f32_to_i64"},
});

bool is_half(Type type) {
  return arithmetic_feature(type) == Feature::float16;
}

bool is_narrow_float(Type type) {
  return type.is_float() && type.width() < 32;
}

class Conversion {
 public:
  Conversion(Builder& b, const Instruction& instruction, const Emulation& emulation)
      : b_(b),
        instruction_(instruction),
        emulation_(emulation),
        result_(b.module(), instruction.type),
        requested_(ir::Decorations(b.module(), instruction.result())
                       .get<spv::FPRoundingMode>(spv::Decoration::FPRoundingMode)) {}

  // FPRoundingMode is valid only on the way to a 16-bit store, which emulated storage removes.
  bool is_needed() const {
    return emulation_.covers(result_) || emulation_.covers(source().type()) ||
           (requested_ && is_half(result_) && emulation_.missing().contains(Feature::storage16));
  }

  Value build() const { return narrow(convert_wide(widen(source()))); }

 private:
  Value source() const { return b_.value(instruction_.id(0)); }

  // The opcode decides that, and not the integer's type.
  bool is_signed() const { return instruction_.is(Op::OpConvertSToF, Op::OpConvertFToS); }

  Type widened(Type type) const {
    return type.width() >= 32 ? type
                              : type.with_scalar(type.is_float() ? b_.floating() : b_.uint());
  }

  Kind kind_of(Type type) const {
    const bool is_wide = type.width() == 64;
    if (type.is_float()) {
      return is_wide ? Kind::f64 : Kind::f32;
    }
    if (is_signed()) {
      return is_wide ? Kind::i64 : Kind::i32;
    }
    return is_wide ? Kind::u64 : Kind::u32;
  }

  Value widen(Value x) const {
    if (x.type().width() >= 32) {
      return x;
    }
    if (x.type().is_float()) {
      return emulation_.covers(x.type()) ? unwrap(x) : convert(x, widened(x.type()));
    }
    return b_.emit(is_signed() ? Op::OpSConvert : Op::OpUConvert, widened(x.type()), {x});
  }

  Value convert_wide(Value x) const {
    const Type to = widened(result_);
    if (x.type() == to) {
      return x;
    }
    const bool would_round_twice = is_narrow_float(result_) && kind_of(x.type()) == Kind::f64;
    if (!emulation_.covers(x.type()) && !emulation_.covers(to) && !would_round_twice) {
      return b_.emit(instruction_.opcode, to, {x});
    }
    return per_component(to, {x}, [&](Values scalar) { return call(scalar[0], to.scalar()); });
  }

  Value call(Value x, Type to) const {
    const auto* route = std::ranges::find_if(routes, [&](const Route& candidate) {
      return candidate.from == kind_of(x.type()) && candidate.to == kind_of(to);
    });
    if (route == routes.end()) {
      throw ir::Error(describe(instruction_) + " is not a valid conversion");
    }

    std::vector<Value> arguments = {to_library(x)};
    if (route->to == Kind::f32) {
      arguments.push_back(b_.u32(static_cast<uint32_t>(rounding_to_float())));
    }
    const Value converted = call_library(route->function, arguments);
    return emulation_.covers(to) ? wrap(converted, to) : bitcast(converted, to);
  }

  Value to_library(Value x) const {
    if (x.type().width() == 64) {
      return emulation_.covers(x.type()) ? unwrap(x) : bitcast(x, b_.uint().vector(2));
    }
    return x.type().is_float() ? x : bitcast(x, b_.uint());
  }

  Rounding rounding_to_float() const {
    if (is_narrow_float(result_)) {
      return Rounding::to_odd;
    }
    return ir::rounds_toward_zero(b_.entry_point(), 32) ? Rounding::toward_zero
                                                        : Rounding::to_nearest_even;
  }

  Value narrow(Value x) const {
    if (x.type() == result_) {
      return x;
    }
    if (result_.is_integer()) {
      return b_.emit(Op::OpSConvert, result_, {x});
    }
    const bool is_emulated = emulation_.covers(result_);
    if (is_emulated || (requested_ && is_half(result_))) {
      x = round_to_half(x, emulation_,
                        requested_ == spv::FPRoundingMode::RTZ ? Rounding::toward_zero
                                                               : Rounding::to_nearest_even);
    }
    return is_emulated ? wrap(x, result_) : convert(x, result_);
  }

  Builder& b_;
  const Instruction& instruction_;
  const Emulation& emulation_;
  Type result_;
  std::optional<spv::FPRoundingMode> requested_;
};

}  // namespace

Change lower_float_conversions(Module& module, const Emulation& emulation) {
  return ir::rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!instruction.is(Op::OpFConvert, Op::OpConvertFToS, Op::OpConvertFToU, Op::OpConvertSToF,
                        Op::OpConvertUToF)) {
      return std::nullopt;
    }
    const Conversion conversion(b, instruction, emulation);
    if (!conversion.is_needed()) {
      return std::nullopt;
    }
    ir::Decorations(module, instruction.result()).remove(spv::Decoration::FPRoundingMode);
    return conversion.build();
  });
}

}  // namespace downshift::passes::types
