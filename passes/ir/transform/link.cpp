#include "passes/ir/transform/link.h"

#include <algorithm>

#include "passes/ir/analysis/float_controls.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

using spv::Op;

// Copies one function from a library to another module.
class Transplant {
 public:
  Transplant(Module& library, Module& target) : library_(library), target_(target) {}

  Function& copy(const Function& original, EntryPoint& caller) {
    Function& function = target_.add_function(translate(original.id()));
    function.entry_point = &caller;
    for (const Instruction& instruction : original.head) {
      function.head.push_back(copy(instruction));
    }
    for (Block& block : original.blocks) {
      Block& new_block = target_.add_block(function, nullptr, translate(block.id()));
      for (const Instruction& instruction : block) {
        const Id result = new_block.push_back(copy(instruction)).result();
        if (Decorations(library_, instruction.result()).has(spv::Decoration::NoContraction)) {
          make_precise(target_, caller, result);
        }
      }
    }
    return function;
  }

 private:
  Instruction& copy(const Instruction& instruction) {
    const Id type = translate(instruction.type);
    const Id result = translate(instruction.result());
    return target_.make(instruction.opcode, type, result, translate(instruction.operands));
  }

  std::vector<Operand> translate(Operands operands) {
    std::vector<Operand> translated;
    translated.reserve(operands.size());
    for (Operand operand : operands) {
      translated.push_back(operand.is_id() ? translate(operand.id()) : operand);
    }
    return translated;
  }

  Id translate(Id id) {
    if (id == Id::none) {
      return id;
    }
    Id& translated = ids_[id];
    if (translated == Id::none) {
      translated = counterpart_of(library_.definition(id));
    }
    return translated;
  }

  Id counterpart_of(const Instruction& definition) {
    if (definition.block() || definition.is(Op::OpFunction, Op::OpFunctionParameter)) {
      return target_.fresh_id();
    }
    if (definition.is(Op::OpExtInstImport)) {
      return target_.import(definition.string(0));
    }
    const Id type = translate(definition.type);
    return target_.intern(definition.opcode, type, translate(definition.operands));
  }

  Module& library_;
  Module& target_;
  std::unordered_map<Id, Id> ids_;
};

}  // namespace

Library::Library(std::span<const uint32_t> words) : module_(read_library(words)) {
  for (const Instruction& annotation : module_->annotations) {
    if (annotation.is(Op::OpDecorate) &&
        annotation.literal<spv::Decoration>(1) == spv::Decoration::LinkageAttributes) {
      exports_.emplace(annotation.string(2), &module_->function(annotation.id(0)));
    }
  }
}

Value Library::call(Builder& b, const HelperName& name, Values arguments) const {
  Module& module = b.module();
  Id& linked = module.helper(name, &b.entry_point());
  if (linked == Id::none) {
    const auto found = exports_.find(name.name);
    if (found == exports_.end()) {
      throw Error("the library has no function " + std::string(name.name));
    }
    linked = Transplant(*module_, module).copy(*found->second, b.entry_point()).id();
    set_name(module, linked, "downshift." + std::string(name.name));
  }

  const Instruction& declaration = module.function(linked).declaration();
  const Operands parameters = module.definition(declaration.id(1)).operands_from(1);
  if (!std::ranges::equal(parameters, arguments, {}, &Operand::id,
                          [](const Value& argument) { return argument.type().id(); })) {
    throw Error("an operand of " + std::string(name.name) + " has the wrong type");
  }
  std::vector<Operand> operands = {linked};
  operands.insert(operands.end(), arguments.begin(), arguments.end());
  return b.emit(Op::OpFunctionCall, Type(module, declaration.type), operands);
}

}  // namespace downshift::ir
