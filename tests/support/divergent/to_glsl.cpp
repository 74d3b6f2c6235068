#include "tests/support/divergent/program.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::test::divergent {
namespace {

constexpr const char* frame = R"(${header}
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = ${workgroup_size}) in;
layout(binding = 0) readonly buffer Input { uint paths[]; };
layout(binding = 1) writeonly buffer Output { uint sums[]; };
const uint SIZE = ${subgroup_size}u;
uint path;
uint sum;
${helpers}
uint scramble(uint x, uint salt) {
  x = (x + 1u) * salt;
  return x ^ (x >> 15);
}
uint choose(uint count, uint salt) {
  path = scramble(path, salt);
  return path % count;
}
uint choose_uniformly(uint count, uint salt) { return scramble(gl_WorkGroupID.x, salt) % count; }

shared uint posts[gl_WorkGroupSize.x];
shared uint counter;
void share(uint distance) {
  posts[gl_LocalInvocationIndex] = sum;
  atomicAdd(counter, sum);
  barrier();
  sum = scramble(sum, counter | 1u) + posts[(gl_LocalInvocationID.x + distance) % posts.length()];
  barrier();
}

${functions}
void main() {
  path = paths[gl_GlobalInvocationID.x];
  sum = path;
  ${prepare}
  function${entry}();
  sums[gl_GlobalInvocationID.x] = sum;
}
)";

std::string to_glsl(const Choice& choice) {
  return (choice.is_uniform ? "choose_uniformly(" : "choose(") + std::to_string(choice.count) +
         "u, " + std::to_string(choice.salt) + "u)";
}

class Printer {
 public:
  explicit Printer(WaterfallExit exit) : exit_(exit) {}

  const std::string& text() const { return text_; }
  bool shares() const { return shares_; }

  void braces(const std::string& head, const Block& block, const std::string& last = "") {
    line(head + " {");
    ++depth_;
    for (const Statement& statement : block) {
      std::visit(*this, statement.node);
    }
    if (!last.empty()) {
      line(last);
    }
    --depth_;
    line("}");
  }

  void operator()(const Apply& node) {
    line("sum = scramble(sum, 2654435761u) + " + substitute(node.operation.glsl, {{"x", "sum"}}) +
         ";");
  }

  void operator()(const Mix& node) {
    line("sum = scramble(sum, " + std::to_string(node.salt) + "u);");
  }

  void operator()(const CountedLoop& node) {
    const std::map<std::string, std::string> names = {{"value", fresh_name()},
                                                      {"salt", std::to_string(node.salt)}};
    line(substitute("uint ${value} = sum;", names));
    braces("[[unroll]] for (int trip = 0; trip < 2; ++trip)", node.body,
           substitute("${value} = scramble(${value}, ${salt}u);", names));
    braces("", node.after, substitute("sum += ${value};", names));
  }

  // Keys are small. With a plain `true` for the flag, spirv-opt makes some nested loops endless.
  void operator()(const Waterfall& node) {
    const bool breaks = exit_ == WaterfallExit::by_break;
    const std::map<std::string, std::string> names = {
        {"key", fresh_name()}, {"done", fresh_name()}, {"choice", to_glsl(node.choice)}};
    line(substitute("const uint ${key} = ${choice};", names));
    line(breaks ? "for (;;)" : substitute("for (bool ${done} = false; !${done};)", names));
    braces(substitute("if (subgroupBroadcastFirst(${key}) == ${key})", names), node.body,
           breaks ? "break;" : substitute("${done} = ${key} < 1000u;", names));
  }

  void operator()(const If& node) {
    braces("if (" + to_glsl(node.choice) + " != 0u)", node.then);
    braces("else", node.otherwise);
  }

  void operator()(const Switch& node) {
    line("switch (" + to_glsl(node.choice) + ") {");
    for (size_t value = 0; value < node.cases.size(); ++value) {
      const bool is_last = value + 1 == node.cases.size();
      braces(is_last ? "default:" : "case " + std::to_string(value) + "u:", node.cases[value]);
      line("break;");
    }
    line("}");
  }

  // Tested at the top: SwiftShader loses values that leave a divergent loop at the bottom.
  void operator()(const Loop& node) {
    braces(substitute(
               "for (uint ${left} = 1u + ${extra}; ${left} != 0u; --${left})",
               {{"left", "left" + std::to_string(depth_)}, {"extra", to_glsl(node.extra_trips)}}),
           node.body);
  }

  void operator()(const Call& node) { line("function" + std::to_string(node.function) + "();"); }

  void operator()(const Share& node) {
    shares_ = true;
    line("share(" + std::to_string(node.distance) + "u);");
  }

  void operator()(Jump jump) {
    static const std::map<Jump, std::string> keywords = {{Jump::break_out, "break;"},
                                                         {Jump::continue_loop, "continue;"},
                                                         {Jump::return_early, "return;"}};
    line(keywords.at(jump));
  }

 private:
  void line(const std::string& code) { text_.append(2 * depth_, ' ').append(code).append("\n"); }

  std::string fresh_name() { return "local" + std::to_string(names_++); }

  WaterfallExit exit_;
  uint32_t names_ = 0;
  std::string text_;
  size_t depth_ = 0;
  bool shares_ = false;
};

}  // namespace

std::string to_glsl(const Program& program, WaterfallExit exit) {
  Printer printer(exit);
  for (size_t index = 0; index < program.functions.size(); ++index) {
    printer.braces("void function" + std::to_string(index) + "()", program.functions[index]);
  }
  return substitute(frame, {{"header", subgroup_glsl_header},
                            {"workgroup_size", std::to_string(program.shape.workgroup_size)},
                            {"subgroup_size", std::to_string(program.shape.subgroup_size)},
                            {"helpers", operation_helpers()},
                            {"functions", printer.text()},
                            {"prepare", printer.shares() ? "counter = 0u; barrier();" : ""},
                            {"entry", std::to_string(program.functions.size() - 1)}});
}

}  // namespace downshift::test::divergent
