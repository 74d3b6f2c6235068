// `downshift report`: makes a page of a report file and a dump.

#include <stdexcept>

#include "base/platform.h"
#include "cli/page/report_page.h"
#include "cli/subcommands.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

class ReportCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    return {
        .options = {{"input,--report-file", "FILE", "What --report-file recorded", &input_, true},
                    {"-o,--output", "FILE", "The page to write", &output_, true},
                    {"--dump-dir", "PATH", "The dump, if it has moved since the run", &dump_dir_}},
        .examples = {"run.jsonl -o run.html"}};
  }

  ExitStatus execute() override {
    const rewriter::Report report = rewriter::parse_report(base::read_file(input_));
    if (report.instances.empty() && report.plans.empty() && report.shaders.empty()) {
      throw std::runtime_error(input_ + " is not a report that can be read: " +
                               (report.faults.empty() ? "it is empty" : report.faults.front()));
    }
    if (base::absolute_path(input_) == base::absolute_path(output_)) {
      throw plan::SettingError("the page would overwrite the report, " + input_);
    }
    if (!dump_dir_.empty()) {
      base::names_in_folder(dump_dir_);  // Throws if it cannot be read.
    }
    for (const std::string& fault : report.faults) {
      tell_warning(input_ + ": left out " + printable(fault));
    }

    const ReportView view(report, dump_dir_);
    if (const size_t count = view.shaders_without_code(); count != 0) {
      tell_warning("the code of " + count_of(count, "shader") +
                   " is not in the dump; run the program with --dump-dir, or give its folder here");
    }
    write_page(output_, "report", input_, view.answer(), view.problems() += view.details());
    return ExitStatus::success;
  }

 private:
  std::string input_;
  std::string output_;
  std::string dump_dir_;
};

}  // namespace

std::unique_ptr<Subcommand> make_report() {
  return std::make_unique<ReportCommand>();
}

}  // namespace downshift::cli
