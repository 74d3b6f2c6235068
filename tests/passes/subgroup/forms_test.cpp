// The ways in which an application can write and create one and the same shader.

#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "tests/passes/subgroup/batch.h"
#include "tests/support/assembly.h"
#include "tests/support/features.h"

namespace downshift::test {
namespace {

using enum Feature;
using runtime::SpirvVersion;

GpuOptions basic_only() {
  return {.force_lower = subgroup_features};
}

GpuOptions without_arithmetic() {
  return {.force_lower = {subgroup_arithmetic, subgroup_clustered, subgroup_rotate}};
}

Case only(const Cases& cases, std::string_view text) {
  return matching(cases, text).front();
}

Case respelled(Case one, std::string glsl) {
  one.glsl = std::move(glsl);
  return one;
}

Cases a_few_cases() {
  const Cases all = typed_cases(uint_type, 1) + ballot_cases();
  return {only(all, "InclusiveAdd"), only(all, "ClusteredMax"), only(all, "subgroupRotate"),
          only(all, "subgroupBallot(")};
}

TEST(Forms, EverySpirvVersion) {
  const Gpu gpu(basic_only());
  for (const SpirvVersion version : {SpirvVersion::v1_3, SpirvVersion::v1_4, SpirvVersion::v1_6}) {
    check_lowered_in_compute(gpu, a_few_cases(), {.version = version});
  }
}

TEST(Forms, RequiredSizeAndFullSubgroups) {
  check_lowered_in_compute(
      Gpu(without_arithmetic()), a_few_cases(),
      {.stage = {.required_subgroup_size = current_driver().lanes,
                 .flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT}});
}

TEST(Forms, VaryingSize) {
  check_lowered_in_compute(
      Gpu(without_arithmetic()), a_few_cases(),
      {.stage = {.flags = VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT}});
}

TEST(Forms, ClusterSizeFromASpecializationConstant) {
  // GLSL's own functions take only a literal size.
  constexpr const char* declarations = R"(
#extension GL_EXT_spirv_intrinsics : require
layout(constant_id = 7) const uint cluster = 1u;
spirv_instruction(capabilities = [67], id = 349)
uint add(uint scope, spirv_literal uint operation, uint x, uint cluster_size);
spirv_instruction(extensions = ["SPV_KHR_subgroup_rotate"], capabilities = [6026], id = 4431)
uint rotate(uint scope, uint x, uint delta, uint cluster_size);
)";
  for (const GpuOptions& options : {without_arithmetic(), basic_only()}) {
    const Gpu gpu(options);
    for (uint32_t size = 1; size <= current_driver().lanes; size *= 2) {
      const Cases cases = {respelled(only(arithmetic_cases(uint_type, size), "ClusteredAdd"),
                                     "add(3u, 3u, x, cluster)"),
                           respelled(only(move_cases(uint_type, size), "ClusteredRotate"),
                                     "rotate(3u, x, common_pick, cluster)")};
      check_lowered_in_compute(gpu, cases,
                               {.declarations = declarations,
                                .stage = {.specialization = {{7, runtime::bytes_of(size)}}}});
    }
  }
}

class WorkgroupMemory : public testing::TestWithParam<const char*> {};

std::vector<const char*> workgroup_memory_declarations() {
  std::vector<const char*> declarations = {"shared uint kept[64];", R"(
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
shared uint kept[64];)"};
  if (driver_abilities().explicit_layout.workgroupMemoryExplicitLayout == VK_TRUE) {
    // Blocks alias each other, so the emulation has to find room beyond this one.
    declarations.push_back(R"(
#extension GL_EXT_shared_memory_block : require
shared Block { uint kept[64]; };)");
  }
  return declarations;
}

TEST_P(WorkgroupMemory, OfTheApplicationSurvivesEmulation) {
  const auto pick = [](const std::string& glsl) -> Cases {
    return {{{}, glsl, bool_type, uint_type, [](const Lane& lane) { return Value{lane.pick}; }}};
  };
  check_lowered_in_compute(Gpu(basic_only()),
                           pick("kept[gl_LocalInvocationIndex] = pick") + a_few_cases() +
                               pick("kept[gl_LocalInvocationIndex]"),
                           {.declarations = GetParam()});
}

INSTANTIATE_TEST_SUITE_P(, WorkgroupMemory, testing::ValuesIn(workgroup_memory_declarations()));

// NoContraction is invalid beside this execution mode.
TEST(Forms, FloatSumUnderAFastMathDefault) {
  const Words code =
      AssemblyKernel{
          .capabilities = {"FloatControls2", "GroupNonUniformArithmetic"},
          .extensions = R"(OpExtension "SPV_KHR_float_controls2")",
          .annotations = "OpExecutionModeId %main FPFastMathDefault %float %may_contract",
          .declarations = R"(%float = OpTypeFloat 32
                         %one = OpConstant %float 1
                         %subgroup = OpConstant %uint 3
                         %may_contract = OpConstant %uint 0x10000)",
          .body = "%sum = OpGroupNonUniformFAdd %float %subgroup Reduce %one"}
          .assemble();
  const passes::Outcome outcome = passes::lower(
      code,
      {.target = {.features = all_features - FeatureSet{subgroup_arithmetic, subgroup_clustered}}},
      {});
  const Words& lowered = std::get<passes::Lowered>(outcome).words;
  EXPECT_EQ(ir::find_invalidity(lowered), std::nullopt);
  EXPECT_THAT(ir::disassemble(lowered), testing::HasSubstr("FPFastMathMode None"));
}

