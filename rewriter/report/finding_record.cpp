// A finding in words, as the log and the command print it.

#include "base/text.h"
#include "rewriter/report/records.h"

namespace downshift::rewriter {

std::string shader_title(const std::string& hash, std::span<const std::string> names) {
  return "shader " + hash + (names.empty() ? "" : " '" + base::printable(names.front()) + "'");
}

std::string text_of(const SourcePosition& position) {
  return position.line == 0 ? position.instruction
                            : base::printable(position.file) + ":" + std::to_string(position.line);
}

std::string text_of(const FindingRecord& finding) {
  const std::string shader = shader_title(finding.shader, finding.shader_names);
  const bool has_line = finding.position.line != 0;
  std::string text = (has_line ? "" : shader + ", ") + text_of(finding.position) + ": " +
                     finding.check + ": " + base::printable(finding.message);
  const size_t more = finding.other_shaders.size();
  const std::string others = more == 0 ? "" : " and " + std::to_string(more) + " more";
  text += "\nIn " + finding.stage + " " + shader + others + ", " +
          (finding.count == 1 ? "once." : std::to_string(finding.count) + " times.");
  if (!finding.advice.empty()) {
    text += "\n" + base::printable(finding.advice);
  }
  if (!has_line) {
    text += "\nFor a file and line, compile it with glslang -g, glslc -g, slangc -g or dxc -Zi.";
  }
  return text;
}

std::string text_of(const DroppedRecord& dropped, std::span<const std::string> names) {
  return shader_title(dropped.shader, names) + ": " + std::to_string(dropped.count) +
         " findings were dropped for lack of room. Fix its other findings, or name fewer `checks`, "
         "and run "
         "it again";
}

}  // namespace downshift::rewriter
