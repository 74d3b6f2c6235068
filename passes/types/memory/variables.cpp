#include <algorithm>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/globals.h"
#include "passes/types/memory/accesses.h"
#include "passes/types/memory/flat_pointer.h"
#include "passes/types/memory/memory.h"
#include "passes/types/memory/packing.h"
#include "passes/types/memory/store_combiner.h"
#include "passes/types/memory/variable_pointers.h"

namespace downshift::passes::types {
namespace {

using spv::StorageClass;

// Whether `instruction` gives a whole payload to another shader, which sees it packed alike.
bool hands_over_payload(const Instruction& instruction, const Instruction& pointer) {
  if (!pointer.is(Op::OpVariable) || instruction.is(Op::OpFunctionCall, Op::OpExtInst)) {
    return false;
  }
  const auto storage = pointer.literal<StorageClass>(0);
  return is_ray_payload(storage) || storage == StorageClass::TaskPayloadWorkgroupEXT;
}

// Folds each access chain into a variable and a byte offset. A variable pointer is known only at
// run time, so it becomes a uvec3 of the variable's id, the index of its descriptor, and the
// offset.
class Variables {
 public:
  Variables(Module& module, const Emulation& emulation) : module_(module), emulation_(emulation) {}

  Change lower(uint32_t workgroup_memory) {
    choose_blocks();
    add_packed(pack_workgroup_variables(module_, emulation_, workgroup_memory));
    for (const Packing& payload : pack_payloads(module_, emulation_)) {
      add_packed(payload);
    }
    if (variables_.empty()) {
      return Change::unchanged;
    }
    lower_uses();
    remove_old_pointers();
    for (auto& [id, variable] : variables_) {
      variable.finish();
    }
    if (!variable_pointers_.empty()) {
      replace_pointer_types(module_, variable_pointers_, handle_type());
    }
    sort_globals(module_);
    return Change::changed;
  }

 private:
  Type contents_of(const Instruction& variable) const {
    return Type(module_, variable.type).pointee();
  }

  Type handle_type() const { return Type::uint(module_).vector(3); }

  void choose_blocks() {
    const TypeSet unstorable = unstorable_types(module_, emulation_);
    const TypeSet emulated(module_, [&](Type scalar) { return emulation_.covers(scalar); });
    const auto must_be_flat = [&](const Instruction& variable) {
      const Type contents = contents_of(variable);
      switch (variable.literal<StorageClass>(0)) {
        case StorageClass::StorageBuffer:
        case StorageClass::Uniform:
        case StorageClass::PushConstant:
        case StorageClass::ShaderRecordBufferKHR:
          return unstorable.contains(contents);
        case StorageClass::Workgroup:
          return emulated.contains(contents) &&
                 ir::Decorations(module_, contents.id()).has(spv::Decoration::Block);
        default:
          return false;
      }
    };

    // Pointers of one type may lead into any storage buffer, so either all are flat or none is.
    const auto is_storage_buffer = [](const Instruction& global, Op opcode) {
      return global.is(opcode) && global.literal<StorageClass>(0) == StorageClass::StorageBuffer;
    };
    if (std::ranges::any_of(module_.globals, [&](const Instruction& global) {
          return is_storage_buffer(global, Op::OpVariable) && must_be_flat(global);
        })) {
      escaping_ = find_escaping_buffers(module_);
    }
    ir::Replacements handles;
    for (Instruction& global : module_.globals) {
      if (!escaping_.empty() && is_storage_buffer(global, Op::OpTypePointer)) {
        variable_pointers_.insert(global.result());
      } else if (!escaping_.empty() && is_storage_buffer(global, Op::OpVariable)) {
        handles.emplace(global.result(), handle_of(global));
        add_block(global, handles.at(global.result()));
      } else if (global.is(Op::OpVariable) && must_be_flat(global)) {
        add_block(global, global.result());
      }
    }
    for (ir::Function& function : module_.functions) {
      substitute(function, handles);
    }
  }

