#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "passes/enforce/rules.h"
#include "passes/ir/header.h"
#include "passes/options.h"

// Refuses the shaders that the presented device could not run. A capable driver would run them.
namespace downshift::passes::enforce {

// The text gives each need, limit and remedy.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Verdict { accepted, depends_on_stage };

// Throws Violation if the module breaks a rule, and ir::Error if it is malformed. It reads a copy
// of its own, so the passes never see the specialization that it tries.
Verdict judge(std::span<const uint32_t> words, const ir::Header& header, const Rules& rules,
              const Stage* stage);

// One for each capability of an accepted module that the presented device lacks.
std::vector<std::string> warnings_about(std::span<const uint32_t> words, const Rules& rules);

// Every demand of a module, with specialization constants at their defaults. Throws ir::Error.
std::vector<Demand> all_demands_of(std::span<const uint32_t> words);

struct Breach {
  const Demand* demand;
  Objection objection;

  std::string text(const Rules& rules) const;
};

// One for each thing that the device lacks, however many demands lead to it.
std::vector<Breach> breaches_of(std::span<const Demand> demands, const Rules& rules);

}  // namespace downshift::passes::enforce
