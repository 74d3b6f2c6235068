#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>

#include "passes/enforce/rules.h"
#include "passes/ir/header.h"
#include "passes/options.h"

// Refuses the shaders that the presented device could not run. A capable driver would run them.
namespace downshift::passes::enforce {

// The text gives the need, the limit and the remedy.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Verdict { accepted, depends_on_stage };

// Throws Violation if the module breaks a rule, and ir::Error if it is malformed. It reads a copy
// of its own, so the passes never see the specialization that it tries.
Verdict judge(std::span<const uint32_t> words, const ir::Header& header, const Rules& rules,
              const Stage* stage);

}  // namespace downshift::passes::enforce
