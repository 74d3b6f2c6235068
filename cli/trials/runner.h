#pragma once

#include <set>
#include <span>

#include "cli/trials/comparer.h"
#include "cli/trials/trial.h"

namespace downshift::cli {

// As in "[2/8] ".
std::string counter_text(size_t number, size_t total);

// Runs an experiment's program, and tells of its progress on the standard error. The files to
// compare are put back after each run, so that every run starts as the first did.
//
// A signal that would end the command waits until this object is gone. So it must outlive the
// trials, whose files would otherwise be left behind.
class Runner {
 public:
  explicit Runner(Experiment experiment);

  // `counter` goes before the line of progress.
  Trial run(const Variant& variant, const std::string& counter = "");
  // Appends a trial for each variant that has none yet, with up to `jobs` running at once.
  void run_rest(std::span<const Variant> variants, unsigned jobs, std::vector<Trial>& trials);

  const Experiment& experiment() const { return experiment_; }
  Comparer& comparer() { return comparer_; }

 private:
  class Started;

  void tell_ending(const Trial& trial, const JobResult& result);

  Experiment experiment_;
  HeldSignals signals_;
  Comparer comparer_;
  std::set<std::string> messages_told_;  // The layer says the same in every run.
};

}  // namespace downshift::cli
