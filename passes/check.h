#pragma once

#include <array>
#include <string_view>

#include "passes/enum_set.h"

namespace downshift {

// A rewrite that exposes a shader's own mistakes. `poison` changes results, and the others report.
enum class Check { poison, undefined, bounds, barriers, races, uniformity, precision };

using CheckSet = EnumSet<Check>;

inline constexpr CheckSet reporting_checks = {Check::undefined,  Check::bounds,
                                              Check::barriers,   Check::races,
                                              Check::uniformity, Check::precision};

struct CheckRow {
  std::string_view name;
  std::string_view summary;
};

// In the order of the enum.
inline constexpr auto check_rows = std::to_array<CheckRow>({
    {"poison", "Values that Vulkan leaves undefined become 0xDEADBEEF"},
    {"undefined", "Report an undefined value that reaches memory, an output, an index or a branch"},
    {"bounds", "Report an index outside its array, vector or matrix"},
    {"barriers", "Report a workgroup barrier that only some invocations reach"},
    {"races", "Report conflicting accesses to workgroup memory with no barrier between"},
    {"uniformity", "Report an operand or control flow that must be uniform and is not"},
    {"precision", "Report a result that needs more range or precision than Vulkan promises"},
});

constexpr std::string_view name_of(Check check) {
  return check_rows.at(static_cast<size_t>(check)).name;
}

}  // namespace downshift
