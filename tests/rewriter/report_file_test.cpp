// `report_file`.

#include "rewriter/report/report_file.h"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/text.h"
#include "tests/rewriter/shaders.h"

namespace downshift::test {
namespace {

using rewriter::ShaderFate;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Report : public testing::Test {
 protected:
  rewriter::Report read() const { return rewriter::parse_report(read_text(path)); }

  // Writes long records from a new process, whose files may grow to `size_limit`.
  pid_t start_writer(size_t records, rlim_t size_limit = RLIM_INFINITY) const {
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGXFSZ, SIG_IGN);
      const rlimit limit = {size_limit, size_limit};
      setrlimit(RLIMIT_FSIZE, &limit);
      const plan::Settings settings = {.log_level = plan::LogLevel::off, .report_file = path};
      const rewriter::Log log(settings);
      const rewriter::ReportFile file(settings, log);
      for (size_t i = 0; i < records; ++i) {
        file.add(
            rewriter::ShaderRecord{.hash = "0123456789abcdef", .error = std::string(9000, 'x')});
      }
      std::raise(SIGKILL);
    }
    return child;
  }

  TemporaryFolder folder;
  std::string path = folder.path() / "new folder" / "report.jsonl";
};

TEST_F(Report, HoldsThePlanAndEachShaderAtOnce) {
  const Words rewritten = shader_storing("subgroupClusteredAdd(i, 2)");
  Gpu gpu({.force_lower = {Feature::subgroup_clustered}, .settings = {{"report_file", path}}});
  result_of(gpu, rewritten);
  result_of(gpu, shader_storing("i"));
  EXPECT_ANY_THROW(result_of(gpu, Words(rewritten.begin(), rewritten.end() - 1)));
  gpu.take_messages();

  EXPECT_THAT(base::lines_of(read_text(path)), Each(StartsWith(R"({"version":1,"record":")")));
  const rewriter::Report report = read();
  EXPECT_THAT(report.faults, IsEmpty());
  EXPECT_THAT(report.instances.at(0).program, HasSubstr("rewriter_test"));
  const rewriter::DeviceRecord& device = report.plans.at(0);
  EXPECT_EQ(device.subgroup_size, 8u);
  EXPECT_THAT(device.features, Contains(testing::FieldsAre("subgroup_clustered", "emulated",
                                                           "named in force_lower")));

  ASSERT_EQ(report.shaders.size(), 3u);
  const rewriter::ShaderRecord& first = report.shaders[0];
  const Words lowered = gpu.lowered(rewritten).at(0);
  EXPECT_EQ(first.hash, base::shader_hash(rewritten));
  EXPECT_THAT(first.entry_points, ElementsAre(testing::FieldsAre("main", "compute")));
  EXPECT_THAT(first.capabilities, Contains("GroupNonUniformClustered"));
  EXPECT_THAT(first.needs, ElementsAre("subgroup_clustered"));
  EXPECT_THAT(first.passes, Contains("subgroup_clustered"));
  EXPECT_EQ(first.outcome, ShaderFate::rewritten);
  EXPECT_EQ(first.lowered_hash, base::shader_hash(lowered));
  EXPECT_EQ(first.original_bytes, rewritten.size() * 4);
  EXPECT_EQ(first.lowered_bytes, lowered.size() * 4);
  EXPECT_THAT(first.driver_subgroup_size, testing::FieldsAre(8, 8));
  EXPECT_GT(first.microseconds, 0u);
  EXPECT_TRUE(first.uses_subgroups);

  EXPECT_EQ(report.shaders[1].outcome, ShaderFate::unchanged);
  EXPECT_FALSE(report.shaders[1].uses_subgroups);
  EXPECT_EQ(report.shaders[2].outcome, ShaderFate::failed);
  EXPECT_THAT(report.shaders[2].error, HasSubstr("not valid SPIR-V"));
}

TEST_F(Report, TellsThePresentedSubgroupSizeFromTheDrivers) {
  result_of(Gpu({.subgroup_size = 2, .settings = {{"report_file", path}}}),
            shader_storing("gl_SubgroupSize"));
  const rewriter::Report report = read();
  EXPECT_EQ(report.plans.at(0).subgroup_size, 2u);
  EXPECT_EQ(report.plans.at(0).driver_subgroup_size, 8u);
  EXPECT_THAT(report.shaders.at(0).subgroup_size, testing::FieldsAre(2, 2));
  EXPECT_THAT(report.shaders.at(0).driver_subgroup_size, testing::FieldsAre(8, 8));
}

TEST_F(Report, WarnsOnceWhereItCannotWrite) {
  write_text(folder.path() / "file", "");
  for (const auto& [place, cause] :
       std::map<std::string, std::string>{{"/dev/full", "No space left"},
                                          {folder.path(), "Is a directory"},
                                          {folder.path() / "file" / "report", "cannot create"}}) {
    Gpu gpu({.settings = {{"report_file", place}}});
    EXPECT_EQ(result_of(gpu, shader_storing("i")), (Words{0, 1, 2, 3}));
    EXPECT_THAT(gpu.take_messages(),
                ElementsAre(AllOf(HasSubstr("report_file"), HasSubstr(cause))));
  }
}

TEST_F(Report, KeepsEveryRecordOfProcessesThatShareItAndAreKilled) {
  for (const pid_t child :
       {start_writer(20), start_writer(20), start_writer(20), start_writer(20)}) {
    waitpid(child, nullptr, 0);
  }
  const rewriter::Report report = read();
  EXPECT_THAT(report.faults, IsEmpty());
  EXPECT_EQ(report.shaders.size(), 80u);
}

TEST_F(Report, LeavesNoHalfLineWhenSpaceRunsOut) {
  waitpid(start_writer(5, 25000), nullptr, 0);
  const rewriter::Report report = read();
  EXPECT_THAT(report.faults, IsEmpty());
  EXPECT_EQ(report.shaders.size(), 2u);
}

TEST_F(Report, StartsAfreshAfterAHalfLine) {
  path = folder.path() / "torn";
  write_text(path, R"({"version":1,"record":"sha)");
  waitpid(start_writer(1), nullptr, 0);
  const rewriter::Report report = read();
  EXPECT_THAT(report.faults, ElementsAre(StartsWith("line 1:")));
  EXPECT_EQ(report.instances.size(), 1u);
}

TEST(ReportText, ReadsWhatItKnowsAndNamesTheRest) {
  const rewriter::Report report = rewriter::parse_report(
      "\xEF\xBB\xBF"
      R"({"version":1,"record":"shader","hash":"0123456789abcdef","added_later":[1]})"
      "\r\n\r\n"
      R"({"version":1,"record":"added_later"}
         {"version":2,"record":"shader"}
         {"version":1,"record":"shader","hash":"../0123456789abc"}
         {"version":1,"record":"shader","hash":7})");
  EXPECT_EQ(report.shaders.size(), 1u);
  EXPECT_THAT(report.faults, ElementsAre(StartsWith("line 4: its version is 2"),
                                         StartsWith("line 5: a hash"), StartsWith("line 6:")));
}

TEST(ReportText, StaysOneLineOfUtf8WhateverANameHolds) {
  const std::string line = to_json_line(
      rewriter::ShaderRecord{.hash = "0123456789abcdef", .source_file = "a\n\"b\"\xFF"});
  EXPECT_EQ(rewriter::parse_report(line).shaders.at(0).source_file, "a\n\"b\"\xEF\xBF\xBD");
}

}  // namespace
}  // namespace downshift::test
