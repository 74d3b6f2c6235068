#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "rewriter/log.h"

namespace downshift::rewriter {

// The names of a shader's files in a dump, less their ".spv" or ".spvasm".
std::string original_stem(std::string_view hash);
// For a shader with several results, `variant` is the result's own hash.
std::string lowered_stem(std::string_view hash, std::string_view variant = {});

// The disassembly, or a comment that says why there is none.
std::string listing_of(std::span<const uint32_t> words);

// Carries out `dump_dir`. Safe to use from many threads.
class Dump {
 public:
  Dump(const plan::Settings& settings, const Log& log);

  bool is_wanted() const { return !folder_.empty(); }

  // Where the name of a file tells its contents, one that is already there is kept: it is either
  // the same or someone's edit.
  enum class Existing { keep, overwrite };
  void save(const std::string& stem, std::span<const uint32_t> words, Existing existing) const;

 private:
  std::string folder_;
  WarningOnce warning_;
};

}  // namespace downshift::rewriter
