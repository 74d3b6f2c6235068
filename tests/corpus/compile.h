#pragma once

#include <span>
#include <string_view>

#include "tests/corpus/matrix.h"

namespace downshift::test::corpus {

inline constexpr int most_compile_seconds = 10;
inline constexpr int most_compile_gibibytes = 2;

// Puts this process under those caps, and makes a pipeline of the module's first compute shader.
// `driver` is "radv" or a name for select_driver(). Without a row, the layer is left out. Throws if
// the pipeline is refused; a driver that hits a cap ends the process.
void compile_under_caps(std::span<const uint32_t> words, std::string_view driver, const Row* row);

}  // namespace downshift::test::corpus
