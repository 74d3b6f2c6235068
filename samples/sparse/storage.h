#pragma once

#include "samples/sparse/format.h"

namespace downshift::sparse {

// The most numbers in one array. Kernels index with 32 bits, and the host keeps several copies.
inline constexpr uint64_t max_array_size = uint64_t{1} << 26;

// Throws std::runtime_error if `size` is above that.
void require_room(uint64_t size, const std::string& for_what);

// An array that a level of its kind does not have is empty.
struct LevelArrays {
  Array positions;
  Array coordinates;
};

struct Storage {
  std::vector<LevelArrays> levels;
  Array values;  // By position in the last level.
};

// Throws std::runtime_error, saying what to change, if the format cannot hold the matrix.
Storage pack(Matrix matrix, const Format& format);

}  // namespace downshift::sparse
