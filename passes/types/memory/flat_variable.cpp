#include "passes/types/memory/flat_variable.h"

#include <algorithm>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"

namespace downshift::passes::types {
namespace {

using ir::Decorations;
using ir::Literal;
using spv::Decoration;
using spv::StorageClass;

// The least stride of an array in a uniform buffer.
constexpr uint32_t row_size = 16;

uint32_t size_of_unit(Type unit) {
  return unit.is(Op::OpTypeStruct) ? 1 : unit.components() * unit.width() / 8;
}

Type block_of(Op array_kind, ir::Operands array_operands, uint32_t start, Decoration kind,
              Module& module) {
  const Type array(module, module.add_global(array_kind, Id::none, array_operands));
  Decorations(module, array.id())
      .add(Decoration::ArrayStride, {Literal{size_of_unit(array.element())}});
  const Type block = Type::structure(module, {array});
  Decorations(module, block.id()).add(kind);
  Decorations(module, block.id()).member(0).add(Decoration::Offset, {Literal{start}});
  return block;
}

Type sized_block(Type unit, uint32_t start, uint32_t end) {
  Module& module = unit.module();
  const uint32_t size = size_of_unit(unit);
  const Id length = ir::constant_bits(Type::uint(module), round_up(end - start, size) / size);
  return block_of(Op::OpTypeArray, {unit, length}, start, Decoration::Block, module);
}

Type block_in(Type contents) {
  return is_descriptor_array(contents) ? contents.element() : contents;
}

bool is_buffer_block(Type block) {
  return Decorations(block.module(), block.id()).has(Decoration::BufferBlock);
}

uint32_t members_with(Type block, Decoration qualifier) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < block.element_count(); ++i) {
    count += Decorations(block.module(), block.id()).member(i).has(qualifier) ? 1U : 0U;
  }
  return count;
}

}  // namespace

bool is_descriptor_array(Type type) {
  return type.is(Op::OpTypeArray, Op::OpTypeRuntimeArray) &&
         (Decorations(type.module(), type.element().id()).has(Decoration::Block) ||
          is_buffer_block(type.element()));
}

Type empty_unit(Module& module) {
  return {module, module.intern(Op::OpTypeStruct, Id::none, {})};
}

Type unsized_block(Type unit, Decoration kind) {
  return block_of(Op::OpTypeRuntimeArray, {unit}, 0, kind, unit.module());
}

FlatVariable::FlatVariable(Module& module, Instruction& variable, uint32_t size)
    : module_(module),
      variable_(variable),
      storage_(variable.literal<StorageClass>(0)),
      original_(Type(module, variable.type).pointee()),
      end_(size) {}

FlatVariable::FlatVariable(Module& module, Instruction& variable, const Layout& layout)
    : FlatVariable(module, variable, 0) {
  const Type block = block_in(original_);
  if (storage_ == StorageClass::Uniform && !is_buffer_block(block)) {
    form_ = Form::uniform;
    end_ = layout.size({block});
  } else if (storage_ != StorageClass::StorageBuffer && storage_ != StorageClass::Uniform) {
    form_ = Form::sized;
    end_ = layout.size({block});
    // The bytes before its first member may be another stage's.
    start_ = end_;
    for (uint32_t i = 0; i < block.element_count(); ++i) {
      start_ = std::min(start_, layout.part({block}, i).offset / word_size * word_size);
    }
  } else {
    form_ = Form::unsized;
  }
  find_qualifiers();
}

// One array stands for all members, so it gets the strongest promise that they share.
void FlatVariable::find_qualifiers() {
  for (const Decoration demand : {Decoration::Coherent, Decoration::Volatile}) {
    if (members_with(block_in(original_), demand) != 0) {
      qualifiers_.push_back(demand);
    }
  }
  const Type block = block_in(original_);
  is_read_only_ = form_ == Form::uniform ||
                  Decorations(module_, id()).has(Decoration::NonWritable) ||
                  members_with(block, Decoration::NonWritable) == block.element_count();
  if (is_read_only_ && form_ == Form::unsized) {
    qualifiers_.push_back(Decoration::NonWritable);
  }
  Decorations(module_, id()).remove(Decoration::NonReadable);  // An atomic reads.
}

bool FlatVariable::is_descriptor_array() const {
  return types::is_descriptor_array(original_);
}

bool FlatVariable::is_watched() const {
  return std::ranges::any_of(std::array{Decoration::Coherent, Decoration::Volatile},
                             [&](Decoration demand) {
                               return Decorations(module_, id()).has(demand) ||
                                      std::ranges::count(qualifiers_, demand) != 0;
                             });
}

