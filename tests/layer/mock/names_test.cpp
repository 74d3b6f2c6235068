// Debug names: where they show, and which shaders they select.

#include <gmock/gmock.h>

#include <array>
#include <bit>

#include "base/hash.h"
#include "tests/layer/mock/shaders.h"

namespace downshift::test::mock {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// What has reached the commands that these tests add to the mock driver.
struct Bound {
  uint64_t object = 0;
  std::set<uint64_t> destroyed;
};

Bound bound;

uint64_t number_of(auto handle) {
  return std::bit_cast<uint64_t>(handle);
}

Commands naming_commands() {
  constexpr auto destroy = [](auto, auto object, auto) {
    if (object) {
      bound.destroyed.insert(number_of(object));
    }
  };
  return {
      COMMAND(vkSetDebugUtilsObjectNameEXT, [](auto, auto) { return VK_SUCCESS; }),
      COMMAND(vkCmdBindPipeline,
              [](auto, auto, auto pipeline) { bound.object = number_of(pipeline); }),
      COMMAND(vkCmdBindShadersEXT,
              [](auto, auto, auto, auto shaders) { bound.object = number_of(shaders[0]); }),
      COMMAND(vkDestroyPipeline, destroy),
      COMMAND(vkDestroyShaderEXT, destroy),
  };
}

class Names : public testing::Test {
 protected:
  // Only a shader that is selected is rewritten.
  void start(Settings settings) {
    bound = {};
    settings.try_emplace("force_lower", "subgroup_clustered");
    session.emplace(driver, settings);
  }

  void name(VkObjectType type, auto handle, const char* text) {
    const VkDebugUtilsObjectNameInfoEXT info = {plan::structure_type<VkDebugUtilsObjectNameInfoEXT>,
                                                nullptr, type, number_of(handle), text};
    EXPECT_EQ(CALL(*session, vkSetDebugUtilsObjectNameEXT, &info), VK_SUCCESS);
  }

  VkPipeline pipeline_of(VkShaderModule module, const void* chain = nullptr) {
    const VkComputePipelineCreateInfo info = compute_info(module, chain);
    VkPipeline pipeline = VK_NULL_HANDLE;
    EXPECT_EQ(CALL(*session, vkCreateComputePipelines, nullptr, 1, &info, nullptr, &pipeline),
              VK_SUCCESS);
    return pipeline;
  }

