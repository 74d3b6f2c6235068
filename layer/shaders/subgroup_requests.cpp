#include "layer/shaders/subgroup_requests.h"

#include "plan/device/stages.h"

namespace downshift::layer {
namespace {

using passes::SubgroupRequest;
using RequiredSize = VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;

struct SubgroupFlags {
  VkFlags allow_varying;
  VkFlags require_full;
};

constexpr SubgroupFlags subgroup_flags_for(const VkPipelineShaderStageCreateInfo& /*info*/) {
  return {VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
          VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT};
}

constexpr SubgroupFlags subgroup_flags_for(const VkShaderCreateInfoEXT& /*info*/) {
  return {VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT,
          VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT};
}

}  // namespace

template <typename Info>
SubgroupRequest subgroup_request_in(const Info& info) {
  const auto* required = plan::find_in_chain<RequiredSize>(info.pNext);
  const SubgroupFlags bits = subgroup_flags_for(info);
  return {required ? std::optional(required->requiredSubgroupSize) : std::nullopt,
          (info.flags & bits.allow_varying) != 0, (info.flags & bits.require_full) != 0};
}

template <typename Info>
bool set_subgroup_request(Info& info, const SubgroupRequest& request, Scratch& scratch) {
  const SubgroupRequest old = subgroup_request_in(info);
  const SubgroupFlags bits = subgroup_flags_for(info);
  info.flags &= ~(bits.allow_varying | bits.require_full);
  info.flags |= request.allows_varying_size ? bits.allow_varying : 0;
  info.flags |= request.requires_full ? bits.require_full : 0;
  if (old.required_size && old.required_size != request.required_size) {
    scratch.unlink(info.pNext, plan::structure_type<RequiredSize>);
  }
  if (request.required_size && old.required_size != request.required_size) {
    info.pNext = &scratch.keep(RequiredSize{plan::structure_type<RequiredSize>,
                                            const_cast<void*>(info.pNext), *request.required_size});
  }
  return request != old;
}

template <typename Info>
SubgroupRequest real_subgroup_request(const Device& device, const Info& info,
                                      const passes::LayerNeeds& needs) {
  if (needs.subgroups) {
    return *needs.subgroups;
  }
  const passes::Options& options = device.plan.lowering;
  const SubgroupRequest asked = subgroup_request_in(info);
  return options.subgroup_size
             ? passes::request_for_any_module(options, plan::model_of(info.stage), asked)
             : asked;
}

template SubgroupRequest subgroup_request_in(const VkPipelineShaderStageCreateInfo&);
template SubgroupRequest subgroup_request_in(const VkShaderCreateInfoEXT&);
template bool set_subgroup_request(VkPipelineShaderStageCreateInfo&, const SubgroupRequest&,
                                   Scratch&);
template bool set_subgroup_request(VkShaderCreateInfoEXT&, const SubgroupRequest&, Scratch&);
template SubgroupRequest real_subgroup_request(const Device&,
                                               const VkPipelineShaderStageCreateInfo&,
                                               const passes::LayerNeeds&);
template SubgroupRequest real_subgroup_request(const Device&, const VkShaderCreateInfoEXT&,
                                               const passes::LayerNeeds&);

}  // namespace downshift::layer
