#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

// Gets at a shader's code after a run: its SPIR-V in a dump, and its source.
namespace downshift::cli {

using Spirv = std::vector<uint32_t>;

// A later run or an edit may have left other code under a name, so these check the hash too.
std::optional<Spirv> find_original(const std::set<std::string>& dumps, const std::string& hash);
std::optional<Spirv> find_lowered(const std::set<std::string>& dumps, const std::string& hash,
                                  const std::string& lowered_hash);

// A line of source with its neighbours.
struct Excerpt {
  std::string file;
  uint32_t line = 0;
  std::map<uint32_t, std::string> lines;  // By number. Empty if the source is not to be had.
};

// The source that a module's debug information holds, of either kind. Where it has only the name of
// a file, that is read if it lies beneath the working folder.
class ShaderSources {
 public:
  explicit ShaderSources(std::span<const uint32_t> words);

  Excerpt excerpt(const std::string& file, uint32_t line) const;
  // For each "file:line" in a message.
  std::vector<Excerpt> excerpts_for(const std::string& message) const;

 private:
  std::map<std::string, std::string> texts_;  // By file. Empty if only the name is known.
};

}  // namespace downshift::cli
