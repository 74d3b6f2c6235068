#include "passes/built_ins/ids.h"

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/builder/invocation_ids.h"

namespace downshift::passes::built_ins {
namespace {

using ir::Builder;
using ir::Value;
using spv::BuiltIn;

// The formula goes in a function, so it is emitted once however many reads there are.
ir::Change compute_instead(ir::Module& module, BuiltIn built_in,
                           ir::FunctionRef<Value(Builder&)> formula) {
  return replace_built_in(module, built_in, [&](Builder& b) {
    return b.call_with_list(spv::BuiltInToString(built_in), {}, [&](Builder& inside, ir::Values) {
      return std::optional(formula(inside));
    });
  });
}

}  // namespace

ir::Change local_id_from_index(ir::Module& module) {
  return compute_instead(module, BuiltIn::LocalInvocationId, [](Builder& b) {
    const Value index = local_index(b);
    return delinearize(index, workgroup_size(b));
  });
}

ir::Change local_index_from_id(ir::Module& module) {
  return compute_instead(module, BuiltIn::LocalInvocationIndex, [](Builder& b) {
    const Value id = local_id(b);
    return linearize(id, workgroup_size(b));
  });
}

ir::Change global_id_from_workgroup(ir::Module& module) {
  return compute_instead(module, BuiltIn::GlobalInvocationId, [](Builder& b) {
    const Value workgroup = workgroup_id(b);
    const Value origin = workgroup * workgroup_size(b);
    return origin + local_id(b);
  });
}

}  // namespace downshift::passes::built_ins
