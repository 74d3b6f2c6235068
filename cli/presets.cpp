// `downshift presets`: the devices that `profile` knows by name.

#include "plan/profile/presets.h"

#include <iomanip>
#include <iostream>

#include "cli/subcommands.h"
#include "plan/profile/profile.h"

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

class PresetsCommand final : public Subcommand {
 public:
  Syntax syntax() override { return {}; }

  ExitStatus execute() override {
    list_presets();
    return ExitStatus::success;
  }
};

}  // namespace

std::unique_ptr<Subcommand> make_presets() {
  return std::make_unique<PresetsCommand>();
}

}  // namespace downshift::cli
