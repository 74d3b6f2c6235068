#include "passes/types/interface.h"

#include <algorithm>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/globals.h"
#include "passes/types/bits.h"
#include "passes/types/representation.h"
#include "passes/types/type_set.h"

namespace downshift::passes::types {
namespace {

using spv::StorageClass;

constexpr uint32_t words_in_location = 4;

// What an original pointer points to, and the pointer to it in the new variable. There is none to a
// component of a 64-bit vector, so then it is to the vector.
struct Redirect {
  Type type;
  Id pointer;
  Id component = Id::none;
};

class Interface {
 public:
  Interface(Module& module, const Emulation& emulation)
      : module_(module), emulation_(emulation), changing_(module, [&](Type scalar) {
          return scalar.width() == 16 ? emulation.widens_interface() : emulation.covers(scalar);
        }) {}

  Change lower() {
    for (Instruction& global : module_.globals) {
      if (is_changing_variable(global)) {
        retype_variable(global);
      }
    }
    if (redirects_.empty()) {
      return Change::unchanged;
    }
    for_each_instruction(module_, [&](Instruction& instruction) { lower_use(instruction); });
    for (Instruction* pointer : old_pointers_) {
      module_.remove(*pointer);
    }
    sort_globals(module_);
    return Change::changed;
  }

 private:
  bool is_changing_variable(const Instruction& global) const {
    if (!global.is(Op::OpVariable)) {
      return false;
    }
    const auto storage = global.literal<StorageClass>(0);
    return (storage == StorageClass::Input || storage == StorageClass::Output) &&
           changing_.contains(Type(module_, global.type).pointee());
  }

  bool is_split(Type type) const {
    return changing_.contains(type) && (type.is_scalar() || type.is_vector()) && type.width() == 64;
  }

  Type widened(Type type) {
    if (!changing_.contains(type)) {
      return type;
    }
    Id& known = widened_[type.id()];
    if (known == Id::none) {
      known = (type.is_scalar() || type.is_vector() ? widen_number(type) : widen_parts(type)).id();
    }
    return {module_, known};
  }

  Type widen_number(Type type) const {
    const Type word = Type::uint(module_);
    if (!is_split(type)) {
      const Type integer = type.is_signed() ? Type::sint(module_) : word;
      return type.with_scalar(type.is_float() ? Type::floating(module_) : integer);
    }
    const uint32_t words = word_count(type);
    return words <= words_in_location
               ? word.vector(words)
               : Type::structure(module_, {word.vector(words_in_location),
                                           word.vector(words - words_in_location)});
  }

  Type widen_parts(Type type) {
    if (type.is(Op::OpTypeMatrix)) {
      return widened(type.element()).array(type.element_count());
    }
    const Instruction& original = type.definition();
    std::vector<ir::Operand> parts(original.operands.begin(), original.operands.end());
    for (uint32_t i = 0; i < (type.is(Op::OpTypeStruct) ? parts.size() : 1); ++i) {
      parts.at(i) = widened(type.element(i));
    }
    const Id copy = module_.add_global(original.opcode, Id::none, parts);
    ir::Decorations(module_, type.id()).copy_to({module_, copy});
    return {module_, copy};
  }

  void retype_variable(Instruction& variable) {
    const Type pointer(module_, variable.type);
    for (ir::EntryPoint& entry_point : module_.entry_points) {
      if (std::ranges::count(entry_point.interface, variable.result()) != 0) {
        prepare(entry_point, variable);
      }
    }
    variable.become(Op::OpVariable, {pointer.storage_class()});
    variable.type = widened(pointer.pointee()).pointer(pointer.storage_class()).id();
    redirects_.emplace(variable.result(), Redirect{pointer.pointee(), variable.result()});
  }

  void prepare(const ir::EntryPoint& entry_point, const Instruction& variable) const {
    const Type pointer(module_, variable.type);
    Type number = pointer.pointee();
    while (number.is(Op::OpTypeArray, Op::OpTypeMatrix)) {
      number = number.element();
    }
    if (entry_point.model == spv::ExecutionModel::Vertex &&
        pointer.storage_class() == StorageClass::Input && is_split(number)) {
      throw ir::Error("vertex input " + to_string(variable.result()) +
                      " has an emulated 64-bit type. Give the attribute a format with twice as "
                      "many 32-bit components, and pack them in the shader");
    }
    if (variable.operands.size() > 1) {
      Builder::at_start(module_.function(entry_point.function).entry_block())
          .emit(Op::OpStore, {variable.result(), variable.id(1)});
    }
  }

