#pragma once

#include "cli/bisect/minimize.h"
#include "cli/trials/trial.h"
#include "passes/quirks/sites.h"

// What `bisect` can blame, and the settings that confine a run to some of it.
namespace downshift::cli {

// The items of the settings that `only_shaders` limits: features, passes, checks and quirks.
class Rewrites {
 public:
  Rewrites() = default;
  // The report tells which quirks came with an imitated device.
  Rewrites(const plan::Settings& settings, const rewriter::Report& report);

  Suspects names() const;
  plan::Source keeping(plan::Source options, const Suspects& kept) const;

 private:
  std::map<std::string, Suspects> by_setting_;
};

// The shaders that the settings can have affected, in the order that the program created them.
Suspects affected_shaders(const rewriter::Report& subject, const rewriter::Report& baseline);

// The places where a module is relaxed, less those that `mediump_sites` leaves out.
std::vector<passes::quirks::Site> chosen_sites(std::span<const uint32_t> words,
                                               const plan::Settings& settings);

plan::Source only_shaders(const plan::Source& options, const Suspects& shaders);

}  // namespace downshift::cli
