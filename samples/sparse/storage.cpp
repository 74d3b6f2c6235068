#include "samples/sparse/storage.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>

namespace downshift::sparse {
namespace {

using Indices = std::vector<uint64_t>;

Array narrow(const Indices& indices, uint32_t width, const std::string& what) {
  const uint64_t largest = indices.empty() ? 0 : std::ranges::max(indices);
  const uint32_t needed = std::bit_ceil(static_cast<uint32_t>(std::bit_width(largest)));
  if (needed > width) {
    throw std::runtime_error("the matrix is too large for " + std::to_string(width) + "-bit " +
                             what + ", which would reach " + std::to_string(largest) + ". Use --" +
                             what + ' ' + std::to_string(needed));
  }
  Array array({Kind::unsigned_integer, width}, indices.size());
  for (size_t at = 0; at < indices.size(); ++at) {
    array.set(at, static_cast<Number>(indices[at]));
  }
  return array;
}

// Takes the entries, which are in the order of the levels, down the tree one level at a time.
class Packer {
 public:
  Packer(const Matrix& matrix, const Format& format)
      : matrix_(matrix), format_(format), position_of_(matrix.entries.size()) {}

  LevelArrays descend(size_t depth) {
    const auto [dimension, kind] = format_.levels.at(depth);
    positions_.clear();
    coordinates_.clear();
    if (kind == LevelKind::dense) {
      add_dense(dimension);
    } else if (kind == LevelKind::singleton) {
      add_singleton(dimension);
    } else {
      add_compressed(dimension, format_.levels.back().kind == LevelKind::singleton);
    }
    return {narrow(positions_, format_.position_width, "positions"),
            narrow(coordinates_, format_.coordinate_width, "coordinates")};
  }

  Array values() const {
    Array values(format_.values, level_size_);
    for (size_t index = 0; index < position_of_.size(); ++index) {
      const Entry& entry = matrix_.entries[index];
      try {
        values.set(position_of_[index], entry.value);
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(error.what() + (", the value at " + place_of(entry)) +
                                 ". Choose other --values");
      }
    }
    return values;
  }

 private:
  void add_dense(Dimension dimension) {
    const uint32_t size = matrix_.shape.along(dimension);
    level_size_ *= size;
    require_room(level_size_, "a dense level of a " + to_string(matrix_.shape) + " matrix");
    for (size_t index = 0; index < position_of_.size(); ++index) {
      position_of_[index] = position_of_[index] * size + matrix_.entries[index].along(dimension);
    }
  }

  void add_compressed(Dimension dimension, bool repeats_coordinates) {
    positions_.resize(level_size_ + 1);
    for (size_t index = 0; index < position_of_.size(); ++index) {
      const uint32_t coordinate = matrix_.entries[index].along(dimension);
      uint64_t& siblings = positions_[position_of_[index] + 1];
      if (repeats_coordinates || siblings == 0 || coordinates_.back() != coordinate) {
        coordinates_.push_back(coordinate);
        ++siblings;
      }
      position_of_[index] = coordinates_.size() - 1;
    }
    std::partial_sum(positions_.begin(), positions_.end(), positions_.begin());
    level_size_ = coordinates_.size();
  }

  // A position without an entry gets a zero at coordinate 0.
  void add_singleton(Dimension dimension) {
    coordinates_.resize(level_size_);
    for (size_t index = 0; index < position_of_.size(); ++index) {
      const Entry& entry = matrix_.entries[index];
      uint64_t& coordinate = coordinates_[position_of_[index]];
      const bool is_taken = index > 0 && position_of_[index - 1] == position_of_[index];
      if (is_taken && coordinate != entry.along(dimension)) {
        throw std::runtime_error("a singleton level has no room for the entries at both " +
                                 place_of(matrix_.entries[index - 1]) + " and " + place_of(entry) +
                                 ". Put a compressed level above it");
      }
      coordinate = entry.along(dimension);
    }
  }

  const Matrix& matrix_;
  const Format& format_;
  Indices position_of_;      // Of each entry, in the level that was added last.
  uint64_t level_size_ = 1;  // How many positions that level has.
  Indices positions_;
  Indices coordinates_;
};

}  // namespace

void require_room(uint64_t size, const std::string& for_what) {
  if (size > max_array_size) {
    throw std::runtime_error(for_what + " would take " + std::to_string(size) +
                             " numbers, and an array holds at most " +
                             std::to_string(max_array_size));
  }
}

Storage pack(Matrix matrix, const Format& format) {
  std::ranges::sort(matrix.entries, {}, [&](const Entry& entry) {
    const auto& [outer, inner] = format.levels;
    return std::pair(entry.along(outer.dimension), entry.along(inner.dimension));
  });
  Packer packer(matrix, format);
  return {{packer.descend(0), packer.descend(1)}, packer.values()};
}

}  // namespace downshift::sparse
