// `downshift presets`: the devices that `profile` knows by name.

#include "plan/profile/presets.h"

#include <iomanip>
#include <iostream>

#include "cli/subcommands.h"
#include "plan/profile/profile.h"
#include "rewriter/log.h"

namespace downshift::cli {
namespace {

void list_presets() {
  constexpr int name_width = 20;
  for (const plan::Preset& preset : plan::presets()) {
    const plan::Profile profile = plan::load_profile(std::string(preset.name), "");
    const plan::DeviceDescription& device = profile.device;
    std::cout << std::left << std::setw(name_width) << preset.name << device.name() << ": ";
    if (const uint32_t size = device.get(plan::facts::subgroup_size); size != 0) {
      std::cout << "subgroups of " << size << ", ";
    }
    std::cout << "workgroups of " << device.get(plan::facts::max_workgroup_invocations) << " with "
              << device.get(plan::facts::max_workgroup_memory) / 1024 << " KiB\n"
              << std::setw(name_width) << "" << profile.description << '\n';
  }
}

void export_profile(const plan::Profile& profile) {
  for (const auto* warnings : {&profile.warnings, &profile.warnings_on_the_rest}) {
    for (const std::string& warning : *warnings) {
      rewriter::Log({}).write(plan::LogLevel::warning, warning);
    }
  }
  std::cout << to_json(profile);
}

class PresetsCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    return {.options = {{"--export", "PRESET|FILE",
                         "Print this device as one small Vulkan Profiles file", &source_},
                        {"--profile-name", "NAME",
                         "Which profile to take from a file that has several", &profile_name_}},
            .examples = {"--export raspberry-pi-5"}};
  }

  ExitStatus execute() override {
    if (source_.empty()) {
      list_presets();
    } else {
      export_profile(plan::load_profile(source_, profile_name_));
    }
    return ExitStatus::success;
  }

 private:
  std::string source_;
  std::string profile_name_;
};

}  // namespace

std::unique_ptr<Subcommand> make_presets() {
  return std::make_unique<PresetsCommand>();
}

}  // namespace downshift::cli
