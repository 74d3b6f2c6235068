// `downshift check`: tells which devices can run which shaders, without a driver.

#include <iostream>

#include "cli/output_file.h"
#include "cli/page/survey_page.h"
#include "cli/subcommands.h"

namespace downshift::cli {
namespace {

class CheckCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    return {
        .options = {{"paths", "PATH", "SPIR-V modules, and folders or dumps of them",
                     &request_.paths, true},
                    {"--profiles,--profile,--as", "PROFILE,...",
                     "Presets or Vulkan Profiles files. The default is all presets",
                     &request_.profiles},
                    {"--profile-name", "NAME", "Which profile to take from a file that has several",
                     &request_.profile_name},
                    {"--validate", "", "Also run the SPIR-V validator on each module",
                     &request_.validates},
                    {"--json", "", "Print JSON", &wants_json_},
                    {"--sarif", "FILE", "Write the causes as SARIF; - for stdout", &sarif_},
                    {"--html", "FILE", "Write the result as a web page", &html_}},
        .footer =
            "Exits with 1 if a shader cannot run as it is on one of the devices, or a file is "
            "damaged.",
        .examples = {"shaders/ --profiles mali-g57,adreno-650"}};
  }

  ExitStatus execute() override {
    const bool prints_sarif = sarif_ == "-";
    if (wants_json_ && prints_sarif) {
      throw plan::SettingError("--json and --sarif cannot both go to the standard output");
    }
    check_output_path(sarif_, "--sarif");
    check_output_path(html_, "--html");

    const Survey survey = make_survey(request_);
    if (prints_sarif) {
      std::cout << to_sarif(survey);
    } else {
      std::cout << (wants_json_ ? to_json(survey) : to_text(survey)) << std::flush;
    }
    if (!sarif_.empty() && !prints_sarif) {
      write_output_file(sarif_, to_sarif(survey));
    }
    if (!html_.empty()) {
      write_survey_page(html_, survey, request_);
    }
    return survey.passed() ? ExitStatus::success : ExitStatus::failure;
  }

 private:
  SurveyRequest request_;
  bool wants_json_ = false;
  std::string sarif_;
  std::string html_;
};

}  // namespace

std::unique_ptr<Subcommand> make_check() {
  return std::make_unique<CheckCommand>();
}

}  // namespace downshift::cli
