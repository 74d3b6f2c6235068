#include "samples/runtime/glsl.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>

namespace downshift::runtime {
namespace {

glslang_stage_t glslang_stage(VkShaderStageFlagBits stage) {
  static const std::map<VkShaderStageFlagBits, glslang_stage_t> stages = {
      {VK_SHADER_STAGE_VERTEX_BIT, GLSLANG_STAGE_VERTEX},
      {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, GLSLANG_STAGE_TESSCONTROL},
      {VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, GLSLANG_STAGE_TESSEVALUATION},
      {VK_SHADER_STAGE_GEOMETRY_BIT, GLSLANG_STAGE_GEOMETRY},
      {VK_SHADER_STAGE_FRAGMENT_BIT, GLSLANG_STAGE_FRAGMENT},
      {VK_SHADER_STAGE_COMPUTE_BIT, GLSLANG_STAGE_COMPUTE},
      {VK_SHADER_STAGE_TASK_BIT_EXT, GLSLANG_STAGE_TASK},
      {VK_SHADER_STAGE_MESH_BIT_EXT, GLSLANG_STAGE_MESH},
      {VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, GLSLANG_STAGE_CLOSESTHIT},
      {VK_SHADER_STAGE_MISS_BIT_KHR, GLSLANG_STAGE_MISS},
      {VK_SHADER_STAGE_INTERSECTION_BIT_KHR, GLSLANG_STAGE_INTERSECT},
      {VK_SHADER_STAGE_CALLABLE_BIT_KHR, GLSLANG_STAGE_CALLABLE},
      {VK_SHADER_STAGE_RAYGEN_BIT_KHR, GLSLANG_STAGE_RAYGEN},
  };
  return stages.at(stage);
}

glslang_target_client_version_t oldest_vulkan_for(SpirvVersion version) {
  switch (version) {
    case SpirvVersion::v1_0:
      return GLSLANG_TARGET_VULKAN_1_0;
    case SpirvVersion::v1_3:
      return GLSLANG_TARGET_VULKAN_1_1;
    case SpirvVersion::v1_4:
    case SpirvVersion::v1_5:
      return GLSLANG_TARGET_VULKAN_1_2;
    default:
      return GLSLANG_TARGET_VULKAN_1_3;
  }
}

}  // namespace

std::vector<uint32_t> compile_glsl(VkShaderStageFlagBits stage, const std::string& source,
                                   SpirvVersion version, DebugInfo debug_info) {
  static std::once_flag initialized;
  std::call_once(initialized, glslang_initialize_process);

  const glslang_input_t input{
      .language = GLSLANG_SOURCE_GLSL,
      .stage = glslang_stage(stage),
      .client = GLSLANG_CLIENT_VULKAN,
      .client_version = oldest_vulkan_for(version),
      .target_language = GLSLANG_TARGET_SPV,
      .target_language_version = static_cast<glslang_target_language_version_t>(version),
      .code = source.c_str(),
      .default_version = 450,
      .default_profile = GLSLANG_NO_PROFILE,
      .messages =
          debug_info == DebugInfo::none ? GLSLANG_MSG_DEFAULT_BIT : GLSLANG_MSG_DEBUG_INFO_BIT,
      .resource = glslang_default_resource()};
  const std::unique_ptr<glslang_shader_t, void (*)(glslang_shader_t*)> shader(
      glslang_shader_create(&input), glslang_shader_delete);
  // Parsing preprocesses too. As a separate step, that would embed the source a second time.
  glslang_shader_set_preprocessed_code(shader.get(), source.c_str());
  if (glslang_shader_parse(shader.get(), &input) == 0) {
    throw std::runtime_error(glslang_shader_get_info_log(shader.get()) + source);
  }

  const std::unique_ptr<glslang_program_t, void (*)(glslang_program_t*)> program(
      glslang_program_create(), glslang_program_delete);
  glslang_program_add_shader(program.get(), shader.get());
  if (glslang_program_link(program.get(),
                           GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT) == 0) {
    throw std::runtime_error(glslang_program_get_info_log(program.get()) + source);
  }

  if (debug_info != DebugInfo::none) {
    glslang_program_set_source_file(program.get(), input.stage, "shader.glsl");
  }
  glslang_spv_options_t options{
      .generate_debug_info = debug_info != DebugInfo::none,
      .disable_optimizer = true,
      .emit_nonsemantic_shader_debug_info = debug_info == DebugInfo::non_semantic};
  glslang_program_SPIRV_generate_with_options(program.get(), input.stage, &options);
  std::vector<uint32_t> words(glslang_program_SPIRV_get_size(program.get()));
  glslang_program_SPIRV_get(program.get(), words.data());
  return words;
}

}  // namespace downshift::runtime
