#include <exception>
#include <iostream>
#include <string_view>

#include "bench/compare.h"
#include "tests/support/environment.h"

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const bool uses_system_driver = argc == 2 && std::string_view(argv[1]) == "--driver=system";
  if (!uses_system_driver && benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  const downshift::test::IsolatedEnvironment environment;
  if (uses_system_driver) {
    downshift::test::insist_on_system_driver();
  }

  downshift::bench::RatioReporter reporter;
  return benchmark::RunSpecifiedBenchmarks(&reporter) == 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
