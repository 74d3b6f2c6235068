#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace downshift::ir {

enum class Id : uint32_t { none = 0 };

// A number that stands for itself in an instruction, as opposed to the id of a constant.
enum class Literal : uint32_t {};

// One word of an instruction. Strings and 64-bit literals take several.
class Operand {
 public:
  constexpr Operand(Id id) : word_(static_cast<uint32_t>(id)), is_id_(true) {}

  // A Literal, or one of SPIR-V's enumerants.
  template <typename Enum>
    requires std::is_enum_v<Enum> && (!std::same_as<Enum, Id>)
  constexpr Operand(Enum literal) : word_(static_cast<uint32_t>(literal)), is_id_(false) {}

  // A Type or a Value.
  template <typename Handle>
    requires(!std::same_as<Handle, Operand>) && requires(const Handle& handle) {
      { handle.id() } -> std::same_as<Id>;
    }
  constexpr Operand(const Handle& handle) : Operand(handle.id()) {}

  constexpr bool is_id() const { return is_id_; }
  constexpr uint32_t word() const { return word_; }
  constexpr Id id() const { return Id{word_}; }

  friend constexpr bool operator==(Operand, Operand) = default;

 private:
  uint32_t word_;
  bool is_id_;
};

// A borrowed sequence for use as a parameter: a span that a braced list also converts to.
template <typename Element>
class Sequence : public std::span<const Element> {
 public:
  using std::span<const Element>::span;
  Sequence(std::span<const Element> elements) : std::span<const Element>(elements) {}
  Sequence(std::initializer_list<Element> elements)
      : std::span<const Element>(elements.begin(), elements.size()) {}
};

using Operands = Sequence<Operand>;

// SPIR-V packs a string four bytes to the word, with a final zero.
constexpr size_t words_in_string(std::string_view text) {
  return text.size() / 4 + 1;
}
void append_string(std::vector<Operand>& operands, std::string_view text);
std::string read_string(Operands operands);
bool starts_with(Operands operands, std::string_view prefix);

}  // namespace downshift::ir
