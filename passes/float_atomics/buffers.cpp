#include "passes/float_atomics/buffers.h"

#include <algorithm>
#include <map>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/analysis/source_location.h"
#include "passes/ir/builder/layer_memory.h"
#include "passes/ir/error.h"
#include "passes/words/float_atomic.h"
#include "passes/words/word_buffer.h"

namespace downshift::passes::float_atomics {
namespace {

using ir::Builder;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using ir::Value;
using spv::Op;
using words::AtomicWord;

bool can_be_cast(Type pointer) {
  return !pointer.is_pointer() ||
         pointer.storage_class() == spv::StorageClass::PhysicalStorageBuffer;
}

AtomicWord cast_to_word(Value pointer) {
  Builder& b = pointer.builder();
  if (!pointer.type().is_pointer()) {  // An untyped one takes the type of each access.
    return {pointer};
  }
  // SwiftShader casts a pointer only to and from a vector, which the EXT extension does not allow.
  if (b.module().header.declares("SPV_EXT_physical_storage_buffer")) {
    return {bitcast(pointer, b.uint().pointer(spv::StorageClass::PhysicalStorageBuffer))};
  }
  const Value address = bitcast(pointer, b.uint().vector(2));
  return {pointer_at(address, 0, b.uint()), address};
}

std::vector<Instruction*> buffers_under(Module& module, const Instruction& atomic) {
  std::vector<Instruction*> roots = roots_of(module, atomic.id(0));
  std::erase_if(roots, [](const Instruction* root) { return words::is_null_pointer(*root); });
  const auto refuse = [&](const Instruction& step) {
    throw ir::Error(describe(atomic) +
                    " needs float_atomics, which cannot follow a pointer through " +
                    describe(step) + ". Index the buffer where the atomic is");
  };
  for (const Instruction* root : roots) {
    if (!root->is(Op::OpVariable)) {
      refuse(*root);
    }
    for (const Id pointer : pointers_into(module, root->result())) {
      if (pointer != root->result() && !words::is_traceable(module.definition(pointer))) {
        refuse(module.definition(pointer));
      }
    }
  }
  return roots;
}

class WordViews {
 public:
  WordViews(Module& module, std::span<const words::PlacedVariable> buffers, const Target& target)
      : addresses_(module, words::Layout::Rule::decorated, buffers), target_(target) {
    for (const words::PlacedVariable& buffer : buffers) {
      const Type block =
          words::word_buffer_type(module, Type(module, buffer.variable->type).storage_class());
      views_.emplace(buffer.variable, words::add_descriptor_alias(module, *buffer.variable, block));
    }
  }

  // A variable pointer may lead into any of several buffers.
  std::optional<Value> repeat(Builder& b, const Instruction& atomic,
                              std::span<Instruction* const> buffers) const {
    const words::Address address = addresses_.of(atomic.id(0));
    if (buffers.size() == 1) {
      return repeat_in(b, atomic, address, *buffers.front());
    }
    Value result = b.zero(b.floating());
    for (const Instruction* buffer : buffers) {
      result = b.if_else(
          b.value(address.variable) == static_cast<uint32_t>(buffer->result()),
          [&] { return repeat_in(b, atomic, address, *buffer).value_or(result); },
          [&] { return result; });
    }
    return atomic.is(Op::OpAtomicStore) ? std::nullopt : std::optional(result);
  }

 private:
  std::optional<Value> repeat_in(Builder& b, const Instruction& atomic,
                                 const words::Address& address, const Instruction& buffer) const {
    const Value descriptor = b.value(address.descriptor);
    const Value block = words::descriptor_of(b.global_variable(views_.at(&buffer)), descriptor,
                                             address.is_non_uniform);
    const Value index = b.value(address.offset) / words::word_bytes;
    AtomicWord word = {
        words::mark_non_uniform(access(block, {0, index}), address.is_non_uniform),
        descriptor.known() ? index : b.construct(b.uint().vector(2), {descriptor, index})};
    if (target_.has_robust_buffers) {
      word.is_in_bounds = index < b.emit(Op::OpArrayLength, b.uint(), {block, ir::Literal{0}});
    }
    return repeat_float_atomic(atomic, word, target_);
  }

  words::Addresses addresses_;
  const Target& target_;
  std::map<const Instruction*, Id> views_;
};

}  // namespace

void lower_in_buffers(Module& module, std::span<Instruction* const> atomics, const Target& target) {
  std::map<const Instruction*, std::vector<Instruction*>> buffers_of;
  std::vector<words::PlacedVariable> all_buffers;
  for (const Instruction* atomic : atomics) {
    if (can_be_cast(type_of(module, atomic->id(0)))) {
      continue;
    }
    for (Instruction* buffer : buffers_of[atomic] = buffers_under(module, *atomic)) {
      if (std::ranges::count(all_buffers, buffer, &words::PlacedVariable::variable) == 0) {
        all_buffers.push_back({buffer});
      }
    }
  }

  const WordViews views(module, all_buffers, target);
  for (Instruction* atomic : atomics) {
    const Id first_new_id{module.header.id_bound};
    Builder b = Builder::before(*atomic);
    const std::optional<Value> result =
        buffers_of.contains(atomic)
            ? views.repeat(b, *atomic, buffers_of.at(atomic))
            : repeat_float_atomic(*atomic, cast_to_word(b.value(atomic->id(0))), target);
    words::replace_or_remove(*atomic, result, first_new_id);
  }
}

}  // namespace downshift::passes::float_atomics
