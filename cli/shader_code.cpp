#include "cli/shader_code.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/hash.h"
#include "base/platform.h"
#include "base/text.h"
#include "passes/ir/binary/declarations.h"
#include "rewriter/dump.h"
#include "rewriter/shader_summary.h"

namespace downshift::cli {
namespace {

std::optional<Spirv> find_in_dumps(const std::set<std::string>& dumps, const std::string& stem,
                                   const std::string& hash) {
  for (const std::string& dump : dumps) {
    try {
      Spirv words =
          rewriter::words_of_file(base::read_file(std::filesystem::path(dump) / (stem + ".spv")));
      if (base::shader_hash(words) == hash) {
        return words;
      }
    } catch (const std::runtime_error&) {
      continue;  // Absent or spoilt, but another dump may have it.
    }
  }
  return std::nullopt;
}

// A module can name any path, and its lines would end up in a page that is passed around.
std::string read_if_in_project(const std::string& file) try {
  namespace fs = std::filesystem;
  const bool is_beneath = *fs::relative(file).begin() != "..";
  return is_beneath && fs::is_regular_file(file) ? base::read_file(file) : "";
} catch (const std::system_error&) {
  return "";
}

std::optional<uint32_t> leading_number(std::string_view text) {
  uint32_t number = 0;
  const std::errc error = std::from_chars(text.begin(), text.end(), number).ec;
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<Spirv> find_original(const std::set<std::string>& dumps, const std::string& hash) {
  return find_in_dumps(dumps, rewriter::original_stem(hash), hash);
}

std::optional<Spirv> find_lowered(const std::set<std::string>& dumps, const std::string& hash,
                                  const std::string& lowered_hash) {
  auto words = find_in_dumps(dumps, rewriter::lowered_stem(hash), lowered_hash);
  return words ? words
               : find_in_dumps(dumps, rewriter::lowered_stem(hash, lowered_hash), lowered_hash);
}

ShaderSources::ShaderSources(std::span<const uint32_t> words) {
  using enum spv::Op;
  std::map<uint32_t, std::string> strings;
  std::optional<uint32_t> debug_set;
  std::string file;  // The one that a continuation adds to.
  const auto visit = [&](spv::Op opcode, std::span<const uint32_t> operands) {
    const auto is_debug = [&](NonSemanticShaderDebugInfo100Instructions kind) {
      return opcode == OpExtInst && operands.size() > 4 && operands[2] == debug_set &&
             operands[3] == kind;
    };
    if (opcode == OpString && !operands.empty()) {
      strings[operands[0]] = ir::text_of(operands.subspan(1));
    } else if (opcode == OpExtInstImport && !operands.empty() &&
               ir::text_of(operands.subspan(1)).starts_with("NonSemantic.Shader.DebugInfo")) {
      debug_set = operands[0];
    } else if (opcode == OpSource && operands.size() > 2) {
      file = strings[operands[2]];
      texts_[file] = ir::text_of(operands.subspan(3));
    } else if (is_debug(NonSemanticShaderDebugInfo100DebugSource)) {
      file = strings[operands[4]];
      texts_[file] = operands.size() > 5 ? strings[operands[5]] : texts_[file];
    } else if (opcode == OpSourceContinued) {
      texts_[file] += ir::text_of(operands);
    } else if (is_debug(NonSemanticShaderDebugInfo100DebugSourceContinued)) {
      texts_[file] += strings[operands[4]];
    } else if (opcode == OpLine && !operands.empty()) {
      texts_.try_emplace(strings[operands[0]]);
    }
  };
  try {
    ir::for_each_declaration(words, visit);
  } catch (const ir::Error&) {
    return;  // What came before the damage is still of use.
  }
}

Excerpt ShaderSources::excerpt(const std::string& file, uint32_t line) const {
  Excerpt excerpt = {file, line};
  if (line == 0) {
    return excerpt;
  }
  const bool is_embedded = texts_.contains(file) && !texts_.at(file).empty();
  const std::string text = is_embedded || file.empty() ? "" : read_if_in_project(file);
  constexpr uint32_t context = 2;
  uint32_t number = 1;
  for (const std::string_view one : base::lines_of(is_embedded ? texts_.at(file) : text)) {
    // Compilers put their own notes above the source, and then "#line 1".
    constexpr std::string_view directive = "#line ";
    if (const auto next = one.starts_with(directive) ? leading_number(one.substr(directive.size()))
                                                     : std::nullopt) {
      number = *next;
      excerpt.lines.erase(excerpt.lines.lower_bound(number), excerpt.lines.end());
      continue;
    }
    if (number + context >= line && number <= line + context) {
      excerpt.lines[number] = one;
    }
    ++number;
  }
  if (!excerpt.lines.contains(line)) {
    excerpt.lines.clear();
  }
  return excerpt;
}

std::vector<Excerpt> ShaderSources::excerpts_for(const std::string& message) const {
  std::vector<Excerpt> excerpts;
  for (const auto& [file, text] : texts_) {
    const std::string opening = " " + file + ":";
    std::set<uint32_t> lines;
    for (size_t at = 0; (at = message.find(opening, at)) != std::string::npos;) {
      at += opening.size();
      const auto line = leading_number(std::string_view(message).substr(at));
      if (line && lines.insert(*line).second) {
        excerpts.push_back(excerpt(file, *line));
      }
    }
  }
  return excerpts;
}

}  // namespace downshift::cli
