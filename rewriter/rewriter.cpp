#include "rewriter/rewriter.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/text.h"
#include "passes/enforce/enforce.h"
#include "passes/ir/error.h"
#include "rewriter/shader_summary.h"

namespace downshift::rewriter {
namespace {

using Words = std::span<const uint32_t>;

// Stands among the names of the passes.
constexpr std::string_view replacement_pass = "replace_dir";

}  // namespace

struct Rewriter::Job {
  Words original;
  const passes::Stage* stage;
  std::string hash;
  std::vector<std::string> names;
  const passes::Options& options;
  std::optional<Replacement> new_input;
  std::optional<Replacement> new_output;

  Words input() const { return new_input ? Words(new_input->words) : original; }

  std::string replaced_by() const {
    const std::optional<Replacement>& last = new_output ? new_output : new_input;
    return last ? last->path : "";
  }

  std::string subject() const {
    const auto [file, entry_points] = summarize(original);
    std::string text = shader_title(hash, names) + (file.empty() ? "" : " (" + file + ")");
    if (stage || entry_points.size() == 1) {
      text += ", entry point '" + (stage ? stage->entry_point : entry_points.front().name) + "'";
    }
    return base::printable(text);
  }
};

Rewriter::Rewriter(passes::Options selected, passes::Options exempt, const Workspace& workspace)
    : selected_(std::move(selected)), exempt_(std::move(exempt)), workspace_(workspace) {}

passes::Outcome Rewriter::lower(Words words) const {
  return lower_and_tell(words, nullptr);
}

passes::Outcome Rewriter::lower(Words words, const passes::Stage& stage) const {
  return lower_and_tell(words, &stage);
}

passes::Outcome Rewriter::lower_quietly(Words words, const passes::Stage* stage,
                                        std::optional<Listing> assumed) const {
  const std::string hash = base::shader_hash(words);
  Job job{words, stage, hash, {}, workspace_.names.selects(hash, assumed) ? selected_ : exempt_};
  return lower_with_replacements(job);
}

passes::Outcome Rewriter::lower_and_tell(Words words, const passes::Stage* stage) const {
  const auto& [settings, log, replacements, dump, report, names, findings] = workspace_;
  const std::string hash = base::shader_hash(words);
  const bool is_selected = names.selects(hash);
  Job job{words, stage, hash, names.of(hash), is_selected ? selected_ : exempt_};
  if (dump.is_wanted()) {
    dump.save(original_stem(hash), words, Dump::Existing::keep);
  }

  const auto start = std::chrono::steady_clock::now();
  passes::Outcome outcome = lower_with_replacements(job);
  const auto time = std::chrono::steady_clock::now() - start;

  if (report.is_wanted()) {
    ShaderRecord record = record_of(job.input(), job.options, stage, outcome);
    record.hash = hash;
    record.names = job.names;
    record.error = log.spelled(record.error);
    for (std::vector<std::string>* texts : {&record.notes, &record.unchecked}) {
      std::ranges::transform(*texts, texts->begin(), [this](const std::string& text) {
        return workspace_.log.spelled(text);
      });
    }
    record.selected = is_selected;
    record.replaced_by = job.replaced_by();
    record.original_bytes = words.size_bytes();
    record.microseconds = static_cast<uint64_t>(time / std::chrono::microseconds(1));
    report.add(record);
  }
  const auto* lowered = std::get_if<passes::Lowered>(&outcome);
  if (lowered && dump.is_wanted()) {
    // A variant is named after the result, since an entry point's name may be any text. That also
    // keeps the dump from overwriting an edit in `replace_dir`.
    if (stage || replacements.has_files()) {
      dump.save(lowered_stem(hash, base::shader_hash(lowered->words)), lowered->words,
                Dump::Existing::keep);
    } else {
      dump.save(lowered_stem(hash), lowered->words, Dump::Existing::overwrite);
    }
  }
  tell_log(job, outcome);
  if (auto* failure = std::get_if<passes::Failure>(&outcome)) {
    failure->message = job.subject() + ": " + log.spelled(failure->message);
  }
  return outcome;
}

passes::Outcome Rewriter::lower_with_replacements(Job& job) const try {
  const Replacements& replacements = workspace_.replacements;
  job.new_input = replacements.for_original(job.hash, job.original);
  passes::Outcome outcome = job.stage ? passes::lower(job.input(), job.options, *job.stage)
                                      : passes::lower(job.input(), job.options);
  if (auto* unchanged = std::get_if<passes::Unchanged>(&outcome); unchanged && job.new_input) {
    outcome = passes::Lowered{passes::Accepted(std::move(*unchanged)), job.new_input->words};
  }
  auto* lowered = std::get_if<passes::Lowered>(&outcome);
  if (!lowered || !replacements.has_files()) {
    return outcome;
  }

  job.new_output = replacements.for_lowered(
      lowered_stem(job.hash, base::shader_hash(lowered->words)), lowered->words);
  if (job.new_input) {
    lowered->passes.insert(lowered->passes.begin(), replacement_pass);
  } else if (!job.new_output && !job.stage) {
    job.new_output = replacements.for_lowered(lowered_stem(job.hash), lowered->words);
  }
  if (job.new_output) {
    lowered->words = job.new_output->words;
    lowered->passes.push_back(replacement_pass);
  }
  if (job.new_input || job.new_output) {
    passes::reread_needs(lowered->words, lowered->needs);
  }
  return outcome;
} catch (const ir::Error& error) {
  return passes::Failure{error.what()};
}

void Rewriter::tell_log(const Job& job, const passes::Outcome& outcome) const {
  const auto tell = [&](plan::LogLevel level, const std::string& text) {
    if (workspace_.log.wants(level)) {
      workspace_.log.write(level, job.subject() + ": " + text);
    }
  };
  if (const std::string path = job.replaced_by(); !path.empty()) {
    tell(plan::LogLevel::info, "replaced by '" + path + "'");
  }
  if (const auto* lowered = std::get_if<passes::Lowered>(&outcome)) {
    tell(plan::LogLevel::info, "rewritten by " + base::join(lowered->passes, ", "));
  } else if (std::holds_alternative<passes::NeedsStage>(outcome)) {
    tell(plan::LogLevel::debug, "to be lowered for each stage");
  } else if (std::holds_alternative<passes::Unchanged>(outcome)) {
    tell(plan::LogLevel::debug, "unchanged");
  }
  if (const passes::Accepted* accepted = passes::accepted_in(outcome)) {
    if (const auto& rules = job.options.enforced) {
      for (const std::string& warning : warnings_about(job.input(), *rules)) {
        tell(plan::LogLevel::warning, warning);
      }
    }
    for (const std::string& note : accepted->notes) {
      tell(plan::LogLevel::info, note);
    }
    for (const std::string& gap : accepted->unchecked) {
      tell(plan::LogLevel::warning, gap);
    }
  }
}

}  // namespace downshift::rewriter
