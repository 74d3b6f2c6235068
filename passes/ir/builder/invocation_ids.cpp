#include "passes/ir/builder/invocation_ids.h"

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"

namespace downshift::ir {
namespace {

Value load_vector(Builder& b, spv::BuiltIn built_in) {
  return load_built_in(b, built_in, b.uint().vector(3));
}

Value without_base(Builder& b, spv::BuiltIn index, spv::BuiltIn base) {
  Header& header = b.module().header;
  header.declare(spv::Capability::DrawParameters);
  if (header.version < Version::v1_3) {
    header.declare("SPV_KHR_shader_draw_parameters");
  }
  const Value with_base = load_built_in(b, index, b.uint());
  return with_base - load_built_in(b, base, b.uint());
}

}  // namespace

Value local_index(Builder& b) {
  return load_built_in(b, spv::BuiltIn::LocalInvocationIndex, b.uint());
}

Value local_id(Builder& b) {
  return load_vector(b, spv::BuiltIn::LocalInvocationId);
}

Value local_count(Builder& b) {
  const Value extent = workgroup_size(b);
  Value count = extent[0];
  for (uint32_t axis : {1U, 2U}) {
    count = count * extent[axis];
  }
  return count;
}

Value workgroup_id(Builder& b) {
  return load_vector(b, spv::BuiltIn::WorkgroupId);
}

Value global_size(Builder& b) {
  const Value workgroups = load_vector(b, spv::BuiltIn::NumWorkgroups);
  return workgroups * workgroup_size(b);
}

Value global_index(Builder& b) {
  const Value id = load_vector(b, spv::BuiltIn::GlobalInvocationId);
  return linearize(id, global_size(b));
}

Value zero_based_vertex(Builder& b) {
  return without_base(b, spv::BuiltIn::VertexIndex, spv::BuiltIn::BaseVertex);
}

Value zero_based_instance(Builder& b) {
  return without_base(b, spv::BuiltIn::InstanceIndex, spv::BuiltIn::BaseInstance);
}

}  // namespace downshift::ir
