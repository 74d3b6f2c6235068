#pragma once

#include <span>

#include "layer/core/state.h"

namespace downshift::layer::formatless {

// Both throw Refusal unless the layout gives a stage each format table that its code reads.
void require_tables(const Device& device, const passes::LayerNeeds& needs, VkPipelineLayout layout);
void require_tables(const Device& device, const passes::LayerNeeds& needs,
                    std::span<const VkDescriptorSetLayout> layouts);

}  // namespace downshift::layer::formatless
