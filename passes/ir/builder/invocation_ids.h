#pragma once

#include "passes/ir/builder/builder.h"

// Where an invocation stands in its dispatch or draw. All are unsigned 32-bit integers.
namespace downshift::ir {

Value local_index(Builder& b);
Value local_id(Builder& b);
Value local_count(Builder& b);   // The invocations in a workgroup.
Value workgroup_id(Builder& b);  // Includes the base of vkCmdDispatchBase.

// How many invocations the dispatch has along each axis.
Value global_size(Builder& b);

// GlobalInvocationId as one number, with x varying fastest. In a dispatch without a base, these
// count from zero and leave no gaps.
Value global_index(Builder& b);

// Vulkan's VertexIndex and InstanceIndex include the draw's bases, and these take them off again.
// They declare DrawParameters.
Value zero_based_vertex(Builder& b);
Value zero_based_instance(Builder& b);

}  // namespace downshift::ir
