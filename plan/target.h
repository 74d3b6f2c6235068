#pragma once

#include <optional>
#include <vector>

#include "passes/options.h"
#include "plan/device/device_description.h"

namespace downshift::plan {

// What the passes are told about a device that has these features of its own.
passes::Target target_for(const DeviceDescription& native, FeatureSet features);

bool is_swiftshader(const DeviceDescription& driver);

// Whether an access to a word fails if only some of its bytes are in the buffer's range.
bool drops_partial_words(const DeviceDescription& driver, bool has_robust_access);

// A feature of the driver that lowered code relies on, whether or not the application enables it.
struct Prerequisite {
  Fact feature;
  const char* extension = nullptr;  // Needed too, below `core_version`.
  uint32_t core_version = VK_API_VERSION_1_0;
  std::optional<Fact> only_with;  // Not needed unless the application enables this feature.
};

std::vector<Prerequisite> prerequisites_of(const DeviceDescription& native,
                                           const passes::Options& lowering);

}  // namespace downshift::plan
