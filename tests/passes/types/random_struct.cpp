#include "tests/passes/types/random_struct.h"

#include <algorithm>
#include <array>
#include <bit>

namespace downshift::test {
namespace {

using std::to_string;

struct Scalar {
  const char* name;
  const char* prefix;
  uint32_t size;
};

constexpr std::array scalars = {
    Scalar{"uint8_t", "u8", 1},    Scalar{"int8_t", "i8", 1},     Scalar{"uint16_t", "u16", 2},
    Scalar{"int16_t", "i16", 2},   Scalar{"float16_t", "f16", 2}, Scalar{"uint32_t", "u32", 4},
    Scalar{"float32_t", "f32", 4}, Scalar{"int64_t", "i64", 8},   Scalar{"float64_t", "f64", 8}};

struct Laid {
  std::string type;
  uint32_t size = 0;
  uint32_t alignment = 1;
  std::vector<Number> numbers;

  void add(const Laid& part, const std::string& step, uint32_t offset) {
    for (const Number& number : part.numbers) {
      numbers.push_back({step + number.path, number.type, offset + number.offset, number.size});
    }
  }
};

uint32_t round_up(uint32_t size, uint32_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

std::string subscript(uint32_t index) {
  return "[${" + to_string(index) + "}]";
}

class Generator {
 public:
  Generator(Packing packing, Random& random)
      : packing_(packing), random_(random), is_row_major_(random.one_in(2)) {}

  RandomStruct generate() {
    const Laid whole = structure("S", 2);
    const std::array names = {"std140", "std430", "scalar"};
    return {
        declarations_,
        std::string(names.at(static_cast<size_t>(packing_))) + (is_row_major_ ? ", row_major" : ""),
        round_up(whole.size, whole.alignment), whole.numbers};
  }

 private:
  uint32_t extended(uint32_t alignment) const {
    return packing_ == Packing::std140 ? round_up(alignment, 16) : alignment;
  }

  Laid vector(const Scalar& scalar, uint32_t count) const {
    Laid one{scalar.name, scalar.size, scalar.size, {{"", scalar.name, 0, scalar.size}}};
    if (count == 1) {
      return one;
    }
    Laid all{scalar.prefix + ("vec" + to_string(count)), count * scalar.size,
             scalar.size * (packing_ == Packing::scalar ? 1 : std::bit_ceil(count))};
    for (uint32_t i = 0; i < count; ++i) {
      all.add(one, subscript(i), i * scalar.size);
    }
    return all;
  }

  Laid matrix(const Scalar& scalar) {
    const uint32_t columns = 2 + random_.below(2);
    const uint32_t rows = 2 + random_.below(2);
    const Laid line = vector(scalar, is_row_major_ ? columns : rows);
    const uint32_t stride = round_up(line.size, extended(line.alignment));
    Laid all{scalar.prefix + ("mat" + to_string(columns) + "x" + to_string(rows)),
             stride * (is_row_major_ ? rows : columns), extended(line.alignment)};
    for (uint32_t column = 0; column < columns; ++column) {
      for (uint32_t row = 0; row < rows; ++row) {
        all.add(vector(scalar, 1), subscript(column) + subscript(row),
                is_row_major_ ? row * stride + column * scalar.size
                              : column * stride + row * scalar.size);
      }
    }
    return all;
  }

  Laid array(const Laid& element) {
    const uint32_t count = 2 + random_.below(2);
    const uint32_t alignment = extended(element.alignment);
    const uint32_t stride = round_up(element.size, alignment);
    Laid all{element.type + "[" + to_string(count) + "]",
             packing_ == Packing::scalar ? (count - 1) * stride + element.size : count * stride,
             alignment};
    for (uint32_t i = 0; i < count; ++i) {
      all.add(element, subscript(i), i * stride);
    }
    return all;
  }

  Laid member(uint32_t depth) {
    const Scalar& scalar = random_.among(scalars);
    Laid laid;
    if (depth > 0 && random_.one_in(5)) {
      laid = structure("S" + to_string(structures_++), depth - 1);
    } else if (scalar.name[0] == 'f' && random_.one_in(2)) {
      laid = matrix(scalar);
    } else {
      laid = vector(scalar, random_.one_in(2) ? 1 : 2 + random_.below(3));
    }
    return random_.one_in(4) ? array(laid) : laid;
  }

  Laid structure(const std::string& name, uint32_t depth) {
    Laid all{name};
    std::string members;
    for (uint32_t i = 0, count = 2 + 2 * depth; i < count; ++i) {
      const Laid part = member(depth);
      const uint32_t offset = round_up(all.size, part.alignment);
      all.add(part, ".m" + to_string(i), offset);
      all.size = offset + part.size;
      all.alignment = std::max(all.alignment, extended(part.alignment));
      members += " " + part.type + " m" + to_string(i) + ";";
    }
    if (packing_ != Packing::scalar) {
      all.size = round_up(all.size, all.alignment);
    }
    declarations_ += "struct " + name + " {" + members + " };\n";
    return all;
  }

  Packing packing_;
  Random& random_;
  bool is_row_major_;
  std::string declarations_;
  uint32_t structures_ = 0;
};

}  // namespace

RandomStruct random_struct(Packing packing, uint32_t most_bytes, Random& random) {
  constexpr size_t most_numbers = 40;  // More take the drivers too long.
  while (true) {
    RandomStruct candidate = Generator(packing, random).generate();
    if (candidate.stride <= most_bytes && candidate.numbers.size() <= most_numbers) {
      return candidate;
    }
  }
}

}  // namespace downshift::test
