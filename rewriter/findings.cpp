#include "rewriter/findings.h"

#include <algorithm>

#include "plan/device/stages.h"

namespace downshift::rewriter {
namespace {

SourcePosition position_of(const passes::checks::Location& location) {
  return {location.file, location.line, location.column, location.instruction};
}

// The checks' key is a whole sentence, and the report repeats it in every recurrence.
std::string short_key(const std::string& key) {
  std::vector<uint32_t> characters(key.begin(), key.end());
  return base::shader_hash(characters);
}

}  // namespace

void Findings::add(const std::string& hash, spv::ExecutionModel model,
                   const passes::checks::Finding& finding) {
  const std::string key = short_key(finding.key);
  // Held to the end, so that a count never reaches the report before its finding.
  const std::scoped_lock lock(mutex_);
  if (!is_first(hash, key)) {
    report_.add(RecurrenceRecord{hash, key, finding.count});
    return;
  }
  FindingRecord record = {.check = std::string(name_of(finding.check)),
                          .shader = hash,
                          .shader_names = names_.of(hash),
                          .stage = plan::stage_name(model),
                          .key = key,
                          .position = position_of(finding.location),
                          .message = finding.message,
                          .advice = log_.spelled(finding.advice),
                          .count = finding.count};
  if (finding.related) {
    record.related = position_of(finding.related->location);
    record.related_role = finding.related->role;
  }
  record.suppressed = is_suppressed(record, finding.check);
  report_.add(record);
  if (record.suppressed) {
    log_.write(plan::LogLevel::info, "suppressed: " + text_of(record));
  } else {
    log_.write_finding(text_of(record));
  }
}

void Findings::add_dropped(const std::string& hash, uint64_t count) {
  // Nothing is known of them but the shader, so only a rule for all of it can cover them.
  const std::vector<std::string> names = names_.of(hash);
  if (std::ranges::any_of(settings_.suppressions, [&](const plan::Suppression& rule) {
        return rule == plan::Suppression{.shader = rule.shader} &&
               rule.covers_shader(Check::undefined, hash, names);
      })) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  const DroppedRecord record = {hash, count};
  report_.add(record);
  if (is_first(hash, "")) {
    log_.write(plan::LogLevel::warning, text_of(record, names));
  }
}

// A finding with two ends is suppressed by either.
bool Findings::is_suppressed(const FindingRecord& record, Check check) const {
  return std::ranges::any_of(settings_.suppressions, [&](const plan::Suppression& rule) {
    return rule.covers_shader(check, record.shader, record.shader_names) &&
           (rule.covers_line(record.position.file, record.position.line) ||
            (!record.related_role.empty() &&
             rule.covers_line(record.related.file, record.related.line)));
  });
}

bool Findings::is_first(const std::string& hash, const std::string& key) {
  return told_.emplace(hash, key).second;
}

}  // namespace downshift::rewriter
