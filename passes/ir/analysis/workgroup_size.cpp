#include "passes/ir/analysis/workgroup_size.h"

#include <algorithm>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

using spv::ExecutionModel;
using spv::Op;

std::optional<Id> overriding_constant(Module& module) {
  for (const Instruction& annotation : module.annotations) {
    if (annotation.is(Op::OpDecorate) &&
        annotation.literal<spv::Decoration>(1) == spv::Decoration::BuiltIn &&
        annotation.literal<spv::BuiltIn>(2) == spv::BuiltIn::WorkgroupSize &&
        module.find(annotation.id(0)) && is_constant(module, annotation.id(0))) {
      return annotation.id(0);
    }
  }
  return std::nullopt;
}

bool gives_size(const ExecutionMode& mode) {
  return mode.mode == spv::ExecutionMode::LocalSize || mode.mode == spv::ExecutionMode::LocalSizeId;
}

// Three literals or three ids.
const std::vector<Operand>& declared_size(const EntryPoint& entry_point) {
  for (const ExecutionMode& mode : entry_point.modes) {
    if (gives_size(mode) && mode.operands.size() == 3) {
      return mode.operands;
    }
  }
  throw Error("entry point \"" + entry_point.name + "\" has no workgroup size");
}

void declare_size(EntryPoint& entry_point, WorkgroupSize size) {
  std::erase_if(entry_point.modes, gives_size);
  entry_point.modes.push_back(
      {spv::ExecutionMode::LocalSize, {Literal{size[0]}, Literal{size[1]}, Literal{size[2]}}});
}

}  // namespace

bool has_workgroups(const EntryPoint& entry_point) {
  const ExecutionModel model = entry_point.model;
  return model == ExecutionModel::GLCompute || model == ExecutionModel::TaskEXT ||
         model == ExecutionModel::MeshEXT || model == ExecutionModel::TaskNV ||
         model == ExecutionModel::MeshNV;
}

Value workgroup_size(Builder& b) {
  if (const std::optional<Id> constant = overriding_constant(b.module())) {
    return to_index(b.value(*constant));
  }
  const std::vector<Operand>& size = declared_size(b.entry_point());
  return b.construct(b.uint().vector(3), [&](uint32_t axis) {
    return size[axis].is_id() ? to_index(b.value(size[axis].id())) : b.u32(size[axis].word());
  });
}

std::optional<WorkgroupSize> known_workgroup_size(Module& module, EntryPoint& entry_point) {
  std::vector<Operand> lengths;
  if (const std::optional<Id> constant = overriding_constant(module)) {
    const Instruction& vector = module.definition(*constant);
    if (vector.is(Op::OpConstantCompositeReplicateEXT, Op::OpSpecConstantCompositeReplicateEXT)) {
      lengths.assign(3, vector.id(0));
    } else if (vector.is(Op::OpConstantComposite, Op::OpSpecConstantComposite)) {
      lengths.assign(vector.operands.begin(), vector.operands.end());
    }
  } else {
    std::ranges::copy(declared_size(entry_point), std::back_inserter(lengths));
  }
  if (lengths.size() != 3) {
    return std::nullopt;
  }

  WorkgroupSize size = {};
  for (size_t axis = 0; axis < size.size(); ++axis) {
    const std::optional<uint64_t> length =
        lengths[axis].is_id() ? known_integer(module, lengths[axis].id()) : lengths[axis].word();
    if (!length) {
      return std::nullopt;
    }
    size.at(axis) = static_cast<uint32_t>(*length);
  }
  return size;
}

bool has_literal_workgroup_size(Module& module, EntryPoint& entry_point) {
  return !overriding_constant(module) &&
         entry_point.find_mode(spv::ExecutionMode::LocalSizeId) == nullptr;
}

void set_workgroup_size(Module& module, EntryPoint& entry_point, WorkgroupSize size) {
  if (const std::optional<Id> constant = overriding_constant(module)) {
    // The built-in constant gave every entry point its size, so the others now need a mode.
    for (EntryPoint& other : module.entry_points) {
      if (&other == &entry_point || !has_workgroups(other)) {
        continue;
      }
      const std::optional<WorkgroupSize> kept = known_workgroup_size(module, other);
      if (!kept) {
        throw Error("several entry points share a specialized workgroup size");
      }
      declare_size(other, *kept);
    }
    Decorations(module, *constant).remove(spv::Decoration::BuiltIn);
  }
  declare_size(entry_point, size);
}

}  // namespace downshift::ir
