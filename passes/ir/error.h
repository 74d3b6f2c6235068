#pragma once

#include <stdexcept>
#include <string>

namespace downshift::ir {

// A module is malformed, or needs something that cannot be done. The text is for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A module is too large in some way, though it may be valid. `excess` is a clause that says how.
class LimitError : public Error {
 public:
  explicit LimitError(const std::string& excess) : Error("too large to rewrite: " + excess) {}
};

}  // namespace downshift::ir
