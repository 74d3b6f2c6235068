// `downshift lower`: rewrites one file, without a driver.

#include <array>
#include <cstring>
#include <stdexcept>

#include "cli/commands.h"
#include "plan/plan.h"
#include "plan/rewriter.h"

namespace downshift::cli {
namespace {

std::vector<uint32_t> read_spirv(const std::string& path) {
  const std::string bytes = plan::read_file(path);
  const auto not_spirv = [&](const std::string& cause) {
    return std::runtime_error(path + " is not valid SPIR-V: " + cause);
  };
  if (bytes.size() < sizeof(uint32_t)) {
    throw not_spirv(bytes.empty() ? "it is empty" : "it is too short to hold a header");
  }
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(uint32_t));
  if (words.front() == __builtin_bswap32(spv::MagicNumber)) {
    throw not_spirv("its byte order is not this machine's, which Vulkan requires");
  }
  if (words.front() != spv::MagicNumber) {
    throw not_spirv("it does not begin with the magic number. Compile or assemble it first");
  }
  if (bytes.size() % sizeof(uint32_t) != 0) {
    throw not_spirv("its size, " + std::to_string(bytes.size()) + " bytes, is not a multiple of 4");
  }
  return words;
}

}  // namespace

void lower(const plan::Source& options, const LowerPaths& paths) {
  // The environment and the settings file are left out, so that a build rule always gives the same.
  const plan::Source defaults = {.assignments = {{"validate", "true", "the default"}}};
  const plan::Settings settings = plan::resolve(std::array{options, defaults}).settings;
  const plan::Log log(settings);
  const plan::Rewriter rewriter(plan::make_plan(plan::complete_device(), settings).lowering,
                                settings.dump_dir, log);

  const std::vector<uint32_t> words = read_spirv(paths.input);
  const passes::Outcome outcome = rewriter.lower(words);
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw std::runtime_error(paths.input + ": " + failure->message);
  }
  if (std::holds_alternative<passes::NeedsStage>(outcome)) {
    throw std::runtime_error(paths.input +
                             ": the result depends on the pipeline that uses this shader; try "
                             "`downshift run --dump-dir` on the program");
  }
  const auto* lowered = std::get_if<passes::Lowered>(&outcome);
  plan::write_file_atomically(paths.output,
                              std::as_bytes(std::span(lowered ? lowered->words : words)));
}

}  // namespace downshift::cli
