#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "rewriter/report/report_file.h"

namespace downshift::rewriter {

// The two settings that choose shaders.
enum class Listing { only_shaders, skip_shaders };

// The warning for a listed name that can no longer change how these shaders were compiled.
std::string named_too_late(const std::string& name, Listing listing,
                           std::span<const std::string> hashes);

// The names that the application gives its shaders through VK_EXT_debug_utils, by hash. Safe to use
// from many threads.
class ShaderNames {
 public:
  enum class Object {
    module,  // Or the stage that carries its code.
    pipeline,
    shader_object,
  };

  ShaderNames(const plan::Settings& settings, const Log& log, const ReportFile& report)
      : settings_(settings), log_(log), report_(report) {}

  void add(const std::string& hash, const std::string& name, Object object);

  // Those of modules come first.
  std::vector<std::string> of(const std::string& hash) const;

  // Whether the two settings leave the shader in, by its hash or its names so far. With `assumed`,
  // as if it had one more name that is listed there.
  bool selects(const std::string& hash, std::optional<Listing> assumed = std::nullopt) const;

  // A name that both settings match is skipped.
  std::optional<Listing> listing_of(const std::string& name) const;
  std::vector<Listing> listings_with_names() const;

  // For when the application is done: a name in `only_shaders` that was never given is a mistake.
  void warn_of_unused_selection() const;

 private:
  struct Known {
    std::vector<std::string> names;
    size_t module_names = 0;
    std::set<Listing> listings;  // Those that match any of its names.
  };

  const plan::Settings& settings_;
  const Log& log_;
  const ReportFile& report_;
  mutable std::mutex mutex_;
  std::map<std::string, Known> known_;
  std::set<std::string> matched_patterns_;  // Of `only_shaders`.
};

}  // namespace downshift::rewriter
