#pragma once

#include <stdexcept>

namespace downshift::ir {

// A module is malformed, or needs something that cannot be done. The text is for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace downshift::ir
