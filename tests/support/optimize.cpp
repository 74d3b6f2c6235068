#include "tests/support/optimize.h"

#include <spirv-tools/optimizer.hpp>
#include <stdexcept>

namespace downshift::test {

Words optimized(const Words& code) {
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  optimizer.RegisterPerformancePasses();
  Words result;
  if (!optimizer.Run(code.data(), code.size(), &result)) {
    throw std::runtime_error("the SPIR-V optimizer refused a test shader");
  }
  return result;
}

}  // namespace downshift::test
