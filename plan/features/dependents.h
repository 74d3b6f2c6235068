#pragma once

#include <string_view>

#include "plan/features/feature_table.h"

namespace downshift::plan {

// What is withheld on more than one account, each time for another reason.

inline Dependent cooperative_matrices(std::string_view reason) {
  return {
      .name = "cooperative matrices",
      .flags = {DOWNSHIFT_FLAG(CooperativeMatrixFeaturesKHR, cooperativeMatrix),
                DOWNSHIFT_FLAG(CooperativeMatrixFeaturesKHR, cooperativeMatrixRobustBufferAccess),
                DOWNSHIFT_FLAG(CooperativeMatrixFeaturesNV, cooperativeMatrix),
                DOWNSHIFT_FLAG(CooperativeMatrixFeaturesNV, cooperativeMatrixRobustBufferAccess)},
      .extensions = {VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME,
                     VK_NV_COOPERATIVE_MATRIX_EXTENSION_NAME,
                     VK_NV_COOPERATIVE_MATRIX_2_EXTENSION_NAME},
      .reason = reason};
}

inline Dependent tile_shading() {
  return {.name = "tile shading",
          .extensions = {"VK_QCOM_tile_shading"},
          .reason = "the driver chooses the size of its workgroups"};
}

inline Dependent quad_control(std::string_view reason) {
  return {.name = "quad control",
          .flags = {DOWNSHIFT_FLAG(ShaderQuadControlFeaturesKHR, shaderQuadControl)},
          .extensions = {VK_KHR_SHADER_QUAD_CONTROL_EXTENSION_NAME},
          .reason = reason};
}

}  // namespace downshift::plan
