#pragma once

#include <span>
#include <string>
#include <vector>

#include "rewriter/report/records.h"

// SARIF 2.1.0, which code-scanning services and editors read.
namespace downshift::rewriter {

struct SarifRule {
  std::string id;
  std::string description;
};

struct SarifResult {
  std::string rule;
  std::string message;
  SourcePosition position;  // With a file and no line, the result is about the whole file.
  std::string shader;       // What a person would know it by.
  std::string identity;     // The same for this result in the next run.
  SourcePosition related;
  std::string related_role;  // Empty if nothing is related.
  uint64_t count = 1;
  bool is_suppressed = false;
};

struct SarifRun {
  std::vector<SarifRule> rules;
  std::vector<SarifResult> results;
  std::vector<std::string> warnings;  // About the run itself, such as what was not checked.
  std::vector<std::string> errors;    // Why its results are not complete.
};

std::string to_sarif(const SarifRun& run);

}  // namespace downshift::rewriter
