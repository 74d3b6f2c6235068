#include "cli/launch/browser.h"

#include <algorithm>

#include "base/text.h"
#include "cli/launch/environment.h"

namespace downshift::cli {

bool names_browser(const Program& program) {
  const std::set<std::string_view> names = {"chromium", "chrome", "playwright", "puppeteer"};
  const std::string command = base::to_lower(base::join(program, " "));
  return std::ranges::any_of(base::split(command, " \t\n/-_.=;&|()'\""),
                             [&](std::string_view word) { return names.contains(word); });
}

bool shows_browser(const rewriter::Report& report) {
  // Chromium puts its whole command line in place of its name.
  return std::ranges::any_of(report.instances, [](const rewriter::InstanceRecord& instance) {
    return instance.program.find(" --type=gpu-process") != std::string::npos;
  });
}

bool lacks_webgpu_shaders(const rewriter::Report& report) {
  const auto is_from_dawn = [](const rewriter::ShaderRecord& shader) {
    return !shader.entry_points.empty() &&
           shader.entry_points.front().name.starts_with("dawn_entry_point");
  };
  return shows_browser(report) && std::ranges::none_of(report.shaders, is_from_dawn);
}

std::string preload_for_browser(const base::Environment& environment,
                                const std::filesystem::path& folder) {
  // LD_PRELOAD cannot name a path with a space in it, which the installation's may have.
  const std::string link = folder / "libdownshift_browser.so";
  std::filesystem::create_symlink(installed_file(DOWNSHIFT_BROWSER_LIBRARY), link);
  if (link.find_first_of(" :") != std::string::npos) {
    throw std::runtime_error("cannot preload '" + link +
                             "' into the browser; set TMPDIR to a path with no space or colon");
  }
  std::vector<std::string_view> libraries = entries_of(environment, "LD_PRELOAD");
  // A second copy, from an enclosing `downshift run`, would be taken for Dawn by the first.
  std::erase_if(libraries, [](auto path) { return path.ends_with("/libdownshift_browser.so"); });
  libraries.insert(libraries.begin(), link);
  return base::join(libraries, base::path_list_separator);
}

// A message is logged as: [12:12:0101/120000.000000:INFO:CONSOLE:7] "TEXT", source: URL (7)
std::string console_messages_in(std::string_view log) {
  constexpr std::string_view opening = "] \"";
  std::string messages;
  for (size_t at = 0; (at = log.find(":CONSOLE", at)) != std::string_view::npos;) {
    const size_t start = log.find(opening, at);
    at = log.find("\", source: ", start);
    if (at != std::string_view::npos) {
      messages.append(log.substr(0, at).substr(start + opening.size())).append("\n");
    }
  }
  return messages;
}

}  // namespace downshift::cli
