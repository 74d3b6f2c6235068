// What an application stores under one plan must work again under it, and under no other.

#include <gmock/gmock.h>

#include "base/hash.h"
#include "tests/layer/mock/shaders.h"
#include "tests/support/files.h"

namespace downshift::test::mock {
namespace {

class StoredCode : public testing::Test {
 protected:
  // Checks on the way that both commands agree.
  static Bytes identify(Session& session, const Words& code) {
    auto of_module = make<VkShaderModuleIdentifierEXT>();
    auto of_info = of_module;
    VkShaderModule module = create_module(session, code);
    const VkShaderModuleCreateInfo info = module_info(code);
    CALL(session, vkGetShaderModuleIdentifierEXT, module, &of_module);
    CALL(session, vkGetShaderModuleCreateInfoIdentifierEXT, &info, &of_info);
    EXPECT_EQ(create_pipeline(session, compute_info(module)), VK_SUCCESS);
    Bytes bytes(of_module.identifier, of_module.identifier + of_module.identifierSize);
    EXPECT_THAT(bytes, testing::ElementsAreArray(of_info.identifier, of_info.identifierSize));
    return bytes;
  }

  static VkResult create_from(Session& session, const Bytes& identifier) {
    auto info = make<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>();
    info.identifierSize = static_cast<uint32_t>(identifier.size());
    info.pIdentifier = identifier.data();
    return create_pipeline(session, compute_info(VK_NULL_HANDLE, &info));
  }

  Driver driver;
  Session first{driver};
  Session same{driver};
  Session other{driver, {{"passes", "subgroup_size_constant"}}};
  // The driver lacks 64-bit integers, and lowering them need not wait for a pipeline.
  Words words = shader_storing("uint(uint64_t(word) * word >> 32)");
};

TEST_F(StoredCode, ModuleIdentifiers) {
  const Bytes identifier = identify(first, words);
  EXPECT_EQ(create_from(same, identifier), VK_SUCCESS);
  EXPECT_EQ(create_from(other, identifier), VK_PIPELINE_COMPILE_REQUIRED);
  // As a run without the layer would have stored it.
  EXPECT_EQ(create_from(first, *driver.cache.begin()), VK_PIPELINE_COMPILE_REQUIRED);
}

TEST_F(StoredCode, ModuleIdentifiersFollowEachEditOfAReplacement) {
  const TemporaryFolder folder;
  const auto file = folder.path() / (base::shader_hash(words) + ".spv");
  write_words(file, shader_storing("1"));
  Session before{driver, {{"replace_dir", folder.path()}}};
  Session unedited{driver, {{"replace_dir", folder.path()}}};
  write_words(file, shader_storing("2"));
  Session after{driver, {{"replace_dir", folder.path()}}};

  const Bytes identifier = identify(before, words);
  EXPECT_EQ(create_from(unedited, identifier), VK_SUCCESS);
  EXPECT_EQ(create_from(after, identifier), VK_PIPELINE_COMPILE_REQUIRED);
  EXPECT_EQ(create_from(before, identify(first, words)), VK_PIPELINE_COMPILE_REQUIRED);
}

TEST_F(StoredCode, IdentifiersOfKeptCodeDifferAndAlwaysMiss) {
  const Bytes identifier = identify(other, shader_storing("gl_SubgroupSize"));
  EXPECT_NE(identifier, identify(other, shader_storing("gl_SubgroupSize + 1")));
  EXPECT_EQ(create_from(other, identifier), VK_PIPELINE_COMPILE_REQUIRED);
}

TEST_F(StoredCode, ShaderBinaries) {
  VkShaderCreateInfoEXT info = shader_object_info(words);
  VkShaderEXT shader = VK_NULL_HANDLE;
  ASSERT_EQ(CALL(first, vkCreateShadersEXT, 1, &info, nullptr, &shader), VK_SUCCESS);
  size_t size = 0;
  ASSERT_EQ(CALL(first, vkGetShaderBinaryDataEXT, shader, &size, nullptr), VK_SUCCESS);
  Bytes binary(size);
  for (size_t too_small : {size_t{4}, size - 1}) {
    EXPECT_EQ(CALL(first, vkGetShaderBinaryDataEXT, shader, &too_small, binary.data()),
              VK_INCOMPLETE);
    EXPECT_EQ(too_small, 0u);
  }
  ASSERT_EQ(CALL(first, vkGetShaderBinaryDataEXT, shader, &size, binary.data()), VK_SUCCESS);

  info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
  info.pCode = binary.data();
  info.codeSize = size;
  EXPECT_EQ(CALL(same, vkCreateShadersEXT, 1, &info, nullptr, &shader), VK_SUCCESS);
  EXPECT_EQ(driver.compiled.at(1), driver.compiled.at(0));
  EXPECT_EQ(CALL(other, vkCreateShadersEXT, 1, &info, nullptr, &shader),
            VK_INCOMPATIBLE_SHADER_BINARY_EXT);
  EXPECT_EQ(shader, VK_NULL_HANDLE);
}

TEST_F(StoredCode, KeysAndUuidsNameThePlan) {
  const auto names_in = [](Session& session) {
    auto key = make<VkPipelineBinaryKeyKHR>();
    EXPECT_EQ(CALL(session, vkGetPipelineKeyKHR, nullptr, &key), VK_SUCCESS);
    auto objects = make<VkPhysicalDeviceShaderObjectPropertiesEXT>();
    auto identifiers = make<VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT>(&objects);
    auto properties = make<VkPhysicalDeviceProperties2>(&identifiers);
    CALL_PHYSICAL(session, vkGetPhysicalDeviceProperties2, &properties);
    const auto bytes = [](const auto& array) { return Bytes(std::begin(array), std::end(array)); };
    return std::vector{bytes(key.key), bytes(objects.shaderBinaryUUID),
                       bytes(identifiers.shaderModuleIdentifierAlgorithmUUID)};
  };
  EXPECT_EQ(names_in(first), names_in(same));
  EXPECT_THAT(names_in(first), testing::Pointwise(testing::Ne(), names_in(other)));
}

}  // namespace
}  // namespace downshift::test::mock
