#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <optional>

namespace downshift::bench {

double cpu_seconds_of(const std::function<void()>& work);

struct Comparison {
  std::function<void()> baseline;
  std::function<void()> subject;
  std::optional<double> target;  // The most that subject / baseline should be.
};

// Runs the two in turns, so that a busy machine slows both alike, and adds a row to the table of
// ratios. Time is the CPU time of the whole process, which includes a CPU driver's threads.
void compare(benchmark::State& state, const Comparison& comparison);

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
