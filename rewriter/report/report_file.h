#pragma once

#include <string>

#include "rewriter/log.h"
#include "rewriter/report/records.h"

namespace downshift::rewriter {

// Carries out `report_file`. A record is in the file by the time `add` returns, so it outlasts a
// crash of the driver on the very shader that it describes. Safe to use from many threads.
class ReportFile {
 public:
  // Writes the `instance` record.
  ReportFile(const plan::Settings& settings, const Log& log);

  bool is_wanted() const { return !path_.empty(); }

  void add(const auto& record) const {
    if (is_wanted()) {
      add_line(to_json_line(record));
    }
  }

 private:
  void add_line(const std::string& line) const;

  std::string path_;
  WarningOnce warning_;
};

}  // namespace downshift::rewriter
