#include "passes/words/word_buffer.h"

#include "passes/ir/decorations.h"

namespace downshift::passes::words {
namespace {

bool is_any_array(Type type) {
  return type.is(Op::OpTypeArray, Op::OpTypeRuntimeArray);
}

void drop_restrict(Module& module, const Instruction& variable) {
  ir::Decorations(module, variable.result()).remove(spv::Decoration::Restrict);
  const Type contents = Type(module, variable.type).pointee();
  const Type block = is_any_array(contents) ? contents.element() : contents;
  for (uint32_t i = 0; block.is(Op::OpTypeStruct) && i < block.element_count(); ++i) {
    ir::Decorations(module, block.id()).member(i).remove(spv::Decoration::Restrict);
  }
}

}  // namespace

Type word_buffer_type(Module& module, spv::StorageClass storage) {
  using spv::Decoration;
  const Id words = module.add_global(Op::OpTypeRuntimeArray, Id::none, {Type::uint(module)});
  ir::Decorations(module, words).add(Decoration::ArrayStride, {ir::Literal{word_bytes}});
  const Type block = Type::structure(module, {words});
  const ir::Decorations decorations(module, block.id());
  decorations.add(storage == spv::StorageClass::Uniform ? Decoration::BufferBlock
                                                        : Decoration::Block);
  decorations.member(0).add(Decoration::Offset, {ir::Literal{0}});
  return block;
}

Id add_descriptor_alias(Module& module, const Instruction& original, Type contents) {
  const Type pointer(module, original.type);
  if (is_any_array(pointer.pointee())) {
    const Instruction& array = pointer.pointee().definition();
    std::vector<ir::Operand> operands(array.operands.begin(), array.operands.end());
    operands.front() = contents;
    contents = {module, module.add_global(array.opcode, Id::none, operands)};
  }
  const Id alias = module.add_global(Op::OpVariable, contents.pointer(pointer.storage_class()).id(),
                                     {pointer.storage_class()});
  drop_restrict(module, original);
  const ir::Decorations decorations(module, original.result());
  decorations.add(spv::Decoration::Aliased);
  decorations.copy_to({module, alias});
  return alias;
}

Value descriptor_of(Value variable, Value index, bool is_non_uniform) {
  return is_any_array(variable.type().pointee())
             ? mark_non_uniform(access(variable, {index}), is_non_uniform)
             : variable;
}

Value mark_non_uniform(Value value, bool is_non_uniform) {
  if (is_non_uniform) {
    ir::Decorations(value.type().module(), value.id()).add(spv::Decoration::NonUniform);
  }
  return value;
}

}  // namespace downshift::passes::words
