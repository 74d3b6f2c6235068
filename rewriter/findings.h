#pragma once

#include <mutex>
#include <set>
#include <string>

#include "passes/checks/finding.h"
#include "rewriter/shader_names.h"

namespace downshift::rewriter {

// Tells the log and the report of findings, each once, and carries out `suppressions`. Safe to use
// from many threads.
class Findings {
 public:
  Findings(const plan::Settings& settings, const Log& log, const ReportFile& report,
           const ShaderNames& names)
      : settings_(settings), log_(log), report_(report), names_(names) {}

  // `finding.count` is how often it has happened since the caller last told of it.
  void add(const std::string& hash, spv::ExecutionModel model,
           const passes::checks::Finding& finding);
  void add_dropped(const std::string& hash, uint64_t count);

 private:
  bool is_suppressed(const FindingRecord& record, Check check) const;
  bool is_first(const std::string& hash, const std::string& key);

  const plan::Settings& settings_;
  const Log& log_;
  const ReportFile& report_;
  const ShaderNames& names_;
  std::mutex mutex_;
  std::set<std::pair<std::string, std::string>> told_;
};

}  // namespace downshift::rewriter
