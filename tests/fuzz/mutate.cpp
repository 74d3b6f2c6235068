#include "tests/fuzz/mutate.h"

#include <algorithm>
#include <array>
#include <span>
#include <spirv/unified1/spirv.hpp11>

namespace downshift::test::fuzz {
namespace {

constexpr size_t header_words = 5;

constexpr auto edge_values = std::to_array<uint32_t>(
    {0, 1, 2, 3, 4, 5, 8, 16, 32, 64, 128, 1024, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, ~0u});

// The opcode, without the length, and then the operands.
using Instruction = std::vector<uint32_t>;
using Code = std::vector<Instruction>;

Code split(std::span<const uint32_t> words) {
  Code code;
  while (!words.empty()) {
    const size_t length = std::clamp<size_t>(words[0] >> spv::WordCountShift, 1, words.size());
    code.emplace_back(words.begin(), words.begin() + static_cast<ptrdiff_t>(length));
    code.back()[0] &= spv::OpCodeMask;
    words = words.subspan(length);
  }
  return code;
}

// Gives up after a while, and takes any.
const Instruction& another_like(const Instruction& model, const Code& code, Random& random) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    const Instruction& other = random.among(code);
    if (other[0] == model[0] && other != model) {
      return other;
    }
  }
  return random.among(code);
}

void change_word(Instruction& instruction, const Code& code, Random& random) {
  const size_t index = random.below(instruction.size());
  uint32_t& word = instruction[index];
  switch (random.below(4)) {
    case 0:
      word += random.below(9) - 4;  // A neighbouring opcode, id or enumerant.
      break;
    case 1:
      word = random.one_in(2) ? random.among(edge_values) : random.among(random.among(code));
      break;
    default: {
      const Instruction& other =
          index == 0 ? random.among(code) : another_like(instruction, code, random);
      word = other[std::min(index, other.size() - 1)];
    }
  }
}

void change_instruction(Code& code, Random& random) {
  const auto anywhere = [&] { return code.begin() + random.below(code.size()); };
  const auto chosen = anywhere();
  switch (random.below(12)) {
    case 0:
      code.erase(chosen);
      break;
    case 1:
      code.insert(anywhere(), Instruction(*chosen));
      break;
    case 2:
      std::iter_swap(chosen, random.one_in(2) && chosen != code.begin() ? chosen - 1 : anywhere());
      break;
    case 3:
      chosen->resize(
          random.one_in(2) && chosen->size() > 1 ? chosen->size() - 1 : chosen->size() + 1,
          random.among(random.among(code)));
      break;
    default:
      change_word(*chosen, code, random);
  }
}

}  // namespace

std::vector<uint32_t> words_in(std::string_view bytes) {
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
  return words;
}

void mutate_module(std::vector<uint32_t>& words, Random& random) {
  words.resize(std::max(words.size(), header_words + 1));
  if (random.one_in(3)) {
    words[generator_word] = random.word();
  }
  Code code = split(std::span(words).subspan(header_words));
  for (uint32_t left = random.below(3); left > 0 && !code.empty(); --left) {
    change_instruction(code, random);
  }

  words.resize(header_words);
  for (Instruction& instruction : code) {
    instruction[0] = (instruction[0] & spv::OpCodeMask) | static_cast<uint32_t>(instruction.size())
                                                              << spv::WordCountShift;
    words.insert(words.end(), instruction.begin(), instruction.end());
  }
}

}  // namespace downshift::test::fuzz
