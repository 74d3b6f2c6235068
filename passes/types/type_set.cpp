#include "passes/types/type_set.h"

#include "passes/ir/error.h"

namespace downshift::passes::types {
namespace {

// SPIR-V's limit for structs.
constexpr uint32_t deepest_nesting = 255;

bool is_composite(const Instruction& type) {
  return type.is(Op::OpTypeVector, Op::OpTypeMatrix, Op::OpTypeArray, Op::OpTypeRuntimeArray,
                 Op::OpTypeStruct);
}

}  // namespace

TypeSet::TypeSet(Module& module, ir::FunctionRef<bool(Type)> is_wanted) {
  std::unordered_map<Id, uint32_t> depths;
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpTypeInt, Op::OpTypeFloat) && is_wanted(Type(module, global.result()))) {
      types_.insert(global.result());
    }
    if (!is_composite(global)) {
      continue;
    }
    uint32_t depth = 1;
    for (size_t i = 0; i < (global.is(Op::OpTypeStruct) ? global.operands.size() : 1); ++i) {
      const Id part = global.id(i);
      if (is_composite(module.definition(part))) {
        const auto known = depths.find(part);
        depth = std::max(depth, known == depths.end() ? ~uint32_t{0} : known->second + 1);
      }
      if (types_.contains(part)) {
        types_.insert(global.result());
      }
    }
    if (depth > deepest_nesting) {
      throw ir::Error(to_string(global) + " is nested too deeply, or comes before its parts");
    }
    depths.emplace(global.result(), depth);
  }
}

}  // namespace downshift::passes::types
