#include "plan/rewriter.h"

#include <system_error>
#include <utility>

#include "passes/ir/error.h"
#include "passes/ir/tools.h"
#include "plan/hash.h"
#include "plan/platform.h"
#include "plan/text.h"

namespace downshift::plan {
namespace {

std::string listing_of(std::span<const uint32_t> words) {
  try {
    return ir::disassemble(words);
  } catch (const ir::Error& error) {
    return std::string("; This module cannot be disassembled: ") + error.what() + "\n";
  }
}

std::string describe(std::span<const uint32_t> words, const passes::Stage* stage) {
  const std::string shader = "shader " + shader_hash(words);
  return stage ? shader + ", entry point '" + stage->entry_point + "'" : shader;
}

std::span<const std::string> notes_of(const passes::Outcome& outcome) {
  if (const auto* lowered = std::get_if<passes::Lowered>(&outcome)) {
    return lowered->notes;
  }
  if (const auto* unchanged = std::get_if<passes::Unchanged>(&outcome)) {
    return unchanged->notes;
  }
  return {};
}

}  // namespace

Rewriter::Rewriter(const passes::Options& options, std::string dump_dir, const Log& log)
    : options_(options), dump_dir_(std::move(dump_dir)), log_(log) {}

passes::Outcome Rewriter::lower(std::span<const uint32_t> words) const {
  if (!dump_dir_.empty()) {
    dump(shader_hash(words) + ".original", words);
  }
  passes::Outcome outcome = passes::lower(words, options_);
  report(words, nullptr, outcome);
  return outcome;
}

passes::Outcome Rewriter::lower(std::span<const uint32_t> words, const passes::Stage& stage) const {
  passes::Outcome outcome = passes::lower(words, options_, stage);
  report(words, &stage, outcome);
  return outcome;
}

void Rewriter::report(std::span<const uint32_t> original, const passes::Stage* stage,
                      passes::Outcome& outcome) const {
  if (auto* failure = std::get_if<passes::Failure>(&outcome)) {
    failure->message = describe(original, stage) + ": " + failure->message;
  } else if (const auto* lowered = std::get_if<passes::Lowered>(&outcome)) {
    if (log_.wants(LogLevel::info)) {
      log_.write(LogLevel::info,
                 describe(original, stage) + ": rewritten by " + join(lowered->passes, ", "));
    }
    if (!dump_dir_.empty()) {
      // The variant is named after the result, since an entry point's name may be any text.
      const std::string variant = stage ? "." + shader_hash(lowered->words) : "";
      dump(shader_hash(original) + variant + ".lowered", lowered->words);
    }
  } else if (log_.wants(LogLevel::debug)) {
    const bool waits = std::holds_alternative<passes::NeedsStage>(outcome);
    log_.write(LogLevel::debug, describe(original, stage) +
                                    (waits ? ": to be lowered for each stage" : ": unchanged"));
  }

  if (log_.wants(LogLevel::info)) {
    for (const std::string& note : notes_of(outcome)) {
      log_.write(LogLevel::info, describe(original, stage) + ": " + note);
    }
  }
}

void Rewriter::dump(const std::string& stem, std::span<const uint32_t> words) const {
  const std::string path = dump_dir_ + "/" + stem;
  try {
    create_folders(dump_dir_);
    write_file_atomically(path + ".spv", std::as_bytes(words));
    const std::string listing = listing_of(words);
    write_file_atomically(path + ".spvasm", std::as_bytes(std::span(listing)));
  } catch (const std::system_error& error) {
    if (!has_warned_about_dump_.test_and_set()) {
      log_.write(LogLevel::warning, std::string("dump_dir: ") + error.what());
    }
  }
}

}  // namespace downshift::plan
