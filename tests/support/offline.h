#pragma once

#include <span>
#include <vector>

#include "passes/lower.h"

namespace downshift::test {

// Lowers a module as the layer would: whole if it can, and otherwise once for each entry point,
// which gets the flags and specialization of `stage`.
std::vector<passes::Outcome> lower_all_stages(std::span<const uint32_t> words,
                                              const passes::Options& options,
                                              passes::Stage stage = {});

}  // namespace downshift::test
