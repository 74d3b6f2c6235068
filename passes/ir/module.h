#pragma once

#include <array>
#include <compare>
#include <list>
#include <map>
#include <memory_resource>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "passes/ir/function.h"
#include "passes/ir/header.h"
#include "passes/ir/limits.h"
#include "passes/ir/use_lists.h"

namespace downshift::ir {

// Identifies a function or variable that passes add to a module at most once.
struct HelperName {
  std::string_view name;                 // Must outlive the module, as a string literal does.
  std::array<uint32_t, 4> variant = {};  // Whatever else decides its contents.

  template <typename... Variant>
  HelperName(const char* literal, Variant... words)
      : name(literal), variant{static_cast<uint32_t>(words)...} {}

  auto operator<=>(const HelperName&) const = default;
};

// A SPIR-V module. It owns everything in it, and nothing is freed before the module is, so a
// pointer to an instruction, block or function never dangles.
//
// Names, decorations and interface entries need no upkeep: those of an id that is no longer
// defined are left out when the module is written.
class Module {
 public:
  explicit Module(Header initial, size_t input_words = 0);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  // The sections, in the order of the binary.
  Header header;
  List<Instruction> imports;
  List<Instruction> memory_model;
  std::list<EntryPoint> entry_points;
  List<Instruction> sources;
  List<Instruction> names;
  List<Instruction> tool_notes;   // OpModuleProcessed.
  List<Instruction> annotations;  // Change these through decorations.h, which keeps their index.
  List<Instruction> globals;      // Types, constants and variables.
  List<Function> functions;
  List<Instruction> trailer;  // Non-semantic instructions after the last function.

  Id fresh_id();
  Instruction* find(Id id) const {
    const auto index = static_cast<size_t>(id);
    return index < definitions_.size() ? definitions_[index] : nullptr;
  }
  // These three throw ir::Error if `id` names no such thing.
  Instruction& definition(Id id) const {
    Instruction* found = find(id);
    return found ? *found : throw_undefined(id);
  }
  Block& block(Id label) const {
    const Instruction& found = definition(label);
    return found.is(spv::Op::OpLabel) ? *found.block() : throw_not_a_label(found);
  }
  Function& function(Id id) const;

  // The instructions that have `id` as an operand, each once. Result types, names, decorations and
  // entry points do not count; debug information does. The list is a copy, so its users may change.
  std::vector<Instruction*> users(Id id) const { return use_lists_.users_of(id); }
  void replace_all_uses(Id id, Id replacement) const;

  // Makes an instruction that is not yet in any list. Throws ir::LimitError once the module has
  // grown too much, which also ends a pass that would expand it without bound.
  Instruction& make(spv::Op opcode, Id type, Id result, Operands operands = {});
  // Adds an empty block before `position`, or at the end.
  Block& add_block(Function& function, Block* position = nullptr, Id label = Id::none);
  // Adds a function whose head is still to be filled in.
  Function& add_function(Id id);

  // Removes an instruction from a block or from `globals`.
  void remove(Instruction& instruction);
  void remove(Block& block);
  void remove(Function& function);
  // Gives `instruction` another result id, which must be free. Its uses are not updated.
  void rename(Instruction& instruction, Id result);

  // Adds a type, constant or variable, and returns its id.
  Id add_global(spv::Op opcode, Id type, Operands operands);
  // The same, unless an equal one exists. Structs and arrays are told apart by their decorations,
  // so only those that were interned before are shared.
  Id intern(spv::Op opcode, Id type, Operands operands);

  // The id of an extended instruction set, imported on first use.
  Id import(std::string_view name);
  bool uses_vulkan_memory_model() const;

  // The id of a type or variable that passes share, or Id::none for the caller to fill in.
  Id& helper(const HelperName& name, const EntryPoint* owner = nullptr);
  // The same for a function, which is overloaded by `signature`, the type of its parameters.
  Id& helper_function(const HelperName& name, const EntryPoint& owner, Id signature);

  // Spans a pass, or a walk over the whole module. Either may rewrite the helper functions made
  // before it, so these are shared only until the next one begins or ends.
  class PassScope {
   public:
    explicit PassScope(Module& module) : module_(module) { ++module_.generation_; }
    ~PassScope() { ++module_.generation_; }
    PassScope(const PassScope&) = delete;
    PassScope& operator=(const PassScope&) = delete;

   private:
    Module& module_;
  };

 private:
  friend class Decorations;
  friend class Instruction;

  [[noreturn]] static Instruction& throw_undefined(Id id);
  [[noreturn]] static Block& throw_not_a_label(const Instruction& found);
  void note_edit(Instruction& instruction, Id operand);
  void offer_for_interning(Instruction& global);
  void undefine(const Instruction& instruction);
  template <typename Node, typename... Arguments>
  Node& allocate(Arguments&&... arguments);

  size_t max_words_made_;
  size_t words_made_ = 0;
  std::pmr::monotonic_buffer_resource arena_;
  std::vector<Instruction*> definitions_;  // By id; its size is the id bound.
  std::unordered_map<Id, Function*> functions_by_id_;
  std::pmr::unordered_multimap<uint64_t, Instruction*> interned_{&arena_};
  std::pmr::unordered_map<Id, std::pmr::vector<Instruction*>> annotations_by_target_{&arena_};
  mutable UseLists use_lists_;
  std::map<std::pair<Id, HelperName>, Id> helpers_;
  std::map<std::tuple<uint32_t, Id, Id, HelperName>, Id> helper_functions_;
  uint32_t generation_ = 0;
};

// Calls `visit` on every instruction in a function body. It may remove the instruction it is given
// and add code before it; neither that code nor any new function is visited.
template <typename Visit>
void for_each_instruction(Function& function, const Visit& visit) {
  for (Block& block : function.blocks) {
    for (Instruction& instruction : block) {
      visit(instruction);
    }
  }
}

template <typename Visit>
void for_each_instruction(Module& module, const Visit& visit) {
  const Module::PassScope scope(module);
  const Function* last = module.functions.last();
  for (Function& function : module.functions) {
    for_each_instruction(function, visit);
    if (&function == last) {
      break;
    }
  }
}

}  // namespace downshift::ir
