#include "tests/passes/subgroup/values.h"

#include <bit>
#include <cmath>
#include <map>

#include "tests/support/environment.h"
#include "tests/support/features.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using enum Kind;

// How a scalar is made from the GLSL words ${low} and ${high}.
std::string glsl_decode(Type type) {
  if (type.kind == floating) {
    return type.bits == 64 ? "packDouble2x32(uvec2(${low}, ${high}))" : "uintBitsToFloat(${low})";
  }
  return type.bits == 64 ? "packUint2x32(uvec2(${low}, ${high}))" : "${low}";
}

// The uint or uvec2 that stands for the GLSL scalar ${x}.
std::string glsl_encode(Type type) {
  if (type.kind == floating) {
    return type.bits == 64 ? "unpackDouble2x32(${x})" : "floatBitsToUint(float(${x}))";
  }
  return type.bits == 64 ? "unpackUint2x32(uint64_t(${x}))"
                         : "(uint(${x}) & " + std::to_string(type.all_ones()) + "u)";
}

double draw_real(Operands operands, Type type, uint32_t lane, Random& random) {
  const double sign = random.one_in(2) ? -1 : 1;
  if (operands == Operands::factors) {
    constexpr std::array magnitudes = {2.0, 0.5, 1.5, 1.0};
    // More of them would no longer multiply exactly as halves.
    const bool has_magnitude = lane < 16 || lane % 32 == 28;
    return has_magnitude ? sign * magnitudes[lane % magnitudes.size()] : sign;
  }
  if (operands == Operands::with_nans && random.one_in(4)) {
    return std::nan("");
  }
  // A double gets bits in both its words.
  return sign * (1 + random.below(100)) * (type.bits == 64 ? 1 + 0x1p-30 : 1);
}

uint64_t draw_bits(Operands operands, Random& random) {
  const std::array bits = {random.bits(), random.bits(), random.bits()};
  switch (operands) {
    case Operands::factors:
      return bits[0] | 1;  // Even factors would soon leave only zeros.
    case Operands::mostly_ones:
      return bits[0] | bits[1] | bits[2];
    case Operands::mostly_zeros:
      return bits[0] & bits[1] & bits[2];
    default:
      return bits[0];
  }
}

void disturb(std::vector<Value>& values, Type type, Random& random) {
  const uint32_t component = random.below(type.components);
  uint64_t& victim = values[random.below(values.size())][component];
  if (random.one_in(2)) {
    victim = type.kind == floating ? type.from_real(-type.to_real(victim))
                                   : victim ^ uint64_t{1} << random.below(type.bits);
  } else if (type.kind == floating) {
    // Equal as numbers, but not as bits.
    for (Value& value : values) {
      value[component] = type.from_real(random.one_in(2) ? 0.0 : -0.0);
    }
  }
}

}  // namespace

double Type::to_real(uint64_t component) const {
  return bits == 64 ? std::bit_cast<double>(component)
                    : std::bit_cast<float>(static_cast<uint32_t>(component));
}

uint64_t Type::from_real(double real) const {
  return bits == 64 ? std::bit_cast<uint64_t>(real)
                    : std::bit_cast<uint32_t>(static_cast<float>(real));
}

bool Type::equal(const Value& a, const Value& b) const {
  for (uint32_t index = 0; index < components; ++index) {
    if (kind == floating ? to_real(a[index]) != to_real(b[index]) : a[index] != b[index]) {
      return false;
    }
  }
  return true;
}

std::string Type::glsl() const {
  if (kind == boolean) {
    return components == 1 ? "bool" : "bvec" + std::to_string(components);
  }
  static const std::map<Kind, std::string> names = {
      {signed_integer, "int"}, {unsigned_integer, "uint"}, {floating, "float"}};
  const std::string& name = names.at(kind);
  return components == 1 ? name + std::to_string(bits) + "_t"
                         : name[0] + std::to_string(bits) + "vec" + std::to_string(components);
}

std::string Type::glsl_load(uint32_t offset) const {
  const auto word = [](uint32_t at) { return "inputs[in_base + " + std::to_string(at) + "u]"; };
  std::string arguments;
  for (uint32_t at = offset; at < offset + words(); at += scalar().words()) {
    arguments += at == offset ? "" : ", ";
    arguments += substitute(glsl_decode(*this), {{"low", word(at)}, {"high", word(at + 1)}});
  }
  return glsl() + "(" + arguments + ")";
}

std::string Type::glsl_store(uint32_t offset) const {
  std::string statements;
  for (uint32_t word = 0; word < words(); ++word) {
    const std::string component = "[" + std::to_string(word / scalar().words()) + "]";
    statements += substitute(
        "outputs[out_base + ${at}u] = ${words}.${half}; ",
        {{"at", std::to_string(offset + word)},
         {"words",
          substitute(glsl_encode(*this), {{"x", "result" + (components > 1 ? component : "")}})},
         {"half", word % scalar().words() == 0 ? "x" : "y"}});
  }
  return statements;
}

void Type::append_words(const Value& value, std::vector<uint32_t>& words) const {
  for (const uint64_t component : std::span(value).first(components)) {
    words.push_back(static_cast<uint32_t>(component));
    if (bits == 64) {
      words.push_back(static_cast<uint32_t>(component >> 32));
    }
  }
}

Value Type::from_words(std::span<const uint32_t> words) const {
  Value value{};
  for (size_t index = 0; index < components; ++index) {
    value[index] =
        bits == 64 ? uint64_t{words[2 * index + 1]} << 32 | words[2 * index] : words[index];
  }
  return value;
}

std::vector<Type> operand_types() {
  std::vector<Type> types = {bool_type,       {signed_integer, 32},    uint_type,        float_type,
                             {boolean, 1, 2}, {signed_integer, 32, 3}, {floating, 32, 4}};
  if (driver_features().contains_all(type_features)) {
    types.insert(types.end(), {{signed_integer, 8},
                               {unsigned_integer, 8},
                               {signed_integer, 16},
                               {unsigned_integer, 16},
                               {signed_integer, 64},
                               {unsigned_integer, 64},
                               {floating, 16},
                               {floating, 64},
                               {unsigned_integer, 8, 3},
                               {signed_integer, 64, 2},
                               {floating, 16, 2},
                               {floating, 64, 2}});
  }
  // With 16 lanes, lavapipe crashes compiling its own subgroup operations on 64-bit values.
  if (current_driver().lanes == 16) {
    std::erase_if(types, [](Type type) { return type.bits == 64; });
  }
  return types;
}

std::vector<Value> draw_operands(Operands operands, Type type, uint32_t lanes, Random& random) {
  std::vector<Value> values(lanes);
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    for (uint64_t& component : std::span(values[lane]).first(type.components)) {
      component = type.kind == floating ? type.from_real(draw_real(operands, type, lane, random))
                                        : draw_bits(operands, random) & type.all_ones();
    }
  }
  if (operands == Operands::uniform || operands == Operands::nearly_uniform) {
    values.assign(lanes, Value(values.front()));
  }
  if (operands == Operands::nearly_uniform) {
    disturb(values, type, random);
  }
  return values;
}

}  // namespace downshift::test
