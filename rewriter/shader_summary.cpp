#include "rewriter/shader_summary.h"

#include <cstring>
#include <map>

#include "passes/ir/error.h"

namespace downshift::rewriter {
namespace {

using spv::Op;
using Words = std::span<const uint32_t>;

constexpr size_t header_words = 5;

std::string text_of(Words words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

}  // namespace

ShaderSummary summarize(Words words) {
  ShaderSummary summary;
  std::map<uint32_t, Words> strings;
  const auto note_file = [&](uint32_t id) {
    if (summary.source_file.empty() && strings.contains(id)) {
      summary.source_file = text_of(strings.at(id));
    }
  };

  Words rest = words.subspan(std::min(header_words, words.size()));
  while (!rest.empty()) {
    const auto opcode = static_cast<Op>(rest[0] & spv::OpCodeMask);
    const size_t length = rest[0] >> spv::WordCountShift;
    if (length == 0 || length > rest.size() || opcode == Op::OpFunction) {
      break;
    }
    if (opcode == Op::OpEntryPoint && length > 3) {
      summary.entry_points.push_back(
          {static_cast<spv::ExecutionModel>(rest[1]), text_of(rest.first(length).subspan(3))});
    } else if (opcode == Op::OpString && length > 2) {
      strings[rest[1]] = rest.first(length).subspan(2);
    } else if (opcode == Op::OpSource && length > 3) {
      note_file(rest[3]);
    } else if (opcode == Op::OpLine && length > 1) {
      note_file(rest[1]);
    }
    rest = rest.subspan(length);
  }
  return summary;
}

std::vector<uint32_t> words_of_file(std::string_view bytes) {
  if (bytes.size() < sizeof(uint32_t)) {
    throw ir::Error(bytes.empty() ? "it is empty" : "it is too short to hold a header");
  }
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  if (words.front() == __builtin_bswap32(spv::MagicNumber)) {
    throw ir::Error("its byte order is not this machine's, which Vulkan requires");
  }
  if (words.front() != spv::MagicNumber) {
    throw ir::Error("it does not begin with the magic number. Compile or assemble it first");
  }
  if (bytes.size() % sizeof(uint32_t) != 0) {
    throw ir::Error("its size, " + std::to_string(bytes.size()) + " bytes, is not a multiple of 4");
  }
  return words;
}

}  // namespace downshift::rewriter
