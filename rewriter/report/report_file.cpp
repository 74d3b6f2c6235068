#include "rewriter/report/report_file.h"

#include <system_error>

#include "base/platform.h"

namespace downshift::rewriter {

// The path is fixed now, because the application may change its working folder.
ReportFile::ReportFile(const plan::Settings& settings, const Log& log)
    : path_(base::anchored_path(settings.report_file)), warning_(log) {
  if (is_wanted()) {
    add(InstanceRecord{DOWNSHIFT_VERSION, base::name_of_program(),
                       base::anchored_path(settings.dump_dir), base::process_id()});
  }
}

void ReportFile::add_line(const std::string& line) const {
  try {
    base::create_folders(path_.substr(0, path_.rfind('/') + 1));
    base::append_line(path_, line);
  } catch (const std::system_error& error) {
    warning_.write(std::string("`report_file`: ") + error.what());
  }
}

}  // namespace downshift::rewriter
