#pragma once

#include <string>

#include "samples/runtime/glsl.h"
#include "tests/layer/mock/session.h"

namespace downshift::test::mock {

// A shader of any stage that stores one expression.
inline Words shader_storing(const std::string& expression,
                            VkShaderStageFlagBits stage = VK_SHADER_STAGE_COMPUTE_BIT) {
  return runtime::compile_glsl(stage, R"(#version 460
      #extension GL_KHR_shader_subgroup_clustered : require
      #extension GL_EXT_ray_tracing : enable
      #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
      layout(binding = 0) buffer Data { uint word; };
      void main() { word = )" + expression +
                                          "; }");
}

inline VkShaderModuleCreateInfo module_info(const Words& words) {
  auto info = make<VkShaderModuleCreateInfo>();
  info.codeSize = words.size() * sizeof(uint32_t);
  info.pCode = words.data();
  return info;
}

inline VkShaderModule create_module(Session& session, const Words& words) {
  const VkShaderModuleCreateInfo info = module_info(words);
  VkShaderModule module = VK_NULL_HANDLE;
  CALL(session, vkCreateShaderModule, &info, nullptr, &module);
  return module;
}

inline VkComputePipelineCreateInfo compute_info(VkShaderModule module,
                                                const void* chain = nullptr) {
  auto info = make<VkComputePipelineCreateInfo>();
  info.stage = make<VkPipelineShaderStageCreateInfo>(chain);
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.stage.module = module;
  info.stage.pName = "main";
  return info;
}

inline VkResult create_pipeline(Session& session, const VkComputePipelineCreateInfo& info) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  return CALL(session, vkCreateComputePipelines, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
}

inline VkShaderCreateInfoEXT shader_object_info(const Words& words, const void* chain = nullptr) {
  auto info = make<VkShaderCreateInfoEXT>(chain);
  info.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  info.codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
  info.codeSize = words.size() * sizeof(uint32_t);
  info.pCode = words.data();
  info.pName = "main";
  return info;
}

}  // namespace downshift::test::mock
