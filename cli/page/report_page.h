#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "cli/page/document.h"
#include "rewriter/report/records.h"

namespace downshift::cli {

// The parts of a page that come from a report, and from the dump that goes with it.
class ReportView {
 public:
  // An empty `dump_dir` stands for the folders that the report names.
  explicit ReportView(const rewriter::Report& report, const std::string& dump_dir = "");

  // Leads with refusals and findings, and otherwise with what the layer did.
  Answer answer() const;
  // What was refused or found, where, and what to do.
  Html problems() const;
  // The devices and the shaders, folded.
  Html details() const;

  size_t shaders_without_code() const;

 private:
  // One result of one shader.
  struct Shown {
    rewriter::ShaderRecord record;
    size_t times = 1;  // How often the report holds it.
    std::optional<Spirv> original;
    std::optional<Spirv> lowered;
  };

  Html link_to(const std::string& hash) const;
  ShaderSources sources_of(const std::string& hash) const;
  Html refusal(const Shown& shown) const;
  Html finding(const rewriter::FindingRecord& finding) const;
  static Html code_of(const Shown& shown);
  static Html entry_for(size_t number, const Shown& shown, const Html& code);

  const rewriter::Report& report_;
  std::vector<Shown> shaders_;             // Those with a problem come first, then the rewritten.
  std::map<std::string, size_t> numbers_;  // The first of `shaders_` with each hash.
};

}  // namespace downshift::cli
