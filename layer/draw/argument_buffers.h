#pragma once

#include "layer/scratch.h"
#include "layer/state.h"

namespace downshift::layer::draw {

// Lets every buffer that can hold indirect draws also be bound as a vertex buffer.
VkBufferCreateInfo with_vertex_usage(const Device& device, VkBufferCreateInfo info,
                                     Scratch& scratch);

}  // namespace downshift::layer::draw
