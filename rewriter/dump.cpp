#include "rewriter/dump.h"

#include <system_error>

#include "base/platform.h"
#include "passes/ir/binary/tools.h"
#include "passes/ir/error.h"

namespace downshift::rewriter {

std::string original_stem(std::string_view hash) {
  return std::string(hash) + ".original";
}

std::string lowered_stem(std::string_view hash, std::string_view variant) {
  return std::string(hash).append(variant.empty() ? "" : ".").append(variant).append(".lowered");
}

std::string listing_of(std::span<const uint32_t> words) {
  try {
    return ir::disassemble(words);
  } catch (const ir::Error& error) {
    return std::string("; This module cannot be disassembled: ") + error.what() + "\n";
  }
}

Dump::Dump(const plan::Settings& settings, const Log& log)
    : folder_(base::anchored_path(settings.dump_dir)), warning_(log) {}

void Dump::save(const std::string& stem, std::span<const uint32_t> words, Existing existing) const {
  const std::string path = folder_ + "/" + stem;
  const auto is_due = [&](const char* extension) {
    return existing == Existing::overwrite || !base::path_exists(path + extension);
  };
  try {
    base::create_folders(folder_);
    if (is_due(".spv")) {
      base::write_file_atomically(path + ".spv", std::as_bytes(words));
    }
    if (is_due(".spvasm")) {
      const std::string listing = listing_of(words);
      base::write_file_atomically(path + ".spvasm", std::as_bytes(std::span(listing)));
    }
  } catch (const std::system_error& error) {
    warning_.write(std::string("`dump_dir`: ") + error.what());
  }
}

}  // namespace downshift::rewriter
