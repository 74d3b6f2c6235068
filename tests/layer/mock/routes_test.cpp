// Every way that a shader can take to the driver.

#include <gmock/gmock.h>

#include <array>
#include <bit>

#include "base/hash.h"
#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "tests/layer/mock/shaders.h"
#include "tests/support/dumps.h"

namespace downshift::test::mock {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// Its result depends on the size that a stage asks for, so it waits for a pipeline.
constexpr const char* size_dependent = "subgroupClusteredAdd(word, 2) + gl_SubgroupSize";

struct Way {
  const char* name;
  const char* expression;
  bool is_chained;  // On the stage, rather than in a module.
};

void PrintTo(const Way& way, std::ostream* out) {
  *out << way.name;
}

class Routes : public testing::TestWithParam<Way> {
 protected:
  // The stage asks for 16 lanes.
  VkPipelineShaderStageCreateInfo stage_for(VkShaderStageFlagBits stage,
                                            spv::ExecutionModel model) {
    words = shader_storing(GetParam().expression, stage);
    const passes::Options options = {
        .target = {.features = all_features -
                               FeatureSet{Feature::subgroup_clustered, Feature::subgroup_rotate},
                   .subgroup_sizes = {8, 32}},
        .opt_in = {OptIn::subgroup_size_constant}};
    passes::Outcome outcome = passes::lower(words, options);
    if (std::holds_alternative<passes::NeedsStage>(outcome)) {
      outcome = passes::lower(words, options, {.model = model, .required_subgroup_size = 16});
    }
    const auto* lowered = std::get_if<passes::Lowered>(&outcome);
    expected = lowered ? lowered->words : words;

    code = module_info(words);
    required_size.requiredSubgroupSize = 16;
    required_size.pNext = GetParam().is_chained ? &code : nullptr;
    VkShaderModule module = GetParam().is_chained ? VK_NULL_HANDLE : create_module(session, words);
    VkPipelineShaderStageCreateInfo info = compute_info(module, &required_size).stage;
    info.stage = stage;
    return info;
  }

  VkComputePipelineCreateInfo compute_pipeline() {
    auto info = make<VkComputePipelineCreateInfo>();
    info.stage = stage_for(VK_SHADER_STAGE_COMPUTE_BIT, spv::ExecutionModel::GLCompute);
    return info;
  }

  template <typename Info>
  Info with_stage(VkShaderStageFlagBits bit, spv::ExecutionModel model) {
    stage = stage_for(bit, model);
    auto info = make<Info>();
    info.stageCount = 1;
    info.pStages = &stage;
    return info;
  }

  void TearDown() override {
    EXPECT_THAT(driver.compiled, ElementsAre(expected));
    EXPECT_EQ(driver.modules.size(), GetParam().is_chained ? 0u : 1u) << "temporary modules leak";
    EXPECT_EQ(code.pCode, words.data()) << "the application's struct was written to";
    EXPECT_THAT(session.log(), IsEmpty());
  }

