#include "passes/types/memory/store_combiner.h"

#include <algorithm>

#include "passes/ir/analysis/constructs.h"
#include "passes/ir/analysis/pointers.h"
#include "passes/ir/decorations.h"
#include "passes/ir/grammar.h"
#include "passes/ir/transform/promote_locals.h"
#include "passes/types/bits.h"
#include "passes/types/memory/accesses.h"
#include "passes/types/memory/lane_stores.h"

namespace downshift::passes::types {
namespace {

using spv::Decoration;
using spv::StorageClass;

// These bound the work for each instruction, and the code that is added at each barrier.
constexpr size_t most_held_words = 8;
constexpr size_t most_buffers = 8;

constexpr uint32_t whole_word = ~uint32_t{0};

bool lacks_unit_for(Type type, const Emulation& emulation) {
  return is_leaf(type) && bits_per_word(type) < 32 &&
         !emulation.has_native_storage(bits_per_word(type));
}

bool is_buffer_storage(StorageClass storage) {
  return storage == StorageClass::StorageBuffer || storage == StorageClass::Uniform;
}

bool is_same_member(const FlatPointer& a, const FlatPointer& b) {
  return a.variable == b.variable && a.member == b.member;
}

// In bytes, if both point into the same array or other member of the same buffer.
std::optional<int32_t> distance(const FlatPointer& from, const Offset& start,
                                const FlatPointer& to) {
  return is_same_member(from, to) && from.descriptor.index == to.descriptor.index
             ? to.offset.form().minus(start.form())
             : std::nullopt;
}

// SPIR-V lets two variables be taken for different memory unless they are marked, but shaders also
// declare one binding several times to see it as different types.
bool may_alias(Module& module, Id one, Id other) {
  const ir::Decorations a(module, one);
  const ir::Decorations b(module, other);
  return a.has(Decoration::Aliased) || b.has(Decoration::Aliased) ||
         (a.get(Decoration::DescriptorSet) == b.get(Decoration::DescriptorSet) &&
          a.get(Decoration::Binding) == b.get(Decoration::Binding));
}

bool is_only_read(const Instruction& variable) {
  return std::ranges::all_of(
      accesses_to(variable.module(), variable.result()),
      [](const Instruction* access) { return access->is(Op::OpLoad, Op::OpArrayLength); });
}

// Whether it leaves the block, for code in which the invocation goes on.
bool passes_control(const Instruction& instruction) {
  const ir::Function& function = instruction.block()->function();
  return instruction.is(Op::OpSelectionMerge, Op::OpLoopMerge, Op::OpBranch,
                        Op::OpBranchConditional, Op::OpSwitch, Op::OpFunctionCall,
                        Op::OpReturnValue, Op::OpUnreachable) ||
         (instruction.is(Op::OpReturn) && function.id() != function.entry_point->function);
}

// Subgroup operations count, since shaders pass turns with them.
bool may_observe_memory(const Instruction& instruction) {
  const ir::OpClass kind = ir::class_of(instruction.opcode);
  return kind == ir::OpClass::non_uniform ||
         (has_side_effects(instruction) && kind != ir::OpClass::debug &&
          !is_non_semantic(instruction));
}

bool has_narrow_stores(ir::Function& function, const Emulation& emulation) {
  bool found = false;
  for_each_instruction(function, [&](const Instruction& store) {
    if (store.is(Op::OpStore)) {
      const Type pointer = type_of(function.module(), store.id(0));
      found |= pointer.is_pointer() && is_buffer_storage(pointer.storage_class()) &&
               lacks_unit_for(pointer.pointee(), emulation);
    }
  });
  return found;
}

// Whether the variable is read outside a loop that stores to it.
bool leaves_a_loop(const Instruction& variable, const ir::Cfg& cfg,
                   const ir::Constructs& constructs) {
  std::unordered_set<const ir::Construct*> writing_loops;
  std::unordered_set<const ir::Construct*> readers;
  for (const Instruction* access : accesses_to(variable.module(), variable.result())) {
    if (!cfg.is_reachable(*access->block())) {
      continue;
    }
    const ir::Construct& construct = constructs.innermost(*access->block());
    if (!access->is(Op::OpStore)) {
      readers.insert(&construct);
    } else if (const ir::Construct* loop = construct.innermost_loop()) {
      writing_loops.insert(loop);
    }
  }
  return std::ranges::any_of(writing_loops, [&](const ir::Construct* loop) {
    return !std::ranges::all_of(
        readers, [&](const ir::Construct* reader) { return loop->contains(*reader); });
  });
}

}  // namespace

// A value that leaves a loop stays in its variable: SwiftShader can lose it otherwise.
void expose_store_indices(Module& module, const Emulation& emulation) {
  for (ir::Function& function : module.functions) {
    if (!has_narrow_stores(function, emulation)) {
      continue;
    }
    const ir::Cfg cfg(function);
    const ir::Constructs constructs(cfg);
    std::vector<Instruction*> indices;
    for (Instruction& variable : function.entry_block()) {
      if (!variable.is(Op::OpVariable)) {
        continue;
      }
      const Type contents = Type(module, variable.type).pointee();
      if (contents.is_integer() && contents.width() == 32 &&
          !leaves_a_loop(variable, cfg, constructs)) {
        indices.push_back(&variable);
      }
    }
    promote_locals(function, indices);
  }
}

StoreCombiner::StoreCombiner(Module& module, const Emulation& emulation,
                             const FlatPointers& pointers)
    : module_(module), emulation_(emulation), pointers_(pointers) {
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpVariable) && is_buffer_storage(global.literal<StorageClass>(0)) &&
        (is_only_read(global) ||
         ir::Decorations(module, global.result()).has(Decoration::Restrict))) {
      unaliased_reads_.insert(global.result());
    }
  }
  for (ir::Function& function : module.functions) {
    choose_buffered_stores(function);
  }
}

