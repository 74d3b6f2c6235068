#include "plan/device/stages.h"

#include <map>

namespace downshift::plan {

spv::ExecutionModel model_of(VkShaderStageFlagBits stage) {
  using enum spv::ExecutionModel;
  switch (stage) {
    case VK_SHADER_STAGE_VERTEX_BIT:
      return Vertex;
    case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT:
      return TessellationControl;
    case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT:
      return TessellationEvaluation;
    case VK_SHADER_STAGE_GEOMETRY_BIT:
      return Geometry;
    case VK_SHADER_STAGE_FRAGMENT_BIT:
      return Fragment;
    case VK_SHADER_STAGE_TASK_BIT_EXT:
      return TaskEXT;
    case VK_SHADER_STAGE_MESH_BIT_EXT:
      return MeshEXT;
    case VK_SHADER_STAGE_RAYGEN_BIT_KHR:
      return RayGenerationKHR;
    case VK_SHADER_STAGE_ANY_HIT_BIT_KHR:
      return AnyHitKHR;
    case VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR:
      return ClosestHitKHR;
    case VK_SHADER_STAGE_MISS_BIT_KHR:
      return MissKHR;
    case VK_SHADER_STAGE_INTERSECTION_BIT_KHR:
      return IntersectionKHR;
    case VK_SHADER_STAGE_CALLABLE_BIT_KHR:
      return CallableKHR;
    default:
      return GLCompute;  // Also for the vendor stages that have no execution model of their own.
  }
}

std::vector<spv::ExecutionModel> models_of(VkShaderStageFlags stages) {
  std::vector<spv::ExecutionModel> models;
  for (uint32_t bit = 1; (bit & standard_stages) != 0; bit <<= 1) {
    if ((stages & bit) != 0) {
      models.push_back(model_of(static_cast<VkShaderStageFlagBits>(bit)));
    }
  }
  return models;
}

std::string stage_name(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  static const std::map<spv::ExecutionModel, std::string_view> names = {
      {Vertex, "vertex"},
      {TessellationControl, "tessellation_control"},
      {TessellationEvaluation, "tessellation_evaluation"},
      {Geometry, "geometry"},
      {Fragment, "fragment"},
      {GLCompute, "compute"},
      {TaskEXT, "task"},
      {MeshEXT, "mesh"},
      {RayGenerationKHR, "ray_generation"},
      {AnyHitKHR, "any_hit"},
      {ClosestHitKHR, "closest_hit"},
      {MissKHR, "miss"},
      {IntersectionKHR, "intersection"},
      {CallableKHR, "callable"},
  };
  return std::string(names.contains(model) ? names.at(model) : spv::ExecutionModelToString(model));
}

}  // namespace downshift::plan
