#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "passes/needs.h"
#include "passes/options.h"

namespace downshift::passes {

// What comes with any shader that the driver can run.
struct Accepted {
  LayerNeeds needs;
  std::vector<std::string> notes;      // What the passes left alone, for the log.
  std::vector<std::string> unchecked;  // What a check that was asked for does not cover, and why.
};

// The driver can have the original bytes.
struct Unchanged : Accepted {};

struct Lowered : Accepted {
  std::vector<uint32_t> words;
  std::vector<std::string_view> passes;  // Those that changed something, in the order they ran.
};

// The result depends on the stage: keep the words, and lower them for each stage that uses them.
struct NeedsStage {};

struct Failure {
  std::string message;  // The cause and what to try. The caller adds which shader it was.
};

using Outcome = std::variant<Unchanged, Lowered, NeedsStage, Failure>;

// Null for NeedsStage and Failure.
const Accepted* accepted_in(const Outcome& outcome);

// Rewrites a module so that all its entry points run on `options.target`. The output depends only
// on the arguments. Throws nothing but std::bad_alloc.
Outcome lower(std::span<const uint32_t> words, const Options& options);

// The same for one stage of a pipeline. Never answers NeedsStage. The result keeps the entry
// point's name, and takes the application's specialization info as it is.
Outcome lower(std::span<const uint32_t> words, const Options& options, const Stage& stage);

}  // namespace downshift::passes
