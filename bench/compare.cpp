#include "bench/compare.h"

#include <ctime>
#include <iomanip>
#include <ostream>

namespace downshift::bench {

double cpu_seconds_of(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

double cpu_seconds_of_program(const std::vector<std::string>& command,
                              const test::Variables& variables) {
  const test::Finished finished = test::run_program(command, variables);
  if (finished.status != 0) {
    throw std::runtime_error(command.front() + " failed: " + finished.err);
  }
  return finished.cpu_seconds;
}

void compare(benchmark::State& state, const Comparison& comparison) {
  // Drivers compile at the first dispatch.
  comparison.baseline();
  comparison.subject();
  compare_measured(state, {.baseline = [&] { return cpu_seconds_of(comparison.baseline); },
                           .subject = [&] { return cpu_seconds_of(comparison.subject); },
                           .target = comparison.target});
}

void compare_measured(benchmark::State& state, const Measurements& measurements) {
  double baseline = 0;
  double subject = 0;
  while (state.KeepRunning()) {
    baseline += measurements.scale * measurements.baseline();
    subject += measurements.scale * measurements.subject();
  }
  state.counters["baseline"] = {baseline, benchmark::Counter::kAvgIterations};
  state.counters["subject"] = {subject, benchmark::Counter::kAvgIterations};
  state.counters["ratio"] = subject / baseline;
  if (measurements.target) {
    state.counters["target"] = *measurements.target;
  }
}

void RatioReporter::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.counters.contains("ratio") && run.run_type == Run::RT_Iteration) {
      comparisons_.push_back(run);
    }
  }
  ConsoleReporter::ReportRuns(runs);
}

void RatioReporter::Finalize() {
  const auto name_width = static_cast<int>(name_field_width_);
  std::ostream& out = GetOutputStream();
  out << '\n'
      << std::left << std::setw(name_width) << "Milliseconds, unless named" << std::right
      << "     baseline      subject    ratio   target\n"
      << std::fixed;
  for (const Run& run : comparisons_) {
    const double ratio = run.counters.at("ratio");
    out << std::left << std::setw(name_width) << run.benchmark_name() << std::right
        << std::setprecision(3) << std::setw(13) << run.counters.at("baseline").value
        << std::setw(13) << run.counters.at("subject").value << std::setw(9) << ratio;
    if (run.counters.contains("target")) {
      const double target = run.counters.at("target");
      out << std::setw(9) << target << (ratio <= target ? "  met" : "  MISSED");
    }
    out << '\n';
  }
}

}  // namespace downshift::bench
