// Lowers a folder of modules under a matrix of settings, and sorts what goes wrong by cause.

#include <algorithm>
#include <cstring>
#include <ctime>
#include <iostream>

#include "passes/ir/binary/tools.h"
#include "passes/ir/header.h"
#include "tests/corpus/compile.h"
#include "tests/corpus/tally.h"
#include "tests/support/environment.h"
#include "tests/support/offline.h"
#include "tests/support/process.h"

namespace downshift::test::corpus {
namespace {

namespace fs = std::filesystem;
using Arguments = std::span<const std::string>;

constexpr std::string_view usage = R"(Usage: ./dev corpus [--compile DRIVER] FOLDER [ROW...]

Lowers each valid .spv file beneath FOLDER under each row of settings, validates the results, and
groups the refusals by cause. Exits with 1 if a result is invalid or slow, or if a valid module is
called invalid.

With --compile, makes a pipeline of each compute shader that a row rewrites, under caps on time and
memory. DRIVER is swiftshader, radv or system. Exits with 1 if only the layer breaks a cap.

Rows:)";

constexpr double most_lowering_seconds = 2;

struct Module {
  fs::path path;
  std::vector<uint32_t> words;
};

std::vector<Module> valid_modules_in(const fs::path& folder) {
  std::vector<Module> modules;
  size_t files = 0;
  for (const fs::path& path : fs::recursive_directory_iterator(folder)) {
    if (path.extension() == ".spv") {
      ++files;
      Module module{fs::absolute(path), read_words(path)};
      if (!ir::find_invalidity(module.words)) {
        modules.push_back(std::move(module));
      }
    }
  }
  if (modules.empty()) {
    throw std::invalid_argument("there is no valid .spv file in " + folder.string());
  }
  std::ranges::sort(modules, {}, &Module::path);
  std::cout << modules.size() << " of " << files << " modules are valid\n";
  return modules;
}

std::vector<Row> rows_named(Arguments names) {
  const std::vector<Row> all = matrix();
  std::vector<Row> rows;
  for (const std::string& name : names) {
    const auto row = std::ranges::find(all, name, &Row::name);
    rows.push_back(row != all.end() ? *row : throw std::invalid_argument("no row is " + name));
  }
  return names.empty() ? all : rows;
}

struct Results {
  Causes refusals;
  Causes faults;
};

// Returns whether it was rewritten.
bool lower_one(const Module& module, const Row& row, const passes::Options& options,
               Results& results) {
  const std::string name = module.path.filename();
  const std::clock_t start = std::clock();
  const std::vector<passes::Outcome> outcomes = lower_all_stages(module.words, options);
  if (static_cast<double>(std::clock() - start) > most_lowering_seconds * CLOCKS_PER_SEC) {
    results.faults.add("lowering is slow", name, row.name);
  }
  bool is_rewritten = false;
  for (const passes::Outcome& outcome : outcomes) {
    if (const auto* lowered = std::get_if<passes::Lowered>(&outcome)) {
      is_rewritten = true;
      if (const auto fault = ir::find_invalidity(lowered->words)) {
        results.faults.add("invalid result: " + *fault, name, row.name);
      }
    } else if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
      const bool blames_module = failure->message.find("not valid") != std::string::npos ||
                                 failure->message.find("do not fit it") != std::string::npos;
      (blames_module ? results.faults : results.refusals).add(failure->message, name, row.name);
    }
  }
  return is_rewritten;
}

int lower_all(const std::vector<Module>& modules, const std::vector<Row>& rows) {
  Results results;
  for (const Row& row : rows) {
    const passes::Options options = options_of(row);
    const auto rewritten = std::ranges::count_if(
        modules, [&](const Module& module) { return lower_one(module, row, options, results); });
    std::cout << row.name << ": " << rewritten << " rewritten\n" << std::flush;
  }
  results.refusals.print(std::cout, "Modules refused");
  results.faults.print(std::cout, "Faults");
  return results.faults.empty() ? 0 : 1;
}

bool has_rewritten_compute_shader(const Module& module, const passes::Options& options) {
  return ir::read_header(module.words).outline.has_compute_entry_point &&
         std::ranges::any_of(lower_all_stages(module.words, options), [](const auto& outcome) {
           return std::holds_alternative<passes::Lowered>(outcome);
         });
}

int compile_all(const std::vector<Module>& modules, const std::vector<Row>& rows,
                const std::string& driver) {
  const std::string self = fs::read_symlink("/proc/self/exe");
  const auto compile = [&](const Module& module, const std::string& row) {
    return run_program({self, "--compile-one", driver, module.path, row});
  };
  const auto is_killed = [](const Finished& finished) { return finished.status > 128; };
  Results results;
  Causes drivers_own;
  for (const Row& row : rows) {
    const passes::Options options = options_of(row);
    size_t compiled = 0;
    double slowest = 0;
    for (const Module& module : modules) {
      if (!has_rewritten_compute_shader(module, options)) {
        continue;
      }
      const Finished finished = compile(module, row.name);
      const std::string name = module.path.filename();
      if (finished.status == 0) {
        ++compiled;
        slowest = std::max(slowest, finished.cpu_seconds);
      } else if (!is_killed(finished)) {
        results.refusals.add(finished.out, name, row.name);
      } else {
        (is_killed(compile(module, "")) ? drivers_own : results.faults)
            .add(strsignal(finished.status - 128), name, row.name);
      }
    }
    std::cout << row.name << ": " << compiled << " compiled, the slowest in " << slowest << " s\n"
              << std::flush;
  }
  results.refusals.print(std::cout, "Not compiled");
  drivers_own.print(std::cout, "The driver crashes or breaks a cap without the layer too");
  results.faults.print(std::cout, "It does so only with the layer");
  return results.faults.empty() ? 0 : 1;
}

int compile_one(const std::string& driver, const fs::path& file, const std::string& row) try {
  const IsolatedEnvironment environment;
  const std::vector<Row> rows = row.empty() ? std::vector<Row>() : rows_named(std::array{row});
  compile_under_caps(read_words(file), driver, rows.empty() ? nullptr : rows.data());
  return 0;
} catch (const std::runtime_error& error) {
  std::cout << error.what();
  return 1;
}

int run(Arguments arguments) {
  if (arguments.size() == 4 && arguments[0] == "--compile-one") {
    return compile_one(arguments[1], arguments[2], arguments[3]);
  }
  if (arguments.size() >= 3 && arguments[0] == "--compile") {
    const std::vector<Row> rows = rows_named(arguments.subspan(3));
    return compile_all(valid_modules_in(arguments[2]), rows, arguments[1]);
  }
  if (!arguments.empty() && !arguments[0].starts_with('-')) {
    const std::vector<Row> rows = rows_named(arguments.subspan(1));
    return lower_all(valid_modules_in(arguments[0]), rows);
  }
  std::cerr << usage;
  for (const Row& row : matrix()) {
    std::cerr << ' ' << row.name;
  }
  std::cerr << '\n';
  return 2;
}

}  // namespace
}  // namespace downshift::test::corpus

int main(int argc, char** argv) try {
  return downshift::test::corpus::run(std::vector<std::string>(argv + 1, argv + argc));
} catch (const std::exception& error) {
  std::cerr << "corpus: " << error.what() << '\n';
  return 2;
}
