#pragma once

#include "layer/core/scratch.h"
#include "layer/core/state.h"

namespace downshift::layer::draw {

// Lets every buffer that can hold indirect draws also be bound as a vertex buffer.
VkBufferCreateInfo with_vertex_usage(const Device& device, VkBufferCreateInfo info,
                                     Scratch& scratch);

}  // namespace downshift::layer::draw
