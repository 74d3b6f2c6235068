#pragma once

#include <string>
#include <vector>

#include "tests/support/process.h"

namespace downshift::test {

inline Finished downshift(std::vector<std::string> arguments, const Variables& variables = {}) {
  arguments.insert(arguments.begin(), DOWNSHIFT_COMMAND);
  return run_program(arguments, variables);
}

// See evaluate/main.cpp.
inline constexpr const char* evaluate = DOWNSHIFT_EVALUATE;

// `arguments`, and then a program that runs one silent shader and goes on to run a shell script.
inline std::vector<std::string> with_script(std::vector<std::string> arguments,
                                            const std::string& script) {
  arguments.insert(arguments.end(),
                   {"--", "sh", "-c", "\"$0\" 0 >/dev/null && " + script, evaluate});
  return arguments;
}

// Runs in a shell the command that is printed `lines_down` lines below `heading`.
inline Finished run_suggested(const std::string& text, const std::string& heading,
                              size_t lines_down = 1) {
  std::string rest = text.substr(text.find(heading));
  for (size_t line = 0; line < lines_down; ++line) {
    rest.erase(0, rest.find('\n') + 1);
  }
  return run_program({"sh", "-c", rest.substr(0, rest.find('\n'))});
}

}  // namespace downshift::test
