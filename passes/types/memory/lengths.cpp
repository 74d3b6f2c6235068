#include <map>

#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/globals.h"
#include "passes/types/memory/flat_variable.h"
#include "passes/types/memory/memory.h"
#include "passes/types/padded_range.h"

namespace downshift::passes::types {
namespace {

struct Origin {
  Instruction* variable;
  Descriptor descriptor;
};

Origin origin_of(Module& module, const Instruction& length) {
  Origin origin{&module.definition(length.id(0))};
  const auto note = [&](Id id) {
    origin.descriptor.is_non_uniform |=
        ir::Decorations(module, id).has(spv::Decoration::NonUniform);
  };
  while (origin.variable->is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpCopyObject)) {
    note(origin.variable->result());
    if (origin.variable->operands.size() > 1) {
      origin.descriptor.index = origin.variable->id(1);
      note(origin.descriptor.index);
    }
    origin.variable = &module.definition(origin.variable->id(0));
  }
  if (!origin.variable->is(Op::OpVariable)) {
    throw ir::Error(describe(length) +
                    " cannot take a variable pointer while narrow storage is emulated with robust "
                    "buffer access. Take the length of the buffer itself");
  }
  return origin;
}

}  // namespace

Change correct_array_lengths(Module& module) {
  const Layout layout(Layout::Rule::decorated);
  std::map<Id, FlatVariable> rulers;
  const auto ruler_for = [&](const Instruction& variable) -> FlatVariable& {
    if (!rulers.contains(variable.result())) {
      const Id twin = module.add_global(Op::OpVariable, variable.type, variable.operands);
      ir::Decorations(module, variable.result()).copy_to({module, twin});
      ir::Decorations(module, twin).add(spv::Decoration::NonWritable);
      rulers.try_emplace(variable.result(), module, module.definition(twin), layout);
    }
    return rulers.at(variable.result());
  };

  const Change change =
      rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
        if (!instruction.is(Op::OpArrayLength)) {
          return std::nullopt;
        }
        const Type pointer = type_of(module, instruction.id(0));
        if (pointer.storage_class() == spv::StorageClass::PhysicalStorageBuffer) {
          return std::nullopt;
        }
        const Origin origin = origin_of(module, instruction);
        const Value bytes = true_range(
            ruler_for(*origin.variable).length(b, empty_unit(module), origin.descriptor));
        // Not from the layout of the whole block, whose arrays may have specialized lengths.
        const Type block = pointer.pointee();
        const uint32_t member = instruction.literal(1);
        const uint32_t start = ir::Decorations(module, block.id())
                                   .member(member)
                                   .get(spv::Decoration::Offset)
                                   .value_or(0);
        const Value length = (max(bytes, start) - start) / layout.stride({block.element(member)});
        return convert(length, Type(module, instruction.type));
      });
  if (change == Change::changed) {
    sort_globals(module);
  }
  return change;
}

}  // namespace downshift::passes::types
