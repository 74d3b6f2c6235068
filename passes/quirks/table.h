#pragma once

#include <span>
#include <string_view>

#include "passes/quirk.h"

namespace downshift::passes::quirks {

// The setting's values, the manifest, the command's help and `downshift info` come from these rows.
struct Row {
  Quirk quirk;
  std::string_view name;
  std::string_view summary;
};

// In the order of the enum.
std::span<const Row> table();

}  // namespace downshift::passes::quirks

namespace downshift {

std::string_view name_of(Quirk quirk);

}  // namespace downshift
