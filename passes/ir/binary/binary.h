#pragma once

#include <memory>
#include <optional>
#include <span>

#include "passes/ir/module.h"
#include "passes/ir/transform/entry_points.h"

namespace downshift::ir {

// Throws ir::Error if `words` is malformed. With `only`, the other entry points are dropped.
std::unique_ptr<Module> read(std::span<const uint32_t> words,
                             const std::optional<EntryPointName>& only = {});

// The same for a module that has exported functions in place of entry points.
std::unique_ptr<Module> read_library(std::span<const uint32_t> words);

std::vector<uint32_t> write(const Module& module);

}  // namespace downshift::ir
