#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <span>
#include <string>

#include "passes/checks/finding.h"
#include "rewriter/findings.h"

namespace downshift::layer {

// Reads what one device's checked shaders have recorded. Nothing in their blocks is ever cleared,
// so it does not matter which command buffer or queue ran a shader, or whether one still does.
class Collector {
 public:
  explicit Collector(rewriter::Findings& findings) : findings_(findings) {}

  // Does nothing for a block that is already watched.
  void watch(const std::string& hash, const passes::checks::SiteTable& sites,
             std::span<std::byte> block);

  // New findings are always delivered. Known ones may recur in every frame, so the report hears of
  // that less often, unless this is the last chance.
  enum class Counts { when_due, now };
  void collect(Counts counts);

 private:
  using Clock = std::chrono::steady_clock;

  struct Watched {
    std::string hash;
    passes::checks::SiteTable sites;
    std::span<uint32_t> block;
    passes::checks::BlockHeader seen{};
    uint64_t seen_occurrences = 0;
    std::map<std::string, uint64_t> counts;  // As delivered, by key.
    uint32_t recounts = 0;
    Clock::time_point last_read;
  };

  static bool is_due(const Watched& shader, Counts counts);
  void read(Watched& shader);

  rewriter::Findings& findings_;
  std::mutex mutex_;
  std::map<const void*, Watched> watched_;
};

}  // namespace downshift::layer
