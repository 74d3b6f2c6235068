#pragma once

#include <memory>
#include <optional>
#include <span>

#include "passes/ir/entry_points.h"
#include "passes/ir/module.h"

namespace downshift::ir {

// Throws ir::Error if `words` is malformed. With `only`, the other entry points are dropped.
std::unique_ptr<Module> read(std::span<const uint32_t> words,
                             const std::optional<EntryPointName>& only = {});

std::vector<uint32_t> write(const Module& module);

}  // namespace downshift::ir
