#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "plan/settings/sources.h"

// What a subcommand is. Each has a file or folder of its own, and a row in main.cpp.
namespace downshift::cli {

// A finding, or a difference between runs, counts as a failure.
enum class ExitStatus { success = 0, failure = 1, misuse = 2 };

// A program and its arguments.
using Program = std::vector<std::string>;

struct Option {
  // Where the value goes. A bool makes a flag. A list may be repeated.
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, double*, unsigned*>;

  std::string names;       // As in "-o,--output". A name with no dash is positional.
  std::string value_name;  // As in "FILE". One that ends in ",..." is split at commas.
  std::string help;
  Target target;
  bool is_required = false;
};

// A subcommand's command line. It is plain data, so that only parser.cpp compiles the parser.
struct Syntax {
  std::vector<Option> options;
  plan::Source* settings = nullptr;  // If set, each of the layer's settings is an option.
  Program* program = nullptr;        // If set, a program must follow "--".
  std::string footer;
  std::vector<std::string> examples;  // Arguments, as in "-- vkcube".
};

class Subcommand {
 public:
  virtual ~Subcommand() = default;

  // Its targets are members of this object, and are filled in before `execute`.
  virtual Syntax syntax() = 0;
  // Throws plan::SettingError for misuse, and std::runtime_error if it fails.
  virtual ExitStatus execute() = 0;
};

}  // namespace downshift::cli
