#include "passes/subgroup/device.h"

#include "passes/ir/builder/built_ins.h"

namespace downshift::passes::subgroup {

Value subgroup_size(Builder& b, SizeRange sizes) {
  return sizes.is_fixed() ? b.u32(sizes.max)
                          : ir::load_built_in(b, spv::BuiltIn::SubgroupSize, b.uint());
}

Value native_reduce(Op opcode, Value value, const Device& device) {
  if (device.has(Feature::subgroup_arithmetic)) {
    return reduce(opcode, value);
  }
  Builder& b = value.builder();
  return emit_in_subgroup(b, opcode, value.type(),
                          {spv::GroupOperation::ClusteredReduce, value, b.u32(device.sizes.max)});
}

}  // namespace downshift::passes::subgroup
