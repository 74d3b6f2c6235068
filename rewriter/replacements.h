#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/hash.h"
#include "rewriter/log.h"

namespace downshift::rewriter {

struct Replacement {
  std::string path;
  std::vector<uint32_t> words;
};

// Carries out `replace_dir`. The folder is read once, so that the fingerprint stays true. It may be
// a whole dump: the files that nobody has edited are passed over.
class Replacements {
 public:
  Replacements(const plan::Settings& settings, const Log& log);

  bool has_files() const { return !files_.empty(); }
  // A plan's fingerprint, changed so that it also follows the files.
  std::optional<base::Fingerprint> mixed_into(std::optional<base::Fingerprint> fingerprint) const;

  // Both throw ir::Error for an edit that is not valid SPIR-V, or for two that disagree.
  std::optional<Replacement> for_original(const std::string& hash,
                                          std::span<const uint32_t> original) const;
  std::optional<Replacement> for_lowered(const std::string& stem,
                                         std::span<const uint32_t> lowered) const;

 private:
  // The modules that the files of these names hold, if they are not `unedited`.
  std::vector<Replacement> edits_among(const std::vector<std::string>& names,
                                       std::span<const uint32_t> unedited) const;

  std::string folder_;
  std::map<std::string, std::string> files_;  // Contents by name, in lower case.
  const Log& log_;
};

}  // namespace downshift::rewriter