const FlatPointer* StoreCombiner::pointer_of(const Instruction& access) const {
  const auto found =
      access.is(Op::OpLoad, Op::OpStore) ? pointers_.find(access.id(0)) : pointers_.end();
  return found == pointers_.end() ? nullptr : &found->second;
}

// Whether it is a narrow load or store that nobody else waits for.
bool StoreCombiner::is_combinable(const Instruction& access) const {
  const FlatPointer* pointer = pointer_of(access);
  return pointer != nullptr && pointer->variable->is_storage_buffer() &&
         !pointer->variable->is_watched() && lacks_unit_for(pointer->shape.type, emulation_) &&
         memory_operands_of(access).is_plain();
}

void StoreCombiner::choose_buffered_stores(ir::Function& function) {
  const ir::Cfg cfg(function);
  const ir::Constructs constructs(cfg);
  const auto may_repeat = [&](const ir::Block& block) {
    return function.id() != function.entry_point->function ||
           (cfg.is_reachable(block) && constructs.innermost(block).innermost_loop() != nullptr);
  };
  std::vector<const Instruction*> recent;
  for_each_instruction(function, [&](const Instruction& store) {
    if (!store.is(Op::OpStore) || !is_combinable(store)) {
      return;
    }
    const FlatPointer& pointer = *pointer_of(store);
    const bool has_known_position = pointer.offset.byte_in_word().has_value();
    const LinearForm& form = pointer.offset.form();
    const bool may_step_within_word = may_repeat(*store.block()) &&
                                      form.smallest_step().value_or(0) < word_size &&
                                      form.invocation_step().value_or(word_size) >= word_size;
    if (!has_known_position && (pointer.shape.type.is_vector() || may_step_within_word)) {
      buffer_store(store);
    }
    for (const Instruction* earlier : recent) {
      const FlatPointer& other = *pointer_of(*earlier);
      const int32_t bytes = distance(other, other.offset, pointer).value_or(0);
      const bool is_neighbour =
          bytes != 0 && bytes > -int32_t{word_size} && bytes < int32_t{word_size};
      if (is_neighbour && (!has_known_position || earlier->block() != store.block())) {
        buffer_store(*earlier);
        buffer_store(store);
      }
    }
    if (recent.size() == most_held_words) {
      recent.erase(recent.begin());
    }
    recent.push_back(&store);
  });
}

void StoreCombiner::buffer_store(const Instruction& store) {
  const FlatPointer& pointer = *pointer_of(store);
  const ir::EntryPoint* entry_point = store.block()->function().entry_point;
  if (std::ranges::none_of(buffers_, [&](const Buffered& one) {
        return one.entry_point == entry_point && is_same_member(*one.pointer, pointer);
      })) {
    if (buffers_.size() == most_buffers || pointer.variable->is_descriptor_array()) {
      return;
    }
    buffers_.push_back({entry_point, &pointer, WriteBuffer(module_, *pointer.variable)});
  }
  buffered_stores_.insert(&store);
}

