#include "passes/checks/workgroup_shadow.h"

#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::checks {
namespace {

Value workgroup_scope(Builder& b) {
  return b.u32(static_cast<uint32_t>(spv::Scope::Workgroup));
}

void mark_shared(Instruction& access, Value pointer) {
  if (access.module().uses_vulkan_memory_model() &&
      pointer.type().storage_class() == spv::StorageClass::Workgroup) {
    access.add_operands({spv::MemoryAccessMask::NonPrivatePointer});
  }
}

}  // namespace

Value ShadowArray::pointer(Value index) const {
  return access(index.builder().global_variable(variable_), {0, index});
}

void ShadowArray::store(Value index, Value word) const {
  Builder& b = index.builder();
  b.emit(Op::OpAtomicStore, {pointer(index), workgroup_scope(b), b.u32(0), word});
}

Value ShadowArray::update(Op opcode, Value index, ir::Values operands) const {
  Builder& b = index.builder();
  std::vector<ir::Operand> all = {pointer(index), workgroup_scope(b), b.u32(0)};
  all.insert(all.end(), operands.begin(), operands.end());
  return b.emit(opcode, b.uint(), all);
}

Value load_shared(Value pointer) {
  const Value word = load(pointer);
  mark_shared(word.type().module().definition(word.id()), pointer);
  return word;
}

void store_shared(Value pointer, Value word) {
  mark_shared(pointer.builder().emit(Op::OpStore, {pointer, word}), pointer);
}

void workgroup_barrier(Builder& b) {
  const Value scope = workgroup_scope(b);
  order_workgroup_memory(b.emit(Op::OpControlBarrier, {scope, scope, b.u32(0)}));
}

void order_workgroup_memory(Instruction& barrier) {
  using Semantics = spv::MemorySemanticsMask;
  Builder b = Builder::before(barrier);
  const auto bits = [](Semantics mask) { return static_cast<uint32_t>(mask); };
  auto semantics = static_cast<uint32_t>(b.value(barrier.id(2)).known().value_or(0));
  semantics &= ~bits(Semantics::Acquire | Semantics::Release | Semantics::SequentiallyConsistent);
  semantics |= bits(Semantics::AcquireRelease | Semantics::WorkgroupMemory);
  if (b.module().uses_vulkan_memory_model()) {
    semantics |= bits(Semantics::MakeAvailable | Semantics::MakeVisible);
  }
  barrier.set_operand(2, b.u32(semantics));
  const auto scope = static_cast<spv::Scope>(b.value(barrier.id(1)).known().value_or(0));
  if (scope == spv::Scope::Subgroup || scope == spv::Scope::Invocation) {
    barrier.set_operand(1, workgroup_scope(b));
  }
}

WorkgroupShadow::WorkgroupShadow(Module& module, const ir::EntryPoint& entry_point,
                                 const Target& target)
    : module_(module),
      limit_bytes_(entry_point.model == spv::ExecutionModel::GLCompute
                       ? uint64_t{1} << 22
                       : target.max_workgroup_memory) {
  for (const Instruction* variable : workgroup_variables(module, entry_point)) {
    const uint64_t bytes =
        (size_of_workgroup_variable(module, *variable).value_or(0) + 15) / 16 * 16;
    if (is_workgroup_block(module, *variable)) {
      blocks_.push_back(variable->result());
      used_bytes_ = std::max(used_bytes_, bytes);
    } else {
      used_bytes_ += bytes;
    }
  }
}

std::optional<ShadowArray> WorkgroupShadow::allocate(uint32_t words) {
  using spv::Decoration;
  const uint64_t bytes = uint64_t{words} * sizeof(uint32_t);
  if (used_bytes_ + bytes > limit_bytes_) {
    return std::nullopt;
  }
  constexpr auto storage = spv::StorageClass::Workgroup;
  const Type word = Type::uint(module_);
  const Id array =
      module_.add_global(Op::OpTypeArray, Id::none, {word, constant_bits(word, words)});
  const Type holder = Type::structure(module_, {array});
  const Id variable = module_.add_global(Op::OpVariable, holder.pointer(storage).id(), {storage});
  set_name(module_, variable, "downshift.shadow");
  module_.header.outline.has_workgroup_memory = true;
  if (!blocks_.empty()) {
    ir::Decorations(module_, array).add(Decoration::ArrayStride, {ir::Literal{sizeof(uint32_t)}});
    const ir::Decorations layout(module_, holder.id());
    layout.add(Decoration::Block);
    layout.member(0).add(Decoration::Offset, {static_cast<ir::Literal>(used_bytes_)});
    blocks_.push_back(variable);
    for (const Id block : blocks_) {
      ir::Decorations(module_, block).add(Decoration::Aliased);
    }
  }
  used_bytes_ += bytes;
  return arrays_.emplace_back(ShadowArray(variable), words).first;
}

bool WorkgroupShadow::clear(Builder& b) const {
  for (const auto& allocation : arrays_) {
    const Value step = local_count(b);
    b.while_loop(
        {local_index(b)}, [&](ir::Values index) { return index[0] < allocation.second; },
        [&](ir::Values index) {
          store_shared(allocation.first.pointer(index[0]), b.u32(0));
          return std::vector{index[0] + step};
        });
  }
  return !arrays_.empty();
}

}  // namespace downshift::passes::checks
