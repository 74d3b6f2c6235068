#pragma once

#include "plan/profile/claims.h"

// The format in which vulkan.gpuinfo.org and the Vulkan Hardware Capability Viewer keep a report.
namespace downshift::plan {

bool is_gpuinfo_report(const Json& file);

// Throws SettingError.
DeviceDescription read_gpuinfo_report(const Json& file, const std::set<FactId>& shader_facts,
                                      ProfileWarnings& warnings);

}  // namespace downshift::plan
