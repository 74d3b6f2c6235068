#pragma once

#include <map>
#include <string>
#include <vector>

namespace downshift::test {

struct Finished {
  int status = 0;  // As a shell reports it: 128 + n after signal n.
  std::string out;
  std::string err;
  double cpu_seconds = 0;
};

using Variables = std::map<std::string, std::string>;

// Runs a program to its end, with `variables` added to this process's environment.
Finished run_program(const std::vector<std::string>& command, const Variables& variables = {});

}  // namespace downshift::test
