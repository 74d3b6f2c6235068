#pragma once

#include <stdexcept>
#include <string>

namespace downshift::ir {

// A module is malformed, or needs something that cannot be done. The text is for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A module cannot be read or rewritten, though it may well be valid.
class Unsupported : public Error {
 public:
  using Error::Error;
};

// It is too large in some way. `excess` is a clause that says how.
class LimitError : public Unsupported {
 public:
  explicit LimitError(const std::string& excess) : Unsupported("too large to rewrite: " + excess) {}
};

}  // namespace downshift::ir