  Id handle_of(const Instruction& variable) {
    const Type word = Type::uint(module_);
    const Id zero = ir::constant_bits(word, 0);
    const Id number = ir::constant_bits(word, static_cast<uint32_t>(variable.result()));
    return module_.add_global(Op::OpConstantComposite, variable.type, {number, zero, zero});
  }

  void add_block(Instruction& variable, Id pointer) {
    const Shape shape{contents_of(variable)};
    FlatVariable& flat =
        variables_.try_emplace(variable.result(), module_, variable, decorated_).first->second;
    flat_pointers_.emplace(pointer,
                           FlatPointer{.shape = shape, .layout = &decorated_, .variable = &flat});
  }

  void add_packed(const Packing& packing) {
    if (packing.variables.empty()) {
      return;
    }
    Instruction& host = *packing.variables.front().variable;
    FlatVariable& flat =
        variables_.try_emplace(host.result(), module_, host, packing.size).first->second;
    for (const auto& [variable, offset] : packing.variables) {
      flat_pointers_.emplace(variable->result(), FlatPointer{.shape = {contents_of(*variable)},
                                                             .layout = &packed_,
                                                             .variable = &flat,
                                                             .offset = Offset(offset)});
      if (variable != &host) {
        packed_away_.push_back(variable);
      }
      if (variable->operands.size() > host.operands.size()) {
        host.add_operands({variable->operands.back()});  // The initializer, which is null.
      }
    }
  }

  std::optional<FlatPointer> flat_pointer_of(Builder& b, Id pointer) const {
    if (const auto found = flat_pointers_.find(pointer); found != flat_pointers_.end()) {
      return found->second;
    }
    if (!variable_pointers_.contains(module_.definition(pointer).type)) {
      return std::nullopt;
    }
    const Type pointee = type_of(module_, pointer).pointee();
    const Value handle = bitcast(b.value(pointer), handle_type());
    const uint32_t alignment = is_descriptor_array(pointee) ? 1 : decorated_.alignment(pointee);
    return FlatPointer{.shape = {pointee},
                       .layout = &decorated_,
                       .variable_number = handle[0].id(),
                       .descriptor = {handle[1].id()},
                       .offset = Offset().plus(handle[2] / alignment, alignment)};
  }

  Value handle_of(Builder& b, const FlatPointer& flat) const {
    const Value number = flat.variable ? b.u32(static_cast<uint32_t>(flat.variable->id()))
                                       : b.value(flat.variable_number);
    const Id descriptor = flat.descriptor.index;
    const Value index = descriptor == Id::none ? b.u32(0) : to_index(b.value(descriptor));
    return b.construct(handle_type(), {number, index, flat.offset.in_units(b, 1)});
  }

  // Tries each variable that the pointer may lead into.
  std::optional<Value> repeat_anywhere(Builder& b, const Instruction& instruction,
                                       FlatPointer flat) {
    std::optional<Value> result;
    if (instruction.type != Id::none) {
      result = b.zero(Type(module_, instruction.type));
    }
    for (const Id id : escaping_[&b.entry_point()]) {
      flat.variable = &variables_.at(id);
      if (flat.variable->is_read_only() &&
          !instruction.is(Op::OpLoad, Op::OpAtomicLoad, Op::OpArrayLength)) {
        continue;
      }
      const Value is_meant = b.value(flat.variable_number) == static_cast<uint32_t>(id);
      const auto repeat = [&] { return repeat_at(b, instruction, flat, emulation_); };
      if (const std::optional<Value> otherwise = result) {
        result = b.if_else(
            is_meant, [&] { return repeat().value_or(*otherwise); }, [&] { return *otherwise; });
      } else {
        b.if_then(is_meant, [&] { repeat(); });
      }
    }
    return result;
  }

  Value difference(Builder& b, const Instruction& instruction) const {
    const Value first = b.value(instruction.id(0));
    const Value bytes =
        bitcast(first, handle_type())[2] - bitcast(b.value(instruction.id(1)), handle_type())[2];
    const auto stride =
        ir::Decorations(module_, first.type().id()).get(spv::Decoration::ArrayStride);
    return convert(bitcast(bytes, b.sint()) / stride.value_or(1), Type(module_, instruction.type));
  }

