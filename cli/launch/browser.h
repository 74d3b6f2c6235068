#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "cli/subcommand.h"
#include "rewriter/report/records.h"

// What is particular to running Chromium, and the programs that embed or drive it.
namespace downshift::cli {

// Whether the command line names Chromium, or a tool that starts it.
bool names_browser(const Program& program);
// Whether Chromium's GPU process loaded the layer.
bool shows_browser(const rewriter::Report& report);
// Whether the shaders are a browser's, but only those with which it draws, or WebGL's.
bool lacks_webgpu_shaders(const rewriter::Report& report);

// The value of LD_PRELOAD that sends WebGPU through the layer. It names a link in `folder`.
std::string preload_for_browser(const base::Environment& environment,
                                const std::filesystem::path& folder);

// What pages wrote to their console, from the log of --enable-logging=stderr, less the process ids
// and times that differ in every run.
std::string console_messages_in(std::string_view log);

}  // namespace downshift::cli
