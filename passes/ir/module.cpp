#include "passes/ir/module.h"

#include <algorithm>

#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

using spv::Op;

// Measured on compiler output. Guessing low costs one more allocation.
constexpr size_t arena_bytes_per_word = 24;
constexpr size_t smallest_arena = size_t{16} << 10;
constexpr size_t words_before_operands = 3;  // At most: the opcode, a type and a result.

uint64_t hash_of(Op opcode, Id type, Operands operands) {
  uint64_t hash = uint64_t{static_cast<uint32_t>(type)} << 16 | static_cast<uint32_t>(opcode);
  for (Operand operand : operands) {
    hash = hash * 0x9E3779B97F4A7C15 + operand.word();
  }
  return hash;
}

bool is_known_by_its_contents(const Instruction& global) {
  return global.is(Op::OpTypeVoid, Op::OpTypeBool, Op::OpTypeInt, Op::OpTypeFloat, Op::OpTypeVector,
                   Op::OpTypeMatrix, Op::OpTypeImage, Op::OpTypeSampler, Op::OpTypeSampledImage,
                   Op::OpTypePointer, Op::OpTypeFunction, Op::OpConstant, Op::OpConstantTrue,
                   Op::OpConstantFalse, Op::OpConstantComposite, Op::OpConstantNull, Op::OpUndef);
}

}  // namespace

Module::Module(Header initial, size_t input_words)
    : header(std::move(initial)),
      max_words_made_(max_words_made_from(input_words)),
      arena_(smallest_arena + input_words * arena_bytes_per_word) {
  if (input_words * sizeof(uint32_t) > max_module_bytes) {
    throw LimitError("it has more than " + std::to_string(max_module_bytes >> 20) + " MiB");
  }
  if (header.id_bound == 0) {
    throw Error("its id bound is 0");
  }
  if (header.id_bound > max_id_bound) {
    throw LimitError("its id bound is " + std::to_string(header.id_bound) + ", and the limit is " +
                     std::to_string(max_id_bound));
  }
  definitions_.resize(header.id_bound);
}

template <typename Node, typename... Arguments>
Node& Module::allocate(Arguments&&... arguments) {
  return *new (arena_.allocate(sizeof(Node), alignof(Node)))
      Node(std::forward<Arguments>(arguments)...);
}

Id Module::fresh_id() {
  if (header.id_bound >= max_id_bound) {
    throw LimitError("it would need more than " + std::to_string(max_id_bound) + " ids");
  }
  definitions_.push_back(nullptr);
  return Id{header.id_bound++};
}

Instruction& Module::throw_undefined(Id id) {
  throw Error(to_string(id) + " is used but not defined");
}

Block& Module::throw_not_a_label(const Instruction& found) {
  throw Error(to_string(found) + " is used as a label");
}

Function& Module::function(Id id) const {
  const Instruction& found = definition(id);
  const auto known = functions_by_id_.find(id);
  if (known == functions_by_id_.end()) {
    throw Error(to_string(found) + " is used as a function");
  }
  return *known->second;
}

void Module::replace_all_uses(Id id, Id replacement) const {
  for (Instruction* user : users(id)) {
    user->map_ids([&](Id used) { return used == id ? replacement : used; });
  }
}

void Module::note_edit(Instruction& instruction, Id operand) {
  use_lists_.note(instruction, operand);
  if (!interned_.empty() && !instruction.block()) {
    offer_for_interning(instruction);
  }
}

Instruction& Module::make(Op opcode, Id type, Id result, Operands operands) {
  words_made_ += words_before_operands + operands.size();
  if (words_made_ > max_words_made_) {
    throw LimitError("it would grow past " +
                     std::to_string(max_words_made_ * sizeof(uint32_t) >> 20) + " MiB");
  }
  auto& instruction = allocate<Instruction>(*this, opcode, type, operands, &arena_);
  use_lists_.note(instruction);
  if (result != Id::none) {
    rename(instruction, result);
  }
  return instruction;
}

