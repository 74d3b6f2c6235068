#include "cli/environment.h"

#include <array>

#include "plan/text.h"

namespace downshift::cli {

plan::Resolved settings_of_layer(const plan::Source& options,
                                 const plan::Environment& environment) {
  return plan::resolve(
      std::array{options, plan::from_environment(environment), plan::from_file(environment)});
}

std::vector<std::string_view> entries_of(const plan::Environment& environment,
                                         const std::string& variable) {
  if (!environment.contains(variable)) {
    return {};
  }
  return plan::split(environment.at(variable), plan::path_list_separator);
}

void set_entries(const std::string& variable, std::span<const std::string_view> entries) {
  plan::set_environment_variable(variable, plan::join(entries, plan::path_list_separator));
}

}  // namespace downshift::cli