  Driver driver = [] {
    Driver with_rays;
    with_rays.extensions.emplace_back(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
    return with_rays;
  }();
  Session session{driver, {{"passes", "subgroup_size_constant"}, {"validate", "true"}}};
  Words words;
  Words expected;
  VkShaderModuleCreateInfo code{};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required_size =
      make<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>();
  VkPipelineShaderStageCreateInfo stage{};
  VkPipeline pipeline = VK_NULL_HANDLE;
};

TEST_P(Routes, Compute) {
  EXPECT_EQ(create_pipeline(session, compute_pipeline()), VK_SUCCESS);
}

TEST_P(Routes, GraphicsLibrary) {
  auto library = make<VkGraphicsPipelineLibraryCreateInfoEXT>();
  library.flags = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
  auto info = with_stage<VkGraphicsPipelineCreateInfo>(VK_SHADER_STAGE_FRAGMENT_BIT,
                                                       spv::ExecutionModel::Fragment);
  info.pNext = &library;
  EXPECT_EQ(CALL(session, vkCreateGraphicsPipelines, nullptr, 1, &info, nullptr, &pipeline),
            VK_SUCCESS);
}

TEST_P(Routes, GraphicsShaderGroup) {
  const auto group = with_stage<VkGraphicsShaderGroupCreateInfoNV>(VK_SHADER_STAGE_VERTEX_BIT,
                                                                   spv::ExecutionModel::Vertex);
  auto groups = make<VkGraphicsPipelineShaderGroupsCreateInfoNV>();
  groups.groupCount = 1;
  groups.pGroups = &group;
  const auto info = make<VkGraphicsPipelineCreateInfo>(&groups);
  EXPECT_EQ(CALL(session, vkCreateGraphicsPipelines, nullptr, 1, &info, nullptr, &pipeline),
            VK_SUCCESS);
}

TEST_P(Routes, DeferredRayTracing) {
  const auto info = with_stage<VkRayTracingPipelineCreateInfoKHR>(
      VK_SHADER_STAGE_RAYGEN_BIT_KHR, spv::ExecutionModel::RayGenerationKHR);
  auto* operation = std::bit_cast<VkDeferredOperationKHR>(uintptr_t{1});
  const VkResult result = CALL(session, vkCreateRayTracingPipelinesKHR, operation, nullptr, 1,
                               &info, nullptr, &pipeline);
  // Only the application's own structs live long enough for a deferred operation.
  const bool was_copied =
      expected != words && (GetParam().is_chained || driver.modules.at(stage.module) != expected);
  EXPECT_EQ(result, was_copied ? VK_OPERATION_NOT_DEFERRED_KHR : VK_OPERATION_DEFERRED_KHR);
  EXPECT_EQ(driver.deferred_operation, was_copied ? VK_NULL_HANDLE : operation);
}

TEST_P(Routes, RayTracingNV) {
  const auto info = with_stage<VkRayTracingPipelineCreateInfoNV>(
      VK_SHADER_STAGE_RAYGEN_BIT_KHR, spv::ExecutionModel::RayGenerationKHR);
  EXPECT_EQ(CALL(session, vkCreateRayTracingPipelinesNV, nullptr, 1, &info, nullptr, &pipeline),
            VK_SUCCESS);
}

TEST_P(Routes, ExecutionGraph) {
  const auto info = with_stage<VkExecutionGraphPipelineCreateInfoAMDX>(
      VK_SHADER_STAGE_COMPUTE_BIT, spv::ExecutionModel::GLCompute);
  EXPECT_EQ(
      CALL(session, vkCreateExecutionGraphPipelinesAMDX, nullptr, 1, &info, nullptr, &pipeline),
      VK_SUCCESS);
}

TEST_P(Routes, PipelineKey) {
  const VkComputePipelineCreateInfo compute = compute_pipeline();
  const auto info = make<VkPipelineCreateInfoKHR>(&compute);
  auto key = make<VkPipelineBinaryKeyKHR>();
  EXPECT_EQ(CALL(session, vkGetPipelineKeyKHR, &info, &key), VK_SUCCESS);
}

TEST_P(Routes, PipelineBinaries) {
  const VkComputePipelineCreateInfo compute = compute_pipeline();
  const auto pipeline_info = make<VkPipelineCreateInfoKHR>(&compute);
  auto info = make<VkPipelineBinaryCreateInfoKHR>();
  info.pPipelineCreateInfo = &pipeline_info;
  auto binaries = make<VkPipelineBinaryHandlesInfoKHR>();
  EXPECT_EQ(CALL(session, vkCreatePipelineBinariesKHR, &info, nullptr, &binaries), VK_SUCCESS);
}

TEST_P(Routes, ShaderObject) {
  compute_pipeline();
  required_size.pNext = nullptr;
  const VkShaderCreateInfoEXT info = shader_object_info(words, &required_size);
  VkShaderEXT shader = VK_NULL_HANDLE;
  EXPECT_EQ(CALL(session, vkCreateShadersEXT, 1, &info, nullptr, &shader), VK_SUCCESS);
}

INSTANTIATE_TEST_SUITE_P(
    , Routes,
    testing::Values(Way{"UntouchedModule", "1", false}, Way{"UntouchedChained", "1", true},
                    Way{"LoweredChained", "subgroupClusteredAdd(word, 2)", true},
                    Way{"PerStageModule", size_dependent, false},
                    Way{"PerStageChained", size_dependent, true}),
    testing::PrintToStringParamName());

TEST(Linking, LeavesIgnoredStagesUnread) {
  Driver driver{
      .more_commands = {COMMAND(vkCreateGraphicsPipelines, [](auto...) { return VK_SUCCESS; })}};
  Session session(driver);
  VkPipeline pipeline = VK_NULL_HANDLE;
  auto libraries = make<VkPipelineLibraryCreateInfoKHR>();
  libraries.libraryCount = 1;
  libraries.pLibraries = &pipeline;
  auto info = make<VkGraphicsPipelineCreateInfo>(&libraries);
  info.stageCount = 1;
  info.pStages = std::bit_cast<const VkPipelineShaderStageCreateInfo*>(uintptr_t{8});
  EXPECT_EQ(CALL(session, vkCreateGraphicsPipelines, nullptr, 1, &info, nullptr, &pipeline),
            VK_SUCCESS);
}

TEST(KeptCode, IsLoweredForEachStageAndDumpedAsVariants) {
  const TemporaryFolder dump_dir;
  Driver driver;
  Session session(driver, {{"passes", "subgroup_size_constant"}, {"dump_dir", dump_dir.path()}});
  VkShaderModule module = create_module(session, shader_storing(size_dependent));
  const Words& placeholder = driver.modules.at(module);
  EXPECT_EQ(ir::find_invalidity(placeholder), std::nullopt);
  EXPECT_THAT(ir::disassemble(placeholder), Not(HasSubstr("GroupNonUniform")));

  auto required = make<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>();
  for (const uint32_t size : {8u, 16u}) {
    required.requiredSubgroupSize = size;
    ASSERT_EQ(create_pipeline(session, compute_info(module, &required)), VK_SUCCESS);
  }
  EXPECT_NE(driver.compiled.at(0), driver.compiled.at(1));
  EXPECT_THAT(read_dumps(dump_dir.path()).at(0).lowered,
              testing::UnorderedElementsAreArray(driver.compiled));

  // A driver may use the handle again, and it must not bring the old code back.
  CALL(session, vkDestroyShaderModule, module, nullptr);
  driver.last_handle = 0;
  const Words plain = shader_storing("1");
  ASSERT_EQ(create_module(session, plain), module);
  ASSERT_EQ(create_pipeline(session, compute_info(module)), VK_SUCCESS);
  EXPECT_EQ(driver.compiled.back(), plain);
}

// A route that is newer than the layer would hand the driver the placeholder itself.
TEST(KeptCode, LeavesTheDriverNoEntryPointToRunByMistake) {
  Driver driver;
  Session session(driver, {{"passes", "subgroup_size_constant"}});
  VkShaderModule module = create_module(session, shader_storing(size_dependent));
  const std::string placeholder = ir::disassemble(driver.modules.at(module));
  EXPECT_THAT(placeholder, HasSubstr("Downshift placeholder"));
  EXPECT_THAT(placeholder, Not(HasSubstr("\"main\"")));
}

TEST(KeptCode, IsLoweredOnceForPipelinesWithEqualStages) {
  Driver driver;
  Session session(driver, {{"passes", "subgroup_size_constant"}, {"log_level", "info"}});
  VkShaderModule module = create_module(session, shader_storing(size_dependent));
  auto required = make<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>();
  for (const uint32_t size : {8u, 16u, 8u, 16u}) {
    required.requiredSubgroupSize = size;
    ASSERT_EQ(create_pipeline(session, compute_info(module, &required)), VK_SUCCESS);
  }
  const std::vector<Words>& compiled = driver.compiled;
  EXPECT_NE(compiled.at(0), compiled.at(1));
  EXPECT_THAT(compiled, ElementsAre(compiled[0], compiled[1], compiled[0], compiled[1]));
  EXPECT_THAT(session.log(), Not(testing::ContainsRegex("(rewritten by.*){3}")));
}

// Lowering uses up the first stage's constants. That must not cost the second stage its own.
TEST(KeptCode, PassesNothingFromAStageThatFailsToTheNext) {
  Driver driver;
  Session session(driver);
  const Words narrow = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      #extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
      layout(constant_id = 0) const uint8_t step = uint8_t(1);
      layout(binding = 0) buffer Data { uint word; };
      void main() { word = uint8_t(word) + step; })");
  const VkSpecializationInfo constants{};
  std::array infos = {compute_info(create_module(session, narrow)),
                      compute_info(create_module(session, shader_storing("1")))};
  infos[0].stage.pSpecializationInfo = infos[1].stage.pSpecializationInfo = &constants;
  ASSERT_EQ(create_pipeline(session, infos[0]), VK_SUCCESS);
  ASSERT_EQ(driver.specialized_stages, 0U);

