#include <gmock/gmock.h>

#include <spirv/unified1/spirv.hpp11>

#include "passes/ir/binary/tools.h"
#include "samples/runtime/glsl.h"
#include "tests/cli/command.h"
#include "tests/support/dumps.h"
#include "tests/support/environment.h"
#include "tests/support/features.h"

namespace downshift::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST(Command, ExitsWithTwoOnMisuse) {
  for (const std::vector<std::string>& arguments :
       std::vector<std::vector<std::string>>{{},
                                             {"frobnicate"},
                                             {"run"},
                                             {"run", "true"},
                                             {"run", "--hdie=subgroup_vote", "--", "true"},
                                             {"run", "--hide=nothing", "--", "true"},
                                             {"info", "--validate=maybe"},
                                             {"sweep", "true"},
                                             {"sweep", "--sizes=3", "--", "true"},
                                             {"sweep", "--profiles=absent", "--", "true"},
                                             {"sweep", "--subgroup-size=4", "--", "true"},
                                             {"sweep", "--timeout=0", "--", "true"},
                                             {"sweep", "--compare=.", "--", "true"},
                                             {"sweep", "--tolerance=-1", "--", "true"},
                                             {"sweep", "--jobs=0", "--", "true"},
                                             {"sweep", "--junit=absent/a.xml", "--", "true"},
                                             {"bisect", "--against=lanes=4", "--", "true"},
                                             {"bisect", "--against=subgroup_size=3", "--", "true"},
                                             {"bisect"},
                                             {"bisect", "--only-shaders=0123456789", "--", "true"},
                                             {"report", "report.jsonl"},
                                             {"lower", "in.spv"}}) {
    const Finished finished = downshift(arguments);
    EXPECT_EQ(finished.status, 2) << testing::PrintToString(arguments);
    EXPECT_EQ(finished.out, "");
    EXPECT_NE(finished.err, "");
  }
}

TEST(Run, PassesOnArgumentsAndStatus) {
  const Finished finished =
      downshift({"run", "--validate", "--", "sh", "-c", R"(printf '%s|' "$@"; exit 7)", "sh", "a b",
                 "$HOME", "", "--", "[x,y]", "--help"});
  EXPECT_EQ(finished.out, "a b|$HOME||--|[x,y]|--help|");
  EXPECT_EQ(finished.status, 7);
}

TEST(Run, EnablesTheLayerBesideTheUsersOwn) {
  const Finished finished = downshift(
      {"run", "--hide", "subgroup_vote", "--hide=subgroup_quad", "--dump-dir", "a,b", "--", "env"},
      {{"VK_INSTANCE_LAYERS", "VK_LAYER_mine"}, {"VK_LAYER_PATH", "/mine"}});
  EXPECT_THAT(
      finished.out,
      AllOf(HasSubstr("VK_INSTANCE_LAYERS=VK_LAYER_mine:VK_LAYER_DOWNSHIFT_lowering\n"),
            HasSubstr("VK_LAYER_PATH=" + fs::canonical(layer_folder()).string() + ":/mine\n"),
            HasSubstr("VK_DOWNSHIFT_HIDE=subgroup_vote,subgroup_quad\n"),
            HasSubstr("VK_DOWNSHIFT_DUMP_DIR=" + (fs::current_path() / "a,b").string() + "\n")));
}

TEST(Run, EndsWithWhatTheLayerDid) {
  EXPECT_THAT(downshift({"run", "--", evaluate, "i", "i", "subgroupClusteredAdd(i, 2)"}).err,
              testing::EndsWith("downshift: 2 shaders passed through the layer: 1 rewritten "
                                "(subgroup_clustered), 1 unchanged\n"));
  const Finished idle = downshift({"run", "--", evaluate});
  EXPECT_EQ(idle.status, 0);
  EXPECT_THAT(idle.err, HasSubstr("warning: no shader passed through the layer"));
  EXPECT_EQ(downshift({"run", "--log-level=error", "--", evaluate}).err, "");
}

TEST(Run, SaysWhenThereIsNoSuchProgram) {
  const Finished finished = downshift({"run", "--", "no such program"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("cannot run 'no such program'"));
}

TEST(Info, ShowsEachFeatureWithItsReasonEvenUnderTheLayer) {
  const Finished finished =
      downshift({"run", "--hide=subgroup_rotate", "--", DOWNSHIFT_COMMAND, "info"});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("SwiftShader"), ContainsRegex("subgroup_vote +native"),
                    ContainsRegex("subgroup_clustered +emulated +the driver lacks it"),
                    ContainsRegex("subgroup_rotate +unavailable +named in hide")));
}

TEST(Info, PrintsJson) {
  EXPECT_THAT(downshift({"info", "--json", "--force-lower=subgroup_vote"}).out,
              ContainsRegex(R"("subgroup_vote": \{\s+"status": "emulated")"));
}

TEST(Info, SaysWhenThereIsNoDriver) {
  const Finished finished = downshift({"info"}, {{"VK_DRIVER_FILES", "/absent.json"}});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("no Vulkan driver"));
}

class Lower : public testing::Test {
 protected:
  Lower() { write_words(in, words); }

