#pragma once

#include "passes/formatless/format_table.h"
#include "plan/features/feature_table.h"
#include "plan/plan.h"

namespace downshift::plan {

FeatureRow formatless_reads_row();

bool emulates_formatless_reads(const Plan& plan);

// How the format table names a view's format. `unknown` if no read can be emulated for it.
passes::formatless::FormatCode format_code_of(VkFormat format, const passes::Target& target);

// What the driver's features of a format become while formatless reads are emulated or hidden.
VkFormatFeatureFlags2 with_formatless_reads(VkFormat format, VkFormatFeatureFlags2 features,
                                            const Plan& plan, const Settings& settings);

}  // namespace downshift::plan
