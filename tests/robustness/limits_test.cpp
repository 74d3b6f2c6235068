// Each limit in docs/settings.md, at its edge and past it, in a process with little memory and
// time.

#include "passes/ir/limits.h"

#include <gmock/gmock.h>

#include "passes/lower.h"
#include "tests/robustness/skeleton.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;

Finished run_capped(std::vector<std::string> arguments, const Variables& variables = {}) {
  arguments.insert(arguments.begin(),
                   {"prlimit", "--as=" + std::to_string(512 << 20), "--cpu=20", DOWNSHIFT_COMMAND});
  return run_program(arguments, variables);
}

Finished lower_capped(const Words& module, const std::string& force_lower = "subgroup_clustered") {
  write_words("in.spv", module);
  return run_capped(
      {"lower", "--validate=false", "--force-lower", force_lower, "in.spv", "-o", "/dev/null"});
}

void expect_accepted(const Finished& finished) {
  EXPECT_EQ(finished.status, 0) << finished.err;
}

void expect_refused(const Finished& finished, const std::string& cause, int status = 1) {
  EXPECT_EQ(finished.status, status);
  EXPECT_THAT(finished.err, HasSubstr(cause));
}

// Joins `line("%N", "%N+1")` for each N below `count`.
template <typename Line>
std::string chain(uint32_t count, const Line& line) {
  std::string text;
  for (uint32_t i = 0; i < count; ++i) {
    text += line("%n" + std::to_string(i), "%n" + std::to_string(i + 1)) + "\n";
  }
  return text;
}

using Name = const std::string&;

TEST(Limits, ModuleSize) {
  Words module = shader_with({});
  module.resize(ir::max_module_bytes / sizeof(uint32_t) + 1);
  passes::Options options;
  EXPECT_TRUE(std::holds_alternative<passes::Unchanged>(passes::lower(module, options)));
  options.target.features.erase(Feature::subgroup_clustered);
  EXPECT_EQ(std::get<passes::Failure>(passes::lower(module, options)).message,
            "too large to rewrite: it has more than 64 MiB");
}

TEST(Limits, EndlessFiles) {
  expect_refused(run_capped({"lower", "/dev/zero", "-o", "/dev/null"}), "64 MiB");
  expect_refused(run_capped({"run", "--profile", "/dev/zero", "--", "true"}), "4 MiB", 2);
  expect_refused(run_capped({"run", "--", "true"}, {{"VK_LAYER_SETTINGS_PATH", "/dev/zero"}}),
                 "1 MiB", 2);
}

TEST(Limits, IdBound) {
  constexpr size_t bound_word = 3;
  Words module = shader_with({});
  module[bound_word] = ir::max_id_bound - 1000;
  expect_accepted(lower_capped(module));
  module[bound_word] = ir::max_id_bound;
  expect_refused(lower_capped(module), "more than 4194303 ids");
  module[bound_word] = UINT32_MAX;
  expect_refused(lower_capped(module), "id bound is 4294967295");
  // What needs no rewriting is the driver's to judge.
  expect_accepted(lower_capped(module, "subgroup_quad"));
}

TEST(Limits, Nesting) {
  const auto types = [](uint32_t depth) -> Parts {
    return {.globals = "%n0 = OpTypeFloat 32\n" + chain(depth, [](Name inner, Name outer) {
                         return outer + " = OpTypeStruct " + inner;
                       })};
  };
  const auto calls = [](uint32_t depth) -> Parts {
    const auto caller = [](Name name, Name callee) {
      return action(name, name + "_call = OpFunctionCall %void " + callee);
    };
    return {.code = "%call = OpFunctionCall %void %n0",
            .functions = chain(depth - 1, caller) + action("%n" + std::to_string(depth - 1), "")};
  };
  const auto branches = [](uint32_t depth) -> Parts {
    std::string code = chain(depth, [](Name name, Name inner) {
      return "OpSelectionMerge " + name + "_end None\nOpBranchConditional %true " + inner + " " +
             name + "_end\n" + inner + " = OpLabel";
    });
    while (depth-- > 0) {
      const std::string end = "%n" + std::to_string(depth) + "_end";
      code.append("OpBranch ").append(end).append("\n").append(end).append(" = OpLabel\n");
    }
    return {.code = code};
  };

  for (const auto& [what, nest] : std::map<std::string, Parts (*)(uint32_t)>{
           {"types", types}, {"calls", calls}, {"control flow", branches}}) {
    SCOPED_TRACE(what);
    expect_accepted(lower_capped(shader_with(nest(ir::max_nesting))));
    expect_refused(lower_capped(shader_with(nest(ir::max_nesting + 1))), what);
  }
}

// Each entry point gets its own copy of the functions that it calls.
TEST(Limits, Growth) {
  const auto entry_point = [](Name name, Name /*next*/) {
    return "OpEntryPoint GLCompute %main \"" + name + '"';
  };
  const auto long_line = [](Name /*name*/, Name result) {
    return result + " = OpCompositeConstruct %row" +
           chain(64, [](Name, Name) { return std::string(" %two"); });
  };
  expect_refused(lower_capped(shader_with({.entry_points = chain(2000, entry_point),
                                           .globals = R"(%length = OpConstant %uint 64
                                                         %row = OpTypeArray %uint %length)",
                                           .code = chain(200, long_line)})),
                 "would grow past");
}

}  // namespace
}  // namespace downshift::test