Type FlatVariable::contents_in(Type unit) const {
  if (form_ == Form::bare) {
    return unit.array(round_up(end_, word_size) / word_size);
  }
  const Decoration kind =
      is_buffer_block(block_in(original_)) ? Decoration::BufferBlock : Decoration::Block;
  const Type block =
      form_ == Form::unsized
          ? unsized_block(unit, kind)
          : sized_block(form_ == Form::uniform ? unit.vector(row_size / word_size) : unit,
                        start_ / size_of_unit(unit) * size_of_unit(unit), end_);
  for (const Decoration qualifier : qualifiers_) {
    Decorations(module_, block.id()).member(0).add(qualifier);
  }
  if (!is_descriptor_array()) {
    return block;
  }
  const Instruction& array = original_.definition();
  std::vector<ir::Operand> operands(array.operands.begin(), array.operands.end());
  operands.front() = block;
  return {module_, module_.add_global(array.opcode, Id::none, operands)};
}

// The first view is the variable itself, which so keeps its name and stays in interfaces.
Id FlatVariable::make_view(Type unit) {
  if (form_ == Form::bare && unit != Type::uint(module_)) {
    throw ir::Error("variable " + to_string(variable_.result()) +
                    " must be packed into words to fit, and then takes only 32-bit integer "
                    "atomics. Keep its 8- and 16-bit members in a variable of their own");
  }
  const Type contents = contents_in(unit);
  // Not shared with the pointer types that are about to be replaced.
  const Id pointer = module_.add_global(Op::OpTypePointer, Id::none, {storage_, contents});
  if (views_.empty()) {
    variable_.type = pointer;
    if (variable_.operands.size() > 1) {
      variable_.set_operand(1, ir::constant_null(contents));
    }
    return variable_.result();
  }
  const Id view = module_.add_global(Op::OpVariable, pointer, {storage_});
  Decorations(module_, variable_.result()).copy_to({module_, view});
  return view;
}

Value FlatVariable::chain(Builder& b, Type unit, const Descriptor& descriptor,
                          std::vector<Value> indices) {
  if (!views_.contains(unit.id())) {
    views_.emplace(unit.id(), make_view(unit));
  }
  const Value view = b.global_variable(views_.at(unit.id()));
  if (is_descriptor_array()) {
    indices.insert(indices.begin(), b.value(descriptor.index));
  }
  Type pointee = view.type().pointee();
  std::vector<ir::Operand> operands = {view};
  for (const Value& index : indices) {
    pointee = pointee.element();
    operands.emplace_back(index);
  }
  Id& pointer = module_.helper({"flat_pointer", storage_, pointee.id()});
  if (pointer == Id::none) {
    pointer = module_.add_global(Op::OpTypePointer, Id::none, {storage_, pointee});
  }
  const Value result = b.emit(Op::OpAccessChain, Type(module_, pointer), operands);
  if (descriptor.is_non_uniform) {
    Decorations(module_, result.id()).add(Decoration::NonUniform);
  }
  return result;
}

Value FlatVariable::pointer_to(Builder& b, Type unit, const Descriptor& descriptor,
                               const Offset& offset) {
  const uint32_t size = size_of_unit(unit);
  Value index = offset.in_units(b, size);
  if (const uint32_t skipped = start_ / size; skipped != 0) {
    index = index.known() ? b.constant(b.uint(), *index.known() - skipped) : index - skipped;
  }
  if (form_ == Form::uniform) {
    const Value row = offset.in_units(b, row_size);
    const Value column = index.known() ? b.constant(b.uint(), *index.known() % 4) : index & 3;
    return chain(b, unit, descriptor, {b.u32(0), row, column});
  }
  return form_ == Form::bare ? chain(b, unit, descriptor, {index})
                             : chain(b, unit, descriptor, {b.u32(0), index});
}

Value FlatVariable::length(Builder& b, Type unit, const Descriptor& descriptor) {
  return b.emit(Op::OpArrayLength, b.uint(), {chain(b, unit, descriptor, {}), Literal{0}});
}

void FlatVariable::finish() {
  if (views_.empty()) {
    make_view(Type::uint(module_));
  }
  if (views_.size() > 1 && !is_read_only_) {
    for (const auto& [unit, view] : views_) {
      Decorations(module_, view).remove(Decoration::Restrict);
      Decorations(module_, view).add(Decoration::Aliased);
    }
  }
}

}  // namespace downshift::passes::types
