#include "layer/shaders/subgroup_requests.h"

namespace downshift::layer {
namespace {

using RequiredSize = VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;

template <typename Info>
bool edit(const Device& device, Words code, Info& info, Scratch& scratch) {
  const passes::Options& options = device.plan.lowering;
  if (!options.subgroup_size &&
      (code.empty() || options.target.features.contains(Feature::large_workgroups))) {
    return false;
  }
  const passes::Stage asked = stage_of(info);
  const passes::Stage real = device.rewriter.stage_for_driver(code, asked);

  const SubgroupFlags bits = subgroup_flags_for(info);
  const VkFlags old_flags = info.flags;
  info.flags &= ~(real.allows_varying_subgroup_size ? 0 : bits.allow_varying);
  info.flags &= ~(real.requires_full_subgroups ? 0 : bits.require_full);
  if (real.required_subgroup_size == asked.required_subgroup_size) {
    return info.flags != old_flags;
  }
  if (asked.required_subgroup_size) {
    scratch.unlink(info.pNext, plan::structure_type<RequiredSize>);
  }
  if (real.required_subgroup_size) {
    info.pNext =
        &scratch.keep(RequiredSize{plan::structure_type<RequiredSize>,
                                   const_cast<void*>(info.pNext), *real.required_subgroup_size});
  }
  return true;
}

}  // namespace

bool request_real_subgroups(const Device& device, Words code, VkPipelineShaderStageCreateInfo& info,
                            Scratch& scratch) {
  return edit(device, code, info, scratch);
}

bool request_real_subgroups(const Device& device, Words code, VkShaderCreateInfoEXT& info,
                            Scratch& scratch) {
  return edit(device, code, info, scratch);
}

}  // namespace downshift::layer
