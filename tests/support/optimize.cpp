#include "tests/support/optimize.h"

#include <spirv-tools/optimizer.hpp>
#include <stdexcept>

namespace downshift::test {
namespace {

Words run_optimizer(const spvtools::Optimizer& optimizer, const Words& code) {
  Words result;
  if (!optimizer.Run(code.data(), code.size(), &result)) {
    throw std::runtime_error("the SPIR-V optimizer refused a test shader");
  }
  return result;
}

}  // namespace

Words optimized(const Words& code) {
  return run_optimizer(spvtools::Optimizer(SPV_ENV_VULKAN_1_3).RegisterPerformancePasses(), code);
}

Words in_ssa_form(const Words& code) {
  return run_optimizer(
      spvtools::Optimizer(SPV_ENV_VULKAN_1_3).RegisterPass(spvtools::CreateSSARewritePass()), code);
}

}  // namespace downshift::test
