// One small module for each kind of damage that a pass must never meet, with validation off.

#include <gmock/gmock.h>

#include "passes/lower.h"
#include "tests/robustness/skeleton.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;

// Empty if the module was lowered.
std::string refusal_of(const Parts& parts) {
  passes::Options options;
  options.target.features.erase(Feature::subgroup_clustered);
  const passes::Outcome outcome = passes::lower(shader_with(parts), options);
  return std::holds_alternative<passes::Lowered>(outcome)
             ? ""
             : std::get<passes::Failure>(outcome).message;
}

TEST(Damaged, ForwardReferencesThatAreAllowedAreNotDamage) {
  EXPECT_EQ(refusal_of({.globals = R"(OpTypeForwardPointer %link PhysicalStorageBuffer
                                      %node = OpTypeStruct %link
                                      %link = OpTypePointer PhysicalStorageBuffer %node)",
                        .code = R"(%call = OpFunctionCall %void %later
                                           OpBranch %loop
                                   %loop = OpLabel
                                      %i = OpPhi %uint %two %entry %next %loop
                                   %next = OpIAdd %uint %i %two
                                           OpLoopMerge %end %loop None
                                           OpBranchConditional %true %end %loop
                                    %end = OpLabel)",
                        .functions = action("%later", "")}),
            "");
}

TEST(Damaged, DefinitionsInACircle) {
  EXPECT_THAT(refusal_of({.globals = "%array = OpTypeArray %array %two"}),
              HasSubstr("OpTypeArray uses an id that comes later"));
  EXPECT_THAT(refusal_of({.globals = "%c = OpSpecConstantOp %uint IAdd %c %two"}),
              HasSubstr("OpSpecConstantOp uses an id that comes later"));
  EXPECT_THAT(refusal_of({.globals = R"(OpTypeForwardPointer %p PhysicalStorageBuffer
                                        %p = OpTypePointer PhysicalStorageBuffer %p)"}),
              HasSubstr("does not name a buffer pointer to a struct"));
  EXPECT_THAT(refusal_of({.code = "%a = OpCopyObject %uint %b\n%b = OpCopyObject %uint %a"}),
              HasSubstr("uses a value that comes later"));
  EXPECT_THAT(refusal_of({.code = "%a = OpFunctionCall %void %f",
                          .functions = action("%f", "%b = OpFunctionCall %void %main")}),
              HasSubstr("calls itself"));
}

TEST(Damaged, IdsFromElsewhere) {
  EXPECT_THAT(refusal_of({.code = "%a = OpCopyObject %uint %nothing"}), HasSubstr("not defined"));
  EXPECT_THAT(refusal_of({.code = "%a = OpCopyObject %two %two"}),
              HasSubstr("not an earlier type"));
  EXPECT_THAT(refusal_of({.functions = action("%f", "%a = OpCopyObject %uint %sum")}),
              HasSubstr("in another function"));
  EXPECT_THAT(refusal_of({.functions = action("%f", "OpBranch %entry\n%rest = OpLabel")}),
              HasSubstr("names a block of another function"));
  EXPECT_THAT(refusal_of({.entry_points = R"(OpEntryPoint GLCompute %main "other" %sum)"}),
              HasSubstr("not a global variable"));
}

TEST(Damaged, InstructionsOutOfPlace) {
  EXPECT_THAT(refusal_of({.globals = "%a = OpIAdd %uint %two %two"}),
              HasSubstr("outside any function"));
  EXPECT_THAT(refusal_of({.code = "%float = OpTypeFloat 32"}), HasSubstr("inside a block"));
  EXPECT_THAT(refusal_of({.code = "OpSelectionMerge %entry None"}),
              HasSubstr("not followed by a branch"));
}

TEST(Damaged, WhatTheValidatorLetsThrough) {
  EXPECT_THAT(refusal_of({.globals = "%odd = OpTypeInt 16 2"}), HasSubstr("neither signed nor"));
  EXPECT_THAT(refusal_of({.code = "%a = OpSubgroupFirstInvocationKHR %uint %true"}),
              HasSubstr("does not have the type of its value"));
}

TEST(Damaged, CountsThatCannotBe) {
  EXPECT_THAT(refusal_of({.globals = "%v = OpTypeVector %uint 4000000000"}),
              HasSubstr("more than 1024 components"));
  EXPECT_THAT(
      refusal_of({.code = "%a = OpFunctionCall %void %f %two", .functions = action("%f", "")}),
      HasSubstr("wrong number of arguments"));
}

}  // namespace
}  // namespace downshift::test
