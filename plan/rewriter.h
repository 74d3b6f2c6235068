#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "passes/lower.h"
#include "plan/log.h"

namespace downshift::plan {

// Runs the passes on behalf of the layer or the command: logs what they did, carries out
// `dump_dir`, and names the shader in a Failure. Holds no lock; safe to use from many threads.
class Rewriter {
 public:
  Rewriter(const passes::Options& options, std::string dump_dir, const Log& log);

  passes::Outcome lower(std::span<const uint32_t> words) const;
  // For words that the other overload answered with NeedsStage.
  passes::Outcome lower(std::span<const uint32_t> words, const passes::Stage& stage) const;

 private:
  void report(std::span<const uint32_t> original, const passes::Stage* stage,
              passes::Outcome& outcome) const;
  void dump(const std::string& stem, std::span<const uint32_t> words) const;

  passes::Options options_;
  std::string dump_dir_;
  const Log& log_;
  mutable std::atomic_flag has_warned_about_dump_;
};

}  // namespace downshift::plan
