#include "passes/types/memory/workgroup.h"

#include <algorithm>

#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/types/memory/layout.h"
#include "passes/types/type_set.h"

namespace downshift::passes::types {
namespace {

// The most that Vulkan lets a driver count for a variable, which is its size by the std430 rules.
class WidenedSizes {
 public:
  explicit WidenedSizes(const Emulation& emulation) : emulation_(emulation) {}

  uint64_t of(const std::vector<Type>& members) { return in_sequence(members).size; }

 private:
  struct Extent {
    uint64_t size = 0;
    uint64_t alignment = 1;

    void pad_to(uint64_t multiple) { size = (size + multiple - 1) / multiple * multiple; }
  };

  Extent in_sequence(const std::vector<Type>& members) {
    Extent whole;
    for (const Type& member : members) {
      const Extent part = extent(member);
      whole.pad_to(part.alignment);
      whole = {whole.size + part.size, std::max(whole.alignment, part.alignment)};
    }
    return whole;
  }

  Extent extent(Type type) {
    if (type.is(Op::OpTypeStruct)) {
      return of_structure(type);
    }
    if (!is_leaf(type)) {
      Extent element = extent(type.element());
      element.pad_to(element.alignment);
      return {element.size * type.element_count(), element.alignment};
    }
    const uint64_t own = Layout(Layout::Rule::packed).alignment(type);
    const uint64_t scalar = emulation_.covers(type) ? std::max<uint64_t>(own, 4) : own;
    const uint32_t count = type.components();
    return {scalar * count, scalar * (count == 3 ? 4 : count)};
  }

  Extent of_structure(Type type) {
    if (!structures_.contains(type.id())) {
      std::vector<Type> members;
      members.reserve(type.element_count());
      for (uint32_t i = 0; i < type.element_count(); ++i) {
        members.push_back(type.element(i));
      }
      Extent whole = in_sequence(members);
      whole.pad_to(whole.alignment);
      structures_.emplace(type.id(), whole);
    }
    return structures_.at(type.id());
  }

  const Emulation& emulation_;
  std::unordered_map<Id, Extent> structures_;
};

}  // namespace

Packing pack_workgroup_variables(Module& module, const Emulation& emulation, uint32_t available) {
  const TypeSet growing(
      module, [&](Type scalar) { return emulation.covers(scalar) && scalar.width() < 32; });
  const auto contents = [&](const Instruction* variable) {
    return Type(module, variable->type).pointee();
  };

  // Those of other entry points take no room.
  std::unordered_set<Id> used;
  for_each_instruction(module, [&](const Instruction& instruction) {
    for (ir::Operand operand : instruction.operands) {
      if (operand.is_id() && module.definition(operand.id()).is(Op::OpVariable)) {
        used.insert(operand.id());
      }
    }
  });

  std::vector<Type> all;
  std::vector<Instruction*> narrow;
  for (Instruction& global : module.globals) {
    if (used.contains(global.result()) &&
        global.literal<spv::StorageClass>(0) == spv::StorageClass::Workgroup &&
        !is_workgroup_block(module, global)) {
      all.push_back(contents(&global));
      if (growing.contains(all.back())) {
        narrow.push_back(&global);
      }
    }
  }
  if (narrow.empty() || WidenedSizes(emulation).of(all) <= available) {
    return {};
  }

  // The most aligned come first, so that there is little padding.
  const Layout layout(Layout::Rule::packed);
  const auto alignment = [&](const Instruction* variable) {
    return layout.alignment(contents(variable));
  };
  std::ranges::stable_sort(narrow, std::greater(), alignment);
  Packing packing;
  for (Instruction* variable : narrow) {
    const uint32_t offset = round_up(packing.size, alignment(variable));
    packing.variables.push_back({variable, offset});
    packing.size = offset + layout.size({contents(variable)});
  }
  return packing;
}

}  // namespace downshift::passes::types
