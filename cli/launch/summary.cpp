#include "cli/launch/summary.h"

#include "base/text.h"
#include "cli/launch/browser.h"
#include "cli/wording.h"

namespace downshift::cli {

std::string ShaderCounts::text() const {
  std::vector<std::string> parts;
  if (rewritten != 0) {
    parts.push_back(std::to_string(rewritten) + " rewritten");
  }
  if (refused != 0) {
    parts.push_back(std::to_string(refused) + " refused");
  }
  if (findings != 0) {
    parts.push_back(count_of(findings, "finding"));
  }
  return std::to_string(total) + (parts.empty() ? "" : ": ") + base::join(parts, ", ");
}

ShaderCounts count_shaders(const rewriter::Report& report) {
  using enum rewriter::ShaderFate;
  std::map<std::string, std::set<rewriter::ShaderFate>> fates;
  for (const rewriter::ShaderRecord& shader : report.shaders) {
    fates[shader.hash].insert(shader.outcome);
  }
  ShaderCounts counts = {.total = fates.size()};
  for (const auto& [hash, own] : fates) {
    if (own.contains(failed)) {
      ++counts.refused;
    } else if (own.contains(rewritten)) {
      ++counts.rewritten;
    }
  }
  for (const rewriter::FindingRecord& finding : report.findings) {
    counts.findings += finding.suppressed ? 0 : 1;
  }
  return counts;
}

std::string summary_of(const rewriter::Report& report) {
  const auto [total, rewritten, refused, findings] = count_shaders(report);
  std::set<std::string> passes;
  for (const rewriter::ShaderRecord& shader : report.shaders) {
    passes.insert(shader.passes.begin(), shader.passes.end());
  }
  std::vector<std::string> parts;
  if (refused != 0) {
    parts.push_back(std::to_string(refused) + " refused");
  }
  if (rewritten != 0) {
    parts.push_back(std::to_string(rewritten) + " rewritten (" +
                    base::join(std::vector(passes.begin(), passes.end()), ", ") + ")");
  }
  if (const size_t unchanged = total - rewritten - refused; unchanged != 0) {
    parts.push_back(std::to_string(unchanged) + " unchanged");
  }
  return count_of(total, "shader") + " passed through the layer" + (parts.empty() ? "" : ": ") +
         base::join(parts, ", ") + (findings == 0 ? "" : "; " + count_of(findings, "finding")) +
         (lacks_webgpu_shaders(report) ? "; none came from WebGPU" : "");
}

std::optional<std::string> why_shaders_were_missed(const Launch& launch,
                                                   const rewriter::Report& report) {
  if (!launch.has_browser() && shows_browser(report)) {
    return "the program started a browser, whose WebGPU shaders bypass the layer. Add --browser";
  }
  const bool misses_webgpu = lacks_webgpu_shaders(report) &&
                             contains(base::to_lower(base::join(launch.program, " ")), "webgpu");
  if (!report.shaders.empty() && !misses_webgpu) {
    return std::nullopt;
  }
  const std::string opening =
      std::string(report.shaders.empty() ? "no shader" : "no WebGPU shader") +
      " passed through the layer, so nothing was tested. ";
  if (launch.has_browser()) {
    return opening +
           "Chromium needs --enable-unsafe-webgpu, and a --user-data-dir that no running browser "
           "has. The page must create a pipeline before the browser exits";
  }
  if (report.instances.empty()) {
    return opening +
           "The program never loaded the layer: it may not use Vulkan, or may clear its "
           "environment. VK_LOADER_DEBUG=layer shows what the loader did";
  }
  return opening +
         "The program loaded the layer, but stopped before its first shader or opened a driver "
         "directly. If it uses Dawn, add --browser";
}

}  // namespace downshift::cli
