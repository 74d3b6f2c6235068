#include "plan/dump.h"

#include <system_error>

#include "passes/ir/error.h"
#include "passes/ir/tools.h"
#include "plan/platform.h"

namespace downshift::plan {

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

Dump::Dump(const Settings& settings, const Log& log)
    : folder_(anchored_path(settings.dump_dir)), warning_(log) {}

void Dump::save(const std::string& stem, std::span<const uint32_t> words, Existing existing) const {
  const std::string path = folder_ + "/" + stem;
  const auto is_due = [&](const char* extension) {
    return existing == Existing::overwrite || !path_exists(path + extension);
  };
  try {
    create_folders(folder_);
    if (is_due(".spv")) {
      write_file_atomically(path + ".spv", std::as_bytes(words));
    }
    if (is_due(".spvasm")) {
      const std::string listing = listing_of(words);
      write_file_atomically(path + ".spvasm", std::as_bytes(std::span(listing)));
    }
  } catch (const std::system_error& error) {
    warning_.write(std::string("dump_dir: ") + error.what());
  }
}

}  // namespace downshift::plan
