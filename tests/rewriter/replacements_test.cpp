// `replace_dir`.

#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "tests/rewriter/shaders.h"

namespace downshift::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Starts from a dump of one shader, which stores 100 plus the sum of a pair of indices.
class Replace : public testing::Test {
 protected:
  Replace() { EXPECT_EQ(result_of(Gpu(options()), code), sums_plus(100)); }

  // The dump goes on being written to the same folder.
  GpuOptions options() const {
    return {.force_lower = {Feature::subgroup_clustered},
            .settings = {{"replace_dir", folder.path()}, {"dump_dir", folder.path()}}};
  }
  static Words sums_plus(uint32_t offset) {
    return {offset + 1, offset + 1, offset + 5, offset + 5};
  }
  fs::path file(const std::string& ending) const {
    return folder.path() / (base::shader_hash(code) + ending);
  }
  void edit(const std::string& ending, const std::string& from, const std::string& to) const {
    write_text(file(ending), replaced(read_text(file(ending)), from, to));
  }
  std::string refusal() const {
    Gpu gpu(options());
    EXPECT_ANY_THROW(result_of(gpu, code));
    return testing::PrintToString(gpu.take_messages());
  }

  TemporaryFolder folder;
  Words code = shader_storing("subgroupClusteredAdd(i, 2) + 100");
};

TEST_F(Replace, LowersAnEditedListingAndKeepsIt) {
  edit(".original.spvasm", "%uint 100", "%uint 200");
  edit(".original.spvasm", "\n", "\r\n");
  write_text(file(".original.spvasm"), "\xEF\xBB\xBF" + read_text(file(".original.spvasm")));
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(result_of(Gpu(options()), code), sums_plus(200));
  }
}

TEST_F(Replace, TakesAnEditOfTheLoweredCode) {
  edit(".lowered.spvasm", "%uint 100", "%uint 300");
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(result_of(Gpu(options()), code), sums_plus(300));
  }
}

TEST_F(Replace, TakesABinaryWhereNothingElseIsRewritten) {
  write_words(file(".spv"), shader_storing("7"));
  const Gpu gpu({.settings = {{"replace_dir", folder.path()}}});
  EXPECT_EQ(result_of(gpu, code), (Words{7, 7, 7, 7}));
  EXPECT_EQ(result_of(gpu, shader_storing("i")), (Words{0, 1, 2, 3}));
}

TEST_F(Replace, PassesOverWhatWasNotEdited) {
  edit(".original.spvasm", "OpReturn", "OpReturn ; Only a comment.");
  const Gpu gpu({.settings = {{"replace_dir", folder.path()}}});
  EXPECT_EQ(result_of(gpu, code), sums_plus(100));
  EXPECT_FALSE(gpu.rewrote(code));
}

TEST_F(Replace, DistrustsLoweredCodeFromOtherSettings) {
  const Words stale = shader_storing("9");
  write_words(file(".lowered.spv"), stale);
  write_text(file(".lowered.spvasm"), ir::disassemble(stale));
  Gpu gpu(options());
  EXPECT_EQ(result_of(gpu, code), sums_plus(100));
  EXPECT_THAT(gpu.take_messages(), ElementsAre(HasSubstr("remove one of the two")));
}

TEST_F(Replace, RefusesAFaultyEditByNameAndLine) {
  const std::string name = file(".original.spvasm");
  edit(".original.spvasm", "OpIAdd", "OpAdd");
  EXPECT_THAT(refusal(), AllOf(HasSubstr(name), HasSubstr("line "), HasSubstr("OpAdd")));
  edit(".original.spvasm", "OpAdd", "OpFAdd");
  EXPECT_THAT(refusal(), AllOf(HasSubstr(name), HasSubstr("floating")));
}

TEST_F(Replace, RefusesTwoEditsUnlessTheyAgree) {
  const Words seven = shader_storing("7");
  write_words(file(".original.spv"), seven);
  edit(".original.spvasm", "%uint 100", "%uint 200");
  EXPECT_THAT(refusal(), HasSubstr("two different edits"));
  write_text(file(".original.spvasm"), ir::disassemble(seven));
  EXPECT_EQ(result_of(Gpu(options()), code), (Words{7, 7, 7, 7}));
}

TEST_F(Replace, WarnsOfWhatItCannotUse) {
  write_words(folder.path() / "fixed.spv", code);
  EXPECT_THAT(Gpu(options()).take_messages(), ElementsAre(HasSubstr("'fixed.spv' is ignored")));
  EXPECT_THAT(Gpu({.settings = {{"replace_dir", "absent"}}}).take_messages(),
              ElementsAre(HasSubstr("`replace_dir`: cannot read 'absent'")));
}

}  // namespace
}  // namespace downshift::test