  Finished lower(std::vector<std::string> options = {}) const {
    options.insert(options.begin(), "lower");
    options.insert(options.end(), {in, "-o", out});
    return downshift(options, {{"VK_DRIVER_FILES", "/absent.json"}});
  }

  TemporaryFolder folder;
  fs::path in = folder.path() / "in.spv";
  fs::path out = folder.path() / "out.spv";
  Words words = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
      #extension GL_KHR_shader_subgroup_clustered : require
      layout(binding = 0) buffer Data { uint word; };
      void main() { word = subgroupClusteredAdd(word, 4); })");
};

TEST_F(Lower, CopiesWhatNeedsNothing) {
  EXPECT_EQ(lower({"--validate"}).status, 0);
  EXPECT_EQ(read_words(out), words);
}

TEST_F(Lower, RewritesWhatIsForced) {
  const fs::path dump_dir = folder.path() / "dump";
  EXPECT_EQ(lower({"--force-lower", "subgroup_clustered", "--dump-dir", dump_dir}).status, 0);
  const Words lowered = read_words(out);
  EXPECT_EQ(ir::find_invalidity(lowered), std::nullopt);
  EXPECT_FALSE(features_used_by(lowered).contains(Feature::subgroup_clustered));
  EXPECT_THAT(read_dumps(dump_dir).at(0).lowered, testing::ElementsAre(lowered));
}

TEST_F(Lower, NamesWhatIsWrongWithTheInputAndKeepsTheOutput) {
  const std::string bytes = read_text(in);
  write_text(out, "before");
  for (const auto& [contents, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {"#version 450\n", "magic number"},
           {"\x07\x23\x02\x03", "byte order"},
           {bytes + "x", "multiple of 4"},
           {bytes.substr(0, bytes.size() - 4), "OpFunctionEnd"}}) {
    write_text(in, contents);
    const Finished finished = lower();
    EXPECT_EQ(finished.status, 1) << cause;
    EXPECT_THAT(finished.err, AllOf(HasSubstr(in.string()), HasSubstr(cause)));
    EXPECT_EQ(read_text(out), "before");
  }
}

TEST_F(Lower, ValidatesUnlessToldNotTo) {
  words.at(6) = static_cast<uint32_t>(spv::Capability::Matrix);  // In place of Shader.
  write_words(in, words);
  EXPECT_EQ(lower().status, 1);
  EXPECT_FALSE(fs::exists(out));
  EXPECT_EQ(lower({"--validate=false"}).status, 0);
}

TEST_F(Lower, LowersForTheOnlyEntryPointWithItsDefaults) {
  write_words(in, runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
      #extension GL_KHR_shader_subgroup_arithmetic : require
      layout(local_size_x = 128, local_size_x_id = 0) in;
      layout(binding = 0) buffer Data { uint word; };
      void main() { word = subgroupAdd(word); })"));
  const Finished finished = lower({"--subgroup-size=64"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(ir::disassemble(read_words(out)), HasSubstr("LocalSize 64 1 1"));
  EXPECT_THAT(finished.err, HasSubstr("fixed at their defaults"));
}

TEST_F(Lower, ChoosesAmongEntryPoints) {
  write_words(in, ir::assemble(R"(
               OpCapability Shader
               OpCapability GroupNonUniformVote
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %votes "one"
               OpEntryPoint GLCompute %votes "two"
               OpEntryPoint Vertex %votes "two"
               OpExecutionMode %votes LocalSize 1 1 1
       %void = OpTypeVoid
       %bool = OpTypeBool
       %uint = OpTypeInt 32 0
       %true = OpConstantTrue %bool
   %subgroup = OpConstant %uint 3
       %type = OpTypeFunction %void
      %votes = OpFunction %void None %type
      %entry = OpLabel
        %any = OpGroupNonUniformAny %bool %subgroup %true
               OpReturn
               OpFunctionEnd)",
                               0x10300));
  const auto entry_points_after = [&](std::vector<std::string> options) {
    options.insert(options.end(), {"--force-lower=subgroup_vote", "--validate=false"});
    const Finished finished = lower(options);
    return finished.status == 0 ? ir::disassemble(read_words(out)) : finished.err;
  };
  EXPECT_THAT(entry_points_after({"--entry-point=one"}),
              AllOf(HasSubstr("\"one\""), Not(HasSubstr("\"two\""))));
  EXPECT_THAT(entry_points_after({"--entry-point=two", "--stage=vertex"}),
              AllOf(HasSubstr("OpEntryPoint Vertex"), Not(HasSubstr("GLCompute"))));
  EXPECT_THAT(entry_points_after({"--entry-point=two"}),
              AllOf(HasSubstr("--stage"), HasSubstr("'two' (compute), 'two' (vertex)")));
  EXPECT_THAT(entry_points_after({"--entry-point=three"}), HasSubstr("no such entry point"));
}

TEST_F(Lower, SaysWhichFileItCannotReadOrWrite) {
  out = folder.path() / "absent" / "out.spv";
  EXPECT_THAT(lower().err, HasSubstr("cannot write '" + out.string()));
  in = folder.path();
  EXPECT_THAT(lower().err, HasSubstr("cannot read '" + in.string()));
}

}  // namespace
}  // namespace downshift::test