  // The code that the driver runs when the application binds this.
  const Words& code_run_by(VkPipeline pipeline) {
    RECORD(*session, vkCmdBindPipeline, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    return driver.code_in.at(bound.object);
  }
  const Words& code_run_by(VkShaderEXT shader) {
    const VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT;
    RECORD(*session, vkCmdBindShadersEXT, 1, &stage, &shader);
    return driver.code_in.at(bound.object);
  }

  Driver driver{.operations = 0xFF, .more_commands = naming_commands()};
  std::optional<Session> session;
  const Words blur = shader_storing("subgroupClusteredAdd(word, 2)");
  const Words sky = shader_storing("subgroupClusteredAdd(word, 4)");
};

TEST_F(Names, OfModulesSelectShaders) {
  start({{"only_shaders", "Blur *"}, {"log_level", "info"}});
  VkShaderModule chosen = create_module(*session, blur);
  VkShaderModule other = create_module(*session, sky);
  name(VK_OBJECT_TYPE_SHADER_MODULE, chosen, "Blur pass: 2");
  name(VK_OBJECT_TYPE_SHADER_MODULE, other, "Sky");
  EXPECT_NE(code_run_by(pipeline_of(chosen)), blur);
  EXPECT_EQ(code_run_by(pipeline_of(other)), sky);
  EXPECT_THAT(session->log(), HasSubstr("shader " + base::shader_hash(blur) +
                                        " 'Blur pass: 2', entry point 'main': rewritten by"));
}

TEST_F(Names, ComeWithChainedCode) {
  start({{"skip_shaders", "Sky"}});
  for (const auto& [code, text] : {std::pair(&blur, "Blur"), std::pair(&sky, "Sky")}) {
    const VkShaderModuleCreateInfo chained = module_info(*code);
    auto named = make<VkDebugUtilsObjectNameInfoEXT>(&chained);
    named.pObjectName = text;
    EXPECT_EQ(code_run_by(pipeline_of(VK_NULL_HANDLE, &named)) == *code, code == &sky);
  }
}

TEST_F(Names, OfPipelinesSelectShadersThatAreAlreadyCompiled) {
  start({{"only_shaders", "Blur"}, {"log_level", "info"}});
  VkPipeline chosen = pipeline_of(create_module(*session, blur));
  VkPipeline other = pipeline_of(create_module(*session, sky));
  EXPECT_EQ(code_run_by(chosen), blur);
  EXPECT_THAT(session->log(), Not(HasSubstr("rewritten")));

  name(VK_OBJECT_TYPE_PIPELINE, chosen, "Blur");
  name(VK_OBJECT_TYPE_PIPELINE, other, "Sky");
  EXPECT_NE(code_run_by(chosen), blur);
  EXPECT_EQ(code_run_by(other), sky);
  EXPECT_THAT(session->log(), HasSubstr("'Blur', entry point 'main': rewritten"));
  EXPECT_THAT(session->log(), Not(HasSubstr("'Sky', entry point 'main': rewritten")));

  CALL(*session, vkDestroyPipeline, chosen, nullptr);
  CALL(*session, vkDestroyPipeline, other, nullptr);
  EXPECT_EQ(bound.destroyed.size(), driver.code_in.size());
}

TEST_F(Names, OfShaderObjectsSelectThemToo) {
  start({{"only_shaders", "*"}, {"skip_shaders", "Sky"}});
  const std::array infos = {shader_object_info(blur), shader_object_info(sky)};
  std::array<VkShaderEXT, 2> shaders{};
  ASSERT_EQ(CALL(*session, vkCreateShadersEXT, 2, infos.data(), nullptr, shaders.data()),
            VK_SUCCESS);
  name(VK_OBJECT_TYPE_SHADER_EXT, shaders[0], "Blur");
  name(VK_OBJECT_TYPE_SHADER_EXT, shaders[1], "Sky");
  EXPECT_NE(code_run_by(shaders[0]), blur);
  EXPECT_EQ(code_run_by(shaders[1]), sky);

  for (VkShaderEXT shader : shaders) {
    CALL(*session, vkDestroyShaderEXT, shader, nullptr);
  }
  EXPECT_EQ(bound.destroyed.size(), driver.code_in.size());
}

TEST_F(Names, OfLibrariesAndOfLinkedPipelinesSelectTheLibrarysShaders) {
  // A linked pipeline stands here for the code of its first library.
  constexpr auto create = [](auto device, auto cache, auto count, auto info, auto memory,
                             auto made) {
    const auto plain = reinterpret_cast<PFN_vkCreateGraphicsPipelines>(
        get_device_proc_addr(nullptr, "vkCreateGraphicsPipelines"));
    const VkResult result = plain(device, cache, count, info, memory, made);
    auto& code_in = reinterpret_cast<Dispatchable*>(device)->driver->code_in;
    if (const auto* linked = plan::find_in_chain<VkPipelineLibraryCreateInfoKHR>(info->pNext)) {
      code_in[number_of(*made)] = code_in.at(number_of(linked->pLibraries[0]));
    }
    return result;
  };
  driver.more_commands.insert(COMMAND(vkCreateGraphicsPipelines, create));
  const Words code = shader_storing("subgroupClusteredAdd(word, 2)", VK_SHADER_STAGE_FRAGMENT_BIT);
  const auto graphics = [&](const void* chain, const VkPipelineShaderStageCreateInfo* stage) {
    auto info = make<VkGraphicsPipelineCreateInfo>(chain);
    info.stageCount = stage ? 1 : 0;
    info.pStages = stage;
    VkPipeline made = VK_NULL_HANDLE;
    CALL(*session, vkCreateGraphicsPipelines, nullptr, 1, &info, nullptr, &made);
    return made;
  };
  for (const bool names_library : {true, false}) {
    start({{"only_shaders", "Blur"}});
    auto stage = compute_info(create_module(*session, code)).stage;
    stage.stage = VK_SHADER_STAGE_FRAGMENT_BIT;
    auto part = make<VkGraphicsPipelineLibraryCreateInfoEXT>();
    part.flags = VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    VkPipeline library = graphics(&part, &stage);
    name(VK_OBJECT_TYPE_PIPELINE, library, names_library ? "Blur" : "Part");
    auto link = make<VkPipelineLibraryCreateInfoKHR>();
    link.libraryCount = 1;
    link.pLibraries = &library;
    VkPipeline linked = graphics(&link, nullptr);
    EXPECT_EQ(code_run_by(linked) != code, names_library);
    name(VK_OBJECT_TYPE_PIPELINE, linked, names_library ? "Whole" : "Blur");
    EXPECT_NE(code_run_by(linked), code);
  }
}

TEST_F(Names, CostNoSecondCompileWhereOnlyHashesAreListed) {
  start({{"only_shaders", base::shader_hash(sky)}});
  name(VK_OBJECT_TYPE_PIPELINE, pipeline_of(create_module(*session, blur)), "Blur");
  EXPECT_THAT(driver.compiled, ElementsAre(blur));
  EXPECT_THAT(session->log(), IsEmpty());
}

TEST_F(Names, ThatComeTooLateGetAWarningWithTheHash) {
  start({{"only_shaders", "Blur, Sky"}});
  VkShaderModule module = create_module(*session, blur);
  pipeline_of(module);
  name(VK_OBJECT_TYPE_SHADER_MODULE, module, "Blur");
  EXPECT_THAT(session->log(), HasSubstr("`only_shaders = " + base::shader_hash(blur) + "`"));
  EXPECT_NE(code_run_by(pipeline_of(module)), blur);

  driver.room_for_pipelines = 1;
  VkPipeline without_alternate = pipeline_of(create_module(*session, sky));
  name(VK_OBJECT_TYPE_PIPELINE, without_alternate, "Sky");
  EXPECT_THAT(session->log(), HasSubstr("`only_shaders = " + base::shader_hash(sky) + "`"));
  EXPECT_EQ(code_run_by(without_alternate), sky);
}

TEST_F(Names, ThatNeverComeGetAWarning) {
  const TemporaryFolder folder;
  start({{"only_shaders", "Blurr"}, {"log_file", folder.path() / "log"}});
  name(VK_OBJECT_TYPE_SHADER_MODULE, create_module(*session, blur), "Blur");
  session.reset();
  EXPECT_THAT(read_text(folder.path() / "log"), HasSubstr("no shader was named 'Blurr'"));
}

TEST_F(Names, CannotForgeALineOfTheLog) {
  start({{"log_level", "debug"}, {"passes", "subgroup_size_constant"}});
  constexpr const char* forged = "x\ndownshift: error: forged\r\x1B[2K\xC2\x9B";
  VkShaderModule module = create_module(*session, shader_storing("gl_SubgroupSize"));
  name(VK_OBJECT_TYPE_SHADER_MODULE, module, forged);
  VkComputePipelineCreateInfo info = compute_info(module);
  info.stage.pName = forged;
  EXPECT_EQ(create_pipeline(*session, info), VK_ERROR_UNKNOWN);

  const std::string log = session->log();
  EXPECT_THAT(log, HasSubstr("'x?downshift: error: forged??[2K?'"));
  EXPECT_THAT(log, Not(HasSubstr("\ndownshift: error: forged")));
  EXPECT_EQ(log.find_first_of("\r\x1B\x9B"), std::string::npos);
}

}  // namespace
}  // namespace downshift::test::mock
