#include "passes/types/memory/write_buffer.h"

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/types/memory/transfer.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

Id add_private_word(Module& module, std::string_view name) {
  constexpr auto storage = spv::StorageClass::Private;
  const Type word = Type::uint(module);
  const Id variable = module.add_global(Op::OpVariable, word.pointer(storage).id(),
                                        {storage, ir::constant_bits(word, 0)});
  set_name(module, variable, name);
  return variable;
}

}  // namespace

WriteBuffer::WriteBuffer(Module& module, FlatVariable& variable)
    : variable_(&variable),
      index_(add_private_word(module, "downshift.pending_index")),
      bits_(add_private_word(module, "downshift.pending_bits")),
      mask_(add_private_word(module, "downshift.pending_mask")) {}

void WriteBuffer::add(const Offset& at, Value bits, Value mask) const {
  Builder& caller = bits.builder();
  caller.call({"gather_store", index_}, {at.in_units(caller, word_size), bits, mask},
              [&](Builder& b, Value index, Value new_bits, Value new_mask) {
                b.if_then(load(b.global_variable(index_)) != index, [&] { flush(b); });
                store(b.global_variable(index_), index);
                const Value held_bits = b.global_variable(bits_);
                store(held_bits, (load(held_bits) & ~new_mask) | new_bits);
                const Value held_mask = b.global_variable(mask_);
                store(held_mask, load(held_mask) | new_mask);
              });
}

void WriteBuffer::flush_for_load(Builder& caller, const Offset& at, uint32_t width) const {
  const Value wanted = caller.u32(low_mask(width)) << at.bit_in_word(caller);
  caller.call({"flush_for_load", index_}, {at.in_units(caller, word_size), wanted},
              [&](Builder& b, Value index, Value mask) {
                const Value is_held = load(b.global_variable(index_)) == index;
                b.if_then(is_held && is_nonzero(load(b.global_variable(mask_)) & mask),
                          [&] { flush(b); });
              });
}

void WriteBuffer::flush(Builder& caller) const {
  caller.call_with_list({"flush_stores", index_}, {}, [&](Builder& b, Values) {
    const Offset at = Offset().plus(load(b.global_variable(index_)), word_size);
    const auto word = [&] { return variable_->pointer_to(b, b.uint(), {}, at); };
    const Value bits = load(b.global_variable(bits_));
    const Value mask = load(b.global_variable(mask_));
    const Value is_full = mask == ~0U;
    b.if_then(is_full, [&] { store(word(), bits); });
    b.if_then(!is_full && is_nonzero(mask), [&] { write_masked(word(), bits & mask, mask); });
    store(b.global_variable(mask_), 0);
    return std::nullopt;
  });
}

}  // namespace downshift::passes::types