// GLSL's ARB functions would bring in 64-bit integers, which SwiftShader lacks.
constexpr const char* legacy_declarations = R"(
#extension GL_EXT_spirv_intrinsics : require
#extension GL_ARB_shader_group_vote : require
#define BALLOT_KHR extensions = ["SPV_KHR_shader_ballot"], capabilities = [4423]
spirv_instruction(BALLOT_KHR, id = 4421) uvec4 ballot(bool x);
spirv_instruction(BALLOT_KHR, id = 4422) float read_first(float x);
spirv_instruction(BALLOT_KHR, id = 4432) float read_lane(float x, uint lane);
spirv_decorate(BALLOT_KHR, 11, 4417) spirv_storage_class(1) uvec4 ge_mask;
spirv_decorate(BALLOT_KHR, 11, 4420) spirv_storage_class(1) uvec4 lt_mask;
)";

Cases legacy_cases() {
  const Cases all = move_cases(float_type, 1) + ballot_cases();
  return {respelled(only(all, "subgroupBallot("), "ballot(x)"),
          respelled(only(all, "BroadcastFirst"), "read_first(x)"),
          respelled(only(all, "subgroupBroadcast(x, common_pick)"), "read_lane(x, common_pick)"),
          respelled(only(all, "GeMask"), "ge_mask"),
          respelled(only(all, "LtMask"), "lt_mask"),
          respelled(only(all, "subgroupAll("), "allInvocationsARB(x)"),
          respelled(only(all, "subgroupAny("), "anyInvocationARB(x)"),
          respelled(only(move_cases(bool_type, 1), "AllEqual"), "allInvocationsEqualARB(x)")};
}

TEST(LegacyForms, WithoutBallotsAndVotes) {
  const Gpu gpu({.force_lower = {subgroup_ballot, subgroup_vote}});
  check_lowered_in_compute(gpu, legacy_cases(), {.declarations = legacy_declarations});
}

TEST(LegacyForms, OnABasicDevice) {
  check_lowered_in_compute(Gpu(basic_only()), legacy_cases(),
                           {.declarations = legacy_declarations});
}

TEST(LegacyForms, InAVulkan10Application) {
  for (const FeatureSet forced : {FeatureSet{subgroup_vote}, {subgroup_ballot, subgroup_vote}}) {
    const Gpu gpu({.force_lower = forced, .api_version = VK_API_VERSION_1_0});
    check_lowered_in_compute(gpu, legacy_cases(),
                             {.version = SpirvVersion::v1_0, .declarations = legacy_declarations});
  }
}

}  // namespace
}  // namespace downshift::test
