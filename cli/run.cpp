// `downshift run`: runs a program with the layer enabled.

#include "cli/launch/launch.h"
#include "cli/subcommands.h"

namespace downshift::cli {
namespace {

class RunCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    Syntax syntax = launch_.syntax();
    syntax.footer = "Exits as the program does.";
    syntax.examples = {"-- vkcube", "--subgroup-size 32 --force-lower int64,float16 -- ./program",
                       "--profile raspberry-pi-4 -- ./program"};
    return syntax;
  }

  ExitStatus execute() override {
    const WaitFor wait = launch_.html.empty() ? WaitFor::first_process : WaitFor::every_layer_user;
    end_like(run_under_layer(launch_, wait).ending);
  }

 private:
  Launch launch_;
};

}  // namespace

std::unique_ptr<Subcommand> make_run() {
  return std::make_unique<RunCommand>();
}

}  // namespace downshift::cli
