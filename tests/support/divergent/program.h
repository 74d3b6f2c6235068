#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "tests/support/divergent/operations.h"

// Random compute shaders with subgroup operations inside divergent control flow. An invocation has
// two words of state. `path` decides its branches and depends on no other invocation. `sum` feeds
// the subgroup operations and absorbs their results, so any wrong result shows in the output.
namespace downshift::test::divergent {

struct Statement;
using Block = std::vector<Statement>;

// A number below `count`, drawn from an invocation's `path`.
struct Choice {
  uint32_t count;
  bool is_uniform;  // Drawn from the workgroup's index instead, so that no lane diverges.
  uint32_t salt;
};

struct Apply {
  Operation operation;
};

// Changes `sum` with no help from other lanes.
struct Mix {
  uint32_t salt;
};

struct If {
  Choice choice;  // Zero takes `otherwise`.
  Block then;
  Block otherwise;
};

struct Switch {
  Choice choice;
  std::vector<Block> cases;  // One for each value; the last is the default.
};

struct Loop {
  Choice extra_trips;  // Beyond the first.
  Block body;
};

// Two trips, with a hint to unroll them. Each changes a local value, which is added to `sum` only
// when `after` has run too.
struct CountedLoop {
  uint32_t salt;
  Block body;
  Block after;
};

// A waterfall loop: each trip runs `body` for the lanes whose choice is that of the first one left.
struct Waterfall {
  Choice choice;
  Block body;
};

struct Call {
  size_t function;
};

// Every invocation posts its `sum` in workgroup memory and adds it to a counter there. After a
// barrier it reads the counter and the post of the invocation `distance` further on.
struct Share {
  uint32_t distance;
};

enum class Jump { break_out, continue_loop, return_early };

struct Statement {
  std::variant<Apply, Mix, If, Switch, Loop, CountedLoop, Waterfall, Call, Share, Jump> node;
};

struct Shape {
  uint32_t subgroup_size;
  uint32_t workgroup_size;
};

struct Program {
  Shape shape;
  std::vector<Block> functions;  // Each calls only earlier ones. The last is the entry.
};

Program generate(uint64_t seed, Shape shape);

// The same kind of code between barriers, which sit in uniform branches, loops and calls.
Program generate_with_barriers(uint64_t seed, Shape shape);

// A `break` is the usual way, but SwiftShader and spirv-opt both move the code before it out of the
// loop, where more lanes are active.
enum class WaterfallExit { by_flag, by_break };

// The shader reads an invocation's first `path` from binding 0 and writes its `sum` to binding 1.
std::string to_glsl(const Program& program, WaterfallExit exit = WaterfallExit::by_flag);

// What the shader writes if lanes are numbered as invocations are, and reconverge as early as
// structured control flow allows. `input` holds whole workgroups.
std::vector<uint32_t> evaluate(const Program& program, const std::vector<uint32_t>& input);

}  // namespace downshift::test::divergent
