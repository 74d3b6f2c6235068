#include "rewriter/shader_summary.h"

#include <cstring>
#include <map>

#include "passes/ir/binary/declarations.h"
#include "passes/ir/error.h"

namespace downshift::rewriter {

using spv::Op;
using Words = std::span<const uint32_t>;

ShaderSummary summarize(Words words) {
  ShaderSummary summary;
  std::map<uint32_t, Words> strings;
  const auto note_file = [&](uint32_t id) {
    if (summary.source_file.empty() && strings.contains(id)) {
      summary.source_file = ir::text_of(strings.at(id));
    }
  };

  try {
    ir::for_each_declaration(words, [&](Op opcode, Words operands) {
      if (opcode == Op::OpEntryPoint && operands.size() > 2) {
        summary.entry_points.push_back(
            {static_cast<spv::ExecutionModel>(operands[0]), ir::text_of(operands.subspan(2))});
      } else if (opcode == Op::OpString && operands.size() > 1) {
        strings[operands[0]] = operands.subspan(1);
      } else if (opcode == Op::OpSource && operands.size() > 2) {
        note_file(operands[2]);
      } else if (opcode == Op::OpLine && !operands.empty()) {
        note_file(operands[0]);
      }
    });
  } catch (const ir::Error&) {
    return summary;  // Lowering reports the damage, under the names that came before it.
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
