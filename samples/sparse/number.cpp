#include "samples/sparse/number.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "passes/ir/constants.h"

namespace downshift::sparse {

static_assert(std::endian::native == std::endian::little);

std::string to_string(Number number) {
  std::ostringstream text;
  text.precision(number == std::trunc(number) ? 20 : 17);
  text << number;
  return text.str();
}

std::string NumberType::name() const {
  const char* integer = kind == Kind::signed_integer ? "int" : "uint";
  return (kind == Kind::floating ? "float" : integer) + std::to_string(width);
}

uint64_t NumberType::encode(Number number) const {
  const auto refuse = [&] {
    return std::runtime_error(name() + " cannot hold " + to_string(number));
  };
  if (kind == Kind::floating) {
    const uint64_t bits = ir::float_to_bits(static_cast<double>(number), width);
    return std::isfinite(decode(bits)) ? bits : throw refuse();
  }
  const Number span = std::ldexp(1.0L, static_cast<int>(width));
  const Number lowest = kind == Kind::signed_integer ? -span / 2 : 0;
  if (number != std::trunc(number) || number < lowest || number >= lowest + span) {
    throw refuse();
  }
  return static_cast<uint64_t>(number < 0 ? number + span : number);
}

Number NumberType::decode(uint64_t bits) const {
  const uint64_t at_top = bits << (64 - width);
  switch (kind) {
    case Kind::floating:
      return ir::bits_to_float(at_top >> (64 - width), width);
    case Kind::signed_integer:
      return static_cast<Number>(static_cast<int64_t>(at_top) >> (64 - width));
    default:
      return static_cast<Number>(at_top >> (64 - width));
  }
}

std::vector<NumberType> number_types() {
  std::vector<NumberType> types;
  for (const Kind kind : {Kind::unsigned_integer, Kind::signed_integer, Kind::floating}) {
    for (uint32_t width = kind == Kind::floating ? 16 : 8; width <= 64; width *= 2) {
      types.push_back({kind, width});
    }
  }
  return types;
}

NumberType parse_number_type(std::string_view name) {
  std::string known;
  for (const NumberType type : number_types()) {
    if (type.name() == name) {
      return type;
    }
    known += ' ' + type.name();
  }
  throw std::invalid_argument("'" + std::string(name) +
                              "' is not a number type. Choose from:" + known);
}

Number Array::get(size_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes_.at(index * type_.bytes()), type_.bytes());
  return type_.decode(bits);
}

void Array::set(size_t index, Number number) {
  const uint64_t bits = type_.encode(number);
  std::memcpy(&bytes_.at(index * type_.bytes()), &bits, type_.bytes());
}

}  // namespace downshift::sparse