  driver.room_for_modules = 0;
  std::array<VkPipeline, 2> pipelines{};
  EXPECT_EQ(
      CALL(session, vkCreateComputePipelines, nullptr, 2, infos.data(), nullptr, pipelines.data()),
      VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_EQ(driver.specialized_stages, 1U);
}

class Failures : public testing::Test {
 protected:
  Failures() { bad.pop_back(); }

  void TearDown() override {
    EXPECT_THAT(session.log(), HasSubstr("error: shader " + base::shader_hash(bad)));
  }

  Driver driver;
  Session session{driver, {{"passes", "subgroup_size_constant"}, {"validate", "true"}}};
  Words good = shader_storing(size_dependent);
  Words bad = good;
};

TEST_F(Failures, MakeNoModule) {
  EXPECT_EQ(create_module(session, bad), VK_NULL_HANDLE);
  EXPECT_THAT(driver.modules, IsEmpty());
}

TEST_F(Failures, CostOnlyTheirOwnPipelinesAndLeaveNoTemporaryModule) {
  const VkShaderModuleCreateInfo code = module_info(bad);
  const auto derived_from = [&](int32_t parent, VkComputePipelineCreateInfo info) {
    info.flags = VK_PIPELINE_CREATE_DERIVATIVE_BIT;
    info.basePipelineIndex = parent;
    return info;
  };
  const VkComputePipelineCreateInfo sound = compute_info(create_module(session, good));
  std::array infos = {compute_info(VK_NULL_HANDLE, &code), sound, sound, derived_from(0, sound),
                      derived_from(2, sound)};
  std::array<VkPipeline, infos.size()> pipelines{};
  const auto create = [&] {
    pipelines.fill(std::bit_cast<VkPipeline>(uintptr_t{99}));
    return CALL(session, vkCreateComputePipelines, nullptr, infos.size(), infos.data(), nullptr,
                pipelines.data());
  };
  EXPECT_EQ(create(), VK_ERROR_UNKNOWN);
  const auto before_last = [&](uintptr_t steps) {
    return std::bit_cast<VkPipeline>(driver.last_handle - steps);
  };
  EXPECT_THAT(pipelines,
              ElementsAre(nullptr, before_last(2), before_last(1), nullptr, before_last(0)));
  EXPECT_EQ(driver.parents.back(), 1);
  EXPECT_EQ(driver.modules.size(), 1u);

  std::swap(infos[0], infos[1]);
  infos[1].flags = VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT;
  EXPECT_EQ(create(), VK_ERROR_UNKNOWN);
  EXPECT_THAT(pipelines, ElementsAre(before_last(0), nullptr, nullptr, nullptr, nullptr));
}

TEST_F(Failures, LeaveTheFirstNullShaderObjectAtTheCulprit) {
  const std::array infos = {shader_object_info(good), shader_object_info(bad),
                            shader_object_info(good)};
  std::array<VkShaderEXT, 3> shaders{};
  EXPECT_EQ(CALL(session, vkCreateShadersEXT, 3, infos.data(), nullptr, shaders.data()),
            VK_ERROR_UNKNOWN);
  EXPECT_THAT(shaders, ElementsAre(testing::NotNull(), nullptr, nullptr));
}

}  // namespace
}  // namespace downshift::test::mock