// Whether earlier stores to the member that `stored` points into must be in memory by now.
bool StoreCombiner::must_follow(const Instruction& instruction, const FlatPointer& stored) const {
  if (!instruction.is(Op::OpLoad, Op::OpStore)) {
    return !passes_control(instruction) && may_observe_memory(instruction);
  }
  const StorageClass storage = type_of(module_, instruction.id(0)).storage_class();
  if (!memory_operands_of(instruction).is_plain() ||
      storage == StorageClass::PhysicalStorageBuffer) {
    return true;
  }
  if (!is_buffer_storage(storage)) {
    return false;
  }
  const FlatPointer* pointer = pointer_of(instruction);
  if (pointer != nullptr && pointer->variable == stored.variable) {
    return !pointer->member || pointer->member == stored.member;
  }
  const Instruction& root = pointer != nullptr ? module_.definition(pointer->variable->id())
                                               : access_root(module_, instruction.id(0));
  const Id variable = root.result();
  // SPIR-V takes two bindings for different memory, but GLSL lets a shader update one buffer
  // through both.
  return !root.is(Op::OpVariable) || may_alias(module_, variable, stored.variable->id()) ||
         (instruction.is(Op::OpLoad) && !unaliased_reads_.contains(variable) &&
          !unaliased_reads_.contains(stored.variable->id()));
}

// Whether the access is known to touch none of the bytes that `word` holds.
bool StoreCombiner::is_clear_of(const Instruction& access, const HeldWord& word) const {
  if (!is_combinable(access)) {
    return false;
  }
  const FlatPointer& pointer = *pointer_of(access);
  const std::optional<int32_t> bytes = distance(*word.pointer, word.at, pointer);
  if (!bytes) {
    return false;
  }
  const int64_t start = int64_t{*bytes} + word.at.byte_in_word().value_or(0);
  const int64_t end = start + pointer.layout->size(pointer.shape);
  for (int64_t byte = std::max<int64_t>(start, 0); byte < std::min<int64_t>(end, word_size);
       ++byte) {
    if ((word.mask >> 8 * byte & 1) != 0) {
      return false;
    }
  }
  return true;
}

PendingStores* StoreCombiner::prepare(Instruction& instruction) {
  Builder b = Builder::before(instruction);
  const bool is_buffered = buffered_stores_.contains(&instruction);
  std::erase_if(held_, [&](const HeldWord& word) {
    const bool is_due = passes_control(instruction) || (must_follow(instruction, *word.pointer) &&
                                                        !is_clear_of(instruction, word));
    if (is_due) {
      write_out(b, word);
    }
    return is_due;
  });

  pointer_ = is_combinable(instruction) ? pointer_of(instruction) : nullptr;
  buffer_ = nullptr;
  for (const Buffered& one : buffers_) {
    if (one.entry_point != &b.entry_point()) {
      continue;
    }
    const bool is_its_own = pointer_ != nullptr && is_same_member(*pointer_, *one.pointer);
    if (is_its_own && is_buffered) {
      buffer_ = &one.buffer;
    } else if (is_its_own && instruction.is(Op::OpLoad) && pointer_->shape.type.is_scalar()) {
      one.buffer.flush_for_load(b, pointer_->offset, bits_per_word(pointer_->shape.type));
    } else if (must_follow(instruction, *one.pointer)) {
      one.buffer.flush(b);
    }
  }
  return pointer_ != nullptr ? this : nullptr;
}

void StoreCombiner::add(const Offset& at, Value bits, Value mask) {
  Builder& b = bits.builder();
  if (buffer_ != nullptr) {
    buffer_->add(at, bits, mask);
    return;
  }
  const std::optional<LaneStores>& lanes = emulation_.lane_stores();
  if (!mask.known() && lanes && b.entry_point().model == spv::ExecutionModel::GLCompute &&
      pointer_->shape.type.is_scalar() && !pointer_->variable->is_descriptor_array()) {
    store_with_neighbours(*pointer_->variable, at, pointer_->layout->size(pointer_->shape), bits,
                          *lanes);
    return;
  }
  if (!mask.known()) {
    write_masked(pointer_->variable->pointer_to(b, b.uint(), pointer_->descriptor, at), bits, mask);
    return;
  }

  HeldWord word{pointer_, at, bits.id(), static_cast<uint32_t>(mask.known().value_or(0))};
  const auto same = std::ranges::find_if(held_, [&](const HeldWord& held) {
    return distance(*held.pointer, held.at, *pointer_) &&
           held.at.relative_word() == at.relative_word();
  });
  if (same != held_.end()) {
    word.bits = (b.value(same->bits) | bits).id();
    word.mask |= same->mask;
    held_.erase(same);
  }
  if (word.mask == whole_word || held_.size() == most_held_words) {
    write_out(b, word);
  } else {
    held_.push_back(word);
  }
}

void StoreCombiner::write_out(Builder& b, const HeldWord& word) {
  const FlatPointer& pointer = *word.pointer;
  const Value target = pointer.variable->pointer_to(b, b.uint(), pointer.descriptor, word.at);
  if (word.mask == whole_word) {
    store(target, b.value(word.bits));
  } else {
    write_masked(target, b.value(word.bits), b.u32(word.mask));
  }
}

}  // namespace downshift::passes::types
