#pragma once

#include <cstdint>
#include <span>

#include "passes/lower.h"
#include "rewriter/dump.h"
#include "rewriter/findings.h"
#include "rewriter/log.h"
#include "rewriter/replacements.h"
#include "rewriter/report/report_file.h"

namespace downshift::rewriter {

// What the settings ask to have read from disk or written to it. An instance's devices share one.
struct Workspace {
  Workspace(const plan::Settings& settings, const Log& log)
      : settings(settings),
        log(log),
        replacements(settings, log),
        dump(settings, log),
        report(settings, log),
        names(settings, log, report),
        findings(settings, log, report, names) {}

  const plan::Settings& settings;
  const Log& log;
  const Replacements replacements;
  const Dump dump;
  const ReportFile report;
  // These two lock for themselves.
  mutable ShaderNames names;
  mutable Findings findings;
};

// Runs the passes on behalf of the layer or the command. It chooses each shader's options, carries
// out `replace_dir`, tells the log, the dump and the report what happened, and names the shader in
// a Failure. Holds no lock; safe to use from many threads.
class Rewriter {
 public:
  Rewriter(passes::Options selected, passes::Options exempt, const Workspace& workspace);

  passes::Outcome lower(std::span<const uint32_t> words) const;
  // For words that the other overload answered with NeedsStage.
  passes::Outcome lower(std::span<const uint32_t> words, const passes::Stage& stage) const;
  // For a name that the shader may yet get. Nothing is logged, reported or dumped.
  passes::Outcome lower_quietly(std::span<const uint32_t> words, const passes::Stage* stage,
                                std::optional<Listing> assumed) const;

 private:
  struct Job;

  passes::Outcome lower_and_tell(std::span<const uint32_t> words, const passes::Stage* stage) const;
  passes::Outcome lower_with_replacements(Job& job) const;
  void tell_log(const Job& job, const passes::Outcome& outcome) const;

  passes::Options selected_;
  passes::Options exempt_;
  const Workspace& workspace_;
};

}  // namespace downshift::rewriter
