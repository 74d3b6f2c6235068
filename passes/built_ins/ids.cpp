#include "passes/built_ins/ids.h"

#include "passes/ir/built_ins.h"
#include "passes/ir/invocation_ids.h"
#include "passes/ir/workgroup_size.h"

namespace downshift::passes::built_ins {

using ir::Builder;
using ir::Value;
using spv::BuiltIn;

ir::Change local_id_from_index(ir::Module& module) {
  return replace_built_in(module, BuiltIn::LocalInvocationId, [](Builder& b) {
    const Value index = local_index(b);
    return delinearize(index, workgroup_size(b));
  });
}

ir::Change local_index_from_id(ir::Module& module) {
  return replace_built_in(module, BuiltIn::LocalInvocationIndex, [](Builder& b) {
    const Value id = local_id(b);
    return linearize(id, workgroup_size(b));
  });
}

ir::Change global_id_from_workgroup(ir::Module& module) {
  return replace_built_in(module, BuiltIn::GlobalInvocationId, [](Builder& b) {
    const Value workgroup = workgroup_id(b);
    const Value origin = workgroup * workgroup_size(b);
    return origin + local_id(b);
  });
}

}  // namespace downshift::passes::built_ins