  void lower_uses() {
    if (!escaping_.empty()) {
      for_each_instruction(module_, [&](Instruction& instruction) { lower_use(instruction); });
      return;
    }
    for_each_instruction(module_, [&](Instruction& instruction) {
      if (derives_pointer(instruction)) {
        lower_use(instruction);
      }
    });
    StoreCombiner combiner(module_, emulation_, flat_pointers_);
    for_each_instruction(module_, [&](Instruction& instruction) {
      if (!derives_pointer(instruction)) {
        lower_use(instruction, combiner.prepare(instruction));
      }
    });
  }

  void lower_use(Instruction& instruction, PendingStores* pending = nullptr) {
    const bool derives = derives_pointer(instruction);
    if (!derives && !is_access(instruction) && !instruction.is(Op::OpArrayLength, Op::OpPtrDiff)) {
      refuse_other_use(instruction);
      return;
    }
    const Id first_new_id{module_.header.id_bound};
    Builder b = Builder::before(instruction);
    const std::optional<FlatPointer> flat = flat_pointer_of(b, instruction.id(0));
    if (!flat) {
      return;
    }
    if (derives) {
      const FlatPointer end = follow(b, instruction, *flat);
      flat_pointers_.emplace(instruction.result(), end);
      if (variable_pointers_.contains(instruction.type)) {
        replace(instruction, handle_of(b, end), first_new_id);
      } else {
        old_pointers_.push_back(&instruction);
      }
    } else if (instruction.is(Op::OpPtrDiff) && flat->layout == &decorated_) {
      replace(instruction, difference(b, instruction), first_new_id);
    } else {
      settle(instruction,
             flat->variable ? repeat_at(b, instruction, *flat, emulation_, pending)
                            : repeat_anywhere(b, instruction, *flat),
             first_new_id);
    }
  }

  void refuse_other_use(Instruction& instruction) {
    for (ir::Operand operand : instruction.operands) {
      if (!operand.is_id() || !flat_pointers_.contains(operand.id())) {
        continue;
      }
      if (is_debug_info(instruction)) {
        module_.remove(instruction);
        return;
      }
      if (hands_over_payload(instruction, module_.definition(operand.id()))) {
        continue;
      }
      const bool passes_it_on =
          instruction.is(Op::OpPhi, Op::OpSelect, Op::OpFunctionCall, Op::OpReturnValue,
                         Op::OpPtrEqual, Op::OpPtrNotEqual);
      if (!passes_it_on || !variable_pointers_.contains(module_.definition(operand.id()).type)) {
        throw ir::Error(describe(instruction) +
                        " takes a pointer into memory that holds an emulated type. Load and store "
                        "the values instead, or keep the emulated types in a buffer of their own");
      }
    }
  }

  void remove_old_pointers() {
    // A phi may come before what it takes.
    for_each_instruction(module_, [&](Instruction& instruction) {
      if (instruction.is(Op::OpPhi)) {
        refuse_other_use(instruction);
      }
    });
    for (Instruction* pointer : old_pointers_) {
      module_.remove(*pointer);
    }
    remove_globals(module_, packed_away_);
  }

  Module& module_;
  const Emulation& emulation_;
  Layout decorated_{Layout::Rule::decorated};
  Layout packed_{Layout::Rule::packed};
  std::map<Id, FlatVariable> variables_;
  FlatPointers flat_pointers_;
  EscapingBuffers escaping_;
  std::unordered_set<Id> variable_pointers_;  // Their types.
  std::vector<Instruction*> old_pointers_;
  std::vector<Instruction*> packed_away_;
};

}  // namespace

Change lower_variables(Module& module, const Emulation& emulation, uint32_t workgroup_memory) {
  expose_store_indices(module, emulation);
  return Variables(module, emulation).lower(workgroup_memory);
}

}  // namespace downshift::passes::types
