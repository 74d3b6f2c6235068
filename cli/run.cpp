// `downshift run`: becomes a program, with the layer enabled.

#include "cli/commands.h"
#include "cli/environment.h"

namespace downshift::cli {

void run(const plan::Source& options, const Program& program) {
  const base::Environment environment = base::read_environment();
  // An invalid value is better found now than by a program that hides its errors. Warnings are
  // left to the layer.
  settings_of_layer(options, environment);
  for (const auto& [name, value] : variables_for_layer(options, environment)) {
    base::set_environment_variable(name, value);
  }
  base::replace_process(program);
}

}  // namespace downshift::cli