  Redirect step(const Redirect& target, Value index) const {
    const Type part = target.type.element(static_cast<uint32_t>(index.known().value_or(0)));
    if (is_split(target.type)) {
      return {target.type, target.pointer, index.id()};
    }
    return {part, access(index.builder().value(target.pointer), {index}).id()};
  }

  static Value word_pointer(Value pointer, uint32_t word) {
    return pointer.type().pointee().is_vector()
               ? access(pointer, {word})
               : access(pointer, {word / words_in_location, word % words_in_location});
  }

  Value read(Builder& b, const Redirect& target) const {
    const Value pointer = b.value(target.pointer);
    if (!changing_.contains(target.type)) {
      return load(pointer);
    }
    if (is_split(target.type)) {
      std::vector<Value> words;
      words.reserve(word_count(target.type));
      for (uint32_t word = 0; word < word_count(target.type); ++word) {
        words.push_back(load(word_pointer(pointer, word)));
      }
      const Value whole = from_words(target.type, words, emulation_);
      return target.component == Id::none ? whole : whole[b.value(target.component)];
    }
    if (target.type.is_scalar() || target.type.is_vector()) {
      return convert(load(pointer), target.type);
    }
    return b.construct(target.type, [&](uint32_t i) { return read(b, step(target, b.u32(i))); });
  }

  void write_words(Value pointer, uint32_t first, Value value) const {
    for (const Value& word : to_words(value, emulation_)) {
      store(word_pointer(pointer, first++), word);
    }
  }

  void write(const Redirect& target, Value value) const {
    Builder& b = value.builder();
    const Value pointer = b.value(target.pointer);
    if (target.component != Id::none) {
      const Value index = to_index(b.value(target.component));
      for (uint32_t i = 0; i < target.type.components(); ++i) {
        if (!index.known()) {
          b.if_then(index == i, [&] { write_words(pointer, 2 * i, value); });
        } else if (index.known() == i) {
          write_words(pointer, 2 * i, value);
        }
      }
    } else if (is_split(target.type)) {
      write_words(pointer, 0, value);
    } else if (!changing_.contains(target.type) || target.type.is_scalar() ||
               target.type.is_vector()) {
      store(pointer, convert(value, pointer.type().pointee()));
    } else {
      for (uint32_t i = 0; i < target.type.element_count(); ++i) {
        write(step(target, b.u32(i)), value[i]);
      }
    }
  }

  void lower_use(Instruction& instruction) {
    const size_t position = instruction.is(Op::OpExtInst) ? 2 : 0;
    if (position >= instruction.operands.size() || !instruction.operands[position].is_id()) {
      return;
    }
    const auto found = redirects_.find(instruction.id(position));
    if (found == redirects_.end()) {
      return;
    }
    Redirect target = found->second;
    const Id first_new_id{module_.header.id_bound};
    Builder b = Builder::before(instruction);
    if (is_access_chain(instruction) || instruction.is(Op::OpCopyObject)) {
      for (ir::Operand index : instruction.operands_from(1)) {
        target = step(target, b.value(index.id()));
      }
      redirects_.emplace(instruction.result(), target);
      old_pointers_.push_back(&instruction);
    } else if (instruction.is(Op::OpLoad)) {
      replace(instruction, read(b, target), first_new_id);
    } else if (instruction.is(Op::OpStore)) {
      write(target, b.value(instruction.id(1)));
      module_.remove(instruction);
    } else if (glsl_instruction(instruction)) {  // One of the InterpolateAt family.
      instruction.set_operand(position, target.pointer);
      const Value wide = b.emit(Op::OpExtInst, widened(target.type), instruction.operands);
      replace(instruction, convert(wide, target.type), first_new_id);
    } else {
      throw ir::Error(describe(instruction) +
                      " cannot take an input or output of an emulated type");
    }
  }

  Module& module_;
  const Emulation& emulation_;
  TypeSet changing_;
  std::unordered_map<Id, Id> widened_;
  std::unordered_map<Id, Redirect> redirects_;
  std::vector<Instruction*> old_pointers_;
};

}  // namespace

Change lower_interface(Module& module, const Emulation& emulation) {
  if (emulation.widens_interface()) {
    module.header.withdraw(spv::Capability::StorageInputOutput16);
  }
  return Interface(module, emulation).lower();
}

}  // namespace downshift::passes::types