Block& Module::add_block(Function& function, Block* position, Id label) {
  Instruction& start = make(Op::OpLabel, Id::none, label == Id::none ? fresh_id() : label);
  return function.blocks.insert_before(position, allocate<Block>(function, start));
}

Function& Module::add_function(Id id) {
  Function& function = functions.push_back(allocate<Function>(*this, id));
  functions_by_id_[id] = &function;
  return function;
}

void Module::undefine(const Instruction& instruction) {
  definitions_[static_cast<size_t>(instruction.result())] = nullptr;
}

void Module::remove(Instruction& instruction) {
  (instruction.block_ ? instruction.block_->instructions_ : globals).remove(instruction);
  instruction.block_ = nullptr;
  instruction.is_removed_ = true;
  undefine(instruction);
}

void Module::remove(Block& block) {
  for (Instruction& instruction : block) {
    remove(instruction);
  }
  undefine(*block.label_);
  block.function().blocks.remove(block);
}

void Module::remove(Function& function) {
  for (Block& block : function.blocks) {
    remove(block);
  }
  for (Instruction& instruction : function.head) {
    instruction.is_removed_ = true;
    undefine(instruction);
  }
  functions_by_id_.erase(function.id());
  functions.remove(function);
}

void Module::rename(Instruction& instruction, Id result) {
  const auto index = static_cast<size_t>(result);
  if (index >= definitions_.size()) {
    throw Error(to_string(result) + " is not below the id bound");
  }
  if (definitions_[index]) {
    throw Error(to_string(result) + " is defined twice");
  }
  undefine(instruction);
  instruction.result_ = result;
  definitions_[index] = &instruction;
}

Id Module::add_global(Op opcode, Id type, Operands operands) {
  return globals.push_back(make(opcode, type, fresh_id(), operands)).result();
}

// Entries are never taken out: a lookup passes over those that have changed or are gone.
void Module::offer_for_interning(Instruction& global) {
  // The constant decorated as WorkgroupSize must not be shared with an equal vector.
  const bool is_special =
      global.is(Op::OpConstantComposite) && annotations_by_target_.contains(global.result());
  if (is_known_by_its_contents(global) && !is_special) {
    interned_.emplace(hash_of(global.opcode, global.type, global.operands), &global);
  }
}

Id Module::intern(Op opcode, Id type, Operands operands) {
  if (interned_.empty()) {
    for (Instruction& global : globals) {
      offer_for_interning(global);
    }
  }

  const uint64_t hash = hash_of(opcode, type, operands);
  for (auto [it, end] = interned_.equal_range(hash); it != end; ++it) {
    const Instruction& known = *it->second;
    if (known.opcode == opcode && known.type == type &&
        std::ranges::equal(known.operands, operands) && find(known.result()) == &known) {
      return known.result();
    }
  }
  const Id id = add_global(opcode, type, operands);
  interned_.emplace(hash, find(id));
  return id;
}

Id Module::import(std::string_view name) {
  for (const Instruction& known : imports) {
    if (known.string(0) == name) {
      return known.result();
    }
  }
  std::vector<Operand> operands;
  append_string(operands, name);
  return imports.push_back(make(Op::OpExtInstImport, Id::none, fresh_id(), operands)).result();
}

bool Module::uses_vulkan_memory_model() const {
  return !memory_model.empty() &&
         memory_model.first()->literal<spv::MemoryModel>(1) == spv::MemoryModel::Vulkan;
}

Id& Module::helper(const HelperName& name, const EntryPoint* owner) {
  Id& known = helpers_[{owner ? owner->function : Id::none, name}];
  return known = find(known) ? known : Id::none;
}

Id& Module::helper_function(const HelperName& name, const EntryPoint& owner, Id signature) {
  Id& known = helper_functions_[{generation_, owner.function, signature, name}];
  return known = find(known) ? known : Id::none;
}

}  // namespace downshift::ir
