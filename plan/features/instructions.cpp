// Features that each stand for a few instructions.

#include "plan/features/feature_table.h"
#include "plan/features/float_atomics.h"
#include "plan/features/formatless_reads.h"

namespace downshift::plan {
namespace {

FeatureRow expect_assume_row() {
  return {.feature = Feature::expect_assume,
          .flags = {DOWNSHIFT_FLAG(Vulkan14Features, shaderExpectAssume)},
          .extensions = {{VK_KHR_SHADER_EXPECT_ASSUME_EXTENSION_NAME, 1}}};
}

}  // namespace

std::vector<FeatureRow> instruction_rows() {
  return {float_atomics_row(), formatless_reads_row(), expect_assume_row()};
}

}  // namespace downshift::plan
