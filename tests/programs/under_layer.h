#pragma once

#include <filesystem>
#include <string>

#include "tests/support/environment.h"
#include "tests/support/features.h"
#include "tests/support/process.h"

namespace downshift::test {

// The variables with which a user would put the layer under a program.
inline Variables under_layer(FeatureSet force_lower, const std::filesystem::path& dump_dir) {
  return {{"VK_INSTANCE_LAYERS", downshift_layer},
          {"VK_DOWNSHIFT_FORCE_LOWER", to_list(force_lower)},
          {"VK_DOWNSHIFT_DUMP_DIR", dump_dir},
          {"VK_DOWNSHIFT_VALIDATE", "true"}};
}

}  // namespace downshift::test
