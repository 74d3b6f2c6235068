#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <optional>

#include "tests/support/process.h"

namespace downshift::bench {

struct Comparison {
  std::function<void()> baseline;
  std::function<void()> subject;
  std::optional<double> target;  // The most that subject / baseline should be.
};

// Runs the two in turns, so that a busy machine slows both alike, and adds a row to the table of
// ratios. Time is the CPU time of the whole process, which includes a CPU driver's threads.
void compare(benchmark::State& state, const Comparison& comparison);

// For a cost that is not this process's CPU time. Both measure it themselves, in seconds unless the
// benchmark's name says otherwise.
struct Measurements {
  std::function<double()> baseline;
  std::function<double()> subject;
  std::optional<double> target;
  double scale = 1e3;  // From their unit to the table's.
};

void compare_measured(benchmark::State& state, const Measurements& measurements);

double cpu_seconds_of(const std::function<void()>& work);
// Throws unless the program succeeds.
double cpu_seconds_of_program(const std::vector<std::string>& command,
                              const test::Variables& variables = {});

// The usual report, followed by that table.
class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

 private:
  std::vector<Run> comparisons_;
};

}  // namespace downshift::bench
