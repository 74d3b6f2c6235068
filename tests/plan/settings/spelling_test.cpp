#include "plan/settings/spelling.h"

#include <gtest/gtest.h>

#include <array>

#include "plan/settings/sources.h"

namespace downshift::plan {
namespace {

TEST(Spelling, RewritesOnlySettings) {
  constexpr std::string_view text =
      "`force_lower = int8,int16`, `validate = true` or `hide`; see `downshift info` and `hide";
  EXPECT_EQ(respell(text, Spelling::setting), text);
  EXPECT_EQ(respell(text, Spelling::option),
            "`--force-lower int8,int16`, `--validate` or `--hide`; see `downshift info` and `hide");
  EXPECT_EQ(respell(text, Spelling::variable),
            "`VK_DOWNSHIFT_FORCE_LOWER=int8,int16`, `VK_DOWNSHIFT_VALIDATE=true` or "
            "`VK_DOWNSHIFT_HIDE`; see `downshift info` and `hide");
}

TEST(Spelling, FollowsTheStrongestSourceInUse) {
  const auto spelling_with = [](const base::Environment& environment, const std::string& file) {
    return resolve(std::array{from_environment(environment), from_file_text(file, "file")})
        .settings.spelling;
  };
  const std::string file = "downshift_lowering.validate = true";
  EXPECT_EQ(spelling_with({}, file), Spelling::setting);
  EXPECT_EQ(spelling_with({{"VK_DOWNSHIFT_HIDE", "int8"}}, file), Spelling::variable);
  EXPECT_EQ(spelling_with({{"VK_DOWNSHIFT_HIDE", "int8"}, {command_variable, "1"}}, file),
            Spelling::option);
}

}  // namespace
}  // namespace downshift::plan
