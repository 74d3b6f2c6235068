#include "passes/int_to_float/retype.h"

#include "passes/int_to_float/arithmetic.h"
#include "passes/int_to_float/flow.h"
#include "passes/int_to_float/whole.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::int_to_float {
namespace {

using ir::Builder;
using ir::Decorations;
using ir::Id;
using ir::Instruction;
using ir::Type;
using ir::Value;
using spv::Decoration;
using spv::Op;

class Retyper {
 public:
  Retyper(ir::Module& module, const std::unordered_set<Id>& floats)
      : module_(module), floats_(floats) {}

  void run() {
    // Instructions are classified by their operands' types, so do that before retyping any.
    const std::unordered_set<Id> whole = find_whole_floats(module_);
    std::vector<Step> steps;
    for_each_instruction(module_, [&](Instruction& instruction) {
      const bool computes = has_float_form(module_, instruction);
      steps.push_back({&instruction, computes, computes && whole.contains(instruction.id(0))});
    });

    for (ir::Function& function : module_.functions) {
      change_types(function);
    }
    for (const Step& step : steps) {
      convert_operands(step);
    }
    for (const Step& step : steps) {
      if (step.computes) {
        const Id first_new_id{module_.header.id_bound};
        Builder b = Builder::before(*step.instruction);
        replace(*step.instruction, emit_float_form(b, *step.instruction, step.takes_whole),
                first_new_id);
      }
    }
  }

 private:
  struct Step {
    Instruction* instruction;
    bool computes;
    bool takes_whole;
  };

  void change_types(ir::Function& function) {
    bool has_new_signature = false;
    for (Instruction& instruction : function.head) {
      has_new_signature |= change_type(instruction);
    }
    for_each_instruction(function, [&](Instruction& instruction) { change_type(instruction); });

    if (has_new_signature) {
      std::vector<ir::Operand> parameters;
      for (const Instruction* parameter : function.parameters()) {
        parameters.emplace_back(parameter->type);
      }
      Instruction& declaration = function.declaration();
      declaration.become(Op::OpFunction,
                         {declaration.literal<spv::FunctionControlMask>(0),
                          Type::function(Type(module_, declaration.type), parameters)});
    }
  }

  bool change_type(Instruction& instruction) {
    if (!floats_.contains(instruction.result())) {
      return false;
    }
    const Type type(module_, instruction.type);
    if (!type.is_pointer() && !instruction.is(Op::OpFunction)) {
      integer_types_.emplace(instruction.result(), type);
    }
    instruction.type = in_floats(type).id();
    if (instruction.is(Op::OpBitcast)) {
      instruction.opcode = Op::OpCopyObject;
    }
    // A relaxed integer has 16 bits, but a relaxed float only 11.
    for (Decoration decoration :
         {Decoration::RelaxedPrecision, Decoration::NoSignedWrap, Decoration::NoUnsignedWrap}) {
      Decorations(module_, instruction.result()).remove(decoration);
    }
    return true;
  }

  void convert_operands(const Step& step) {
    Instruction& instruction = *step.instruction;
    if (is_debug_info(instruction)) {
      return;
    }
    if (step.computes) {
      Decorations(module_, instruction.result()).remove(Decoration::RelaxedPrecision);
    }
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      const ir::Operand operand = instruction.operands[index];
      if (!operand.is_id()) {
        continue;
      }
      const bool takes_float =
          step.computes || floats_.contains(destination(module_, instruction, index));
      if (takes_float ? is_int32_value(module_, operand.id())
                      : integer_types_.contains(operand.id())) {
        instruction.set_operand(index, other_form(operand.id(), instruction.block()->function()));
      }
    }
  }

  Id other_form(Id id, ir::Function& function) {
    if (is_plain_int32_constant(module_, id)) {
      return float_constant(module_, id);
    }
    Id& converted = converted_[{function.id(), id}];
    if (converted == Id::none) {
      Instruction& definition = module_.definition(id);
      Builder b = definition.block() ? Builder::after(definition)
                                     : Builder::at_start(function.entry_block());
      const auto was = integer_types_.find(id);
      const Value value = b.value(id);
      converted =
          (was == integer_types_.end() ? to_float(value) : to_integer(value, was->second)).id();
      if (Decorations(module_, id).has(Decoration::NonUniform)) {
        Decorations(module_, converted).add(Decoration::NonUniform);
      }
    }
    return converted;
  }

  ir::Module& module_;
  const std::unordered_set<Id>& floats_;
  std::unordered_map<Id, Type> integer_types_;  // Of the values that are floats now.
  std::map<std::pair<Id, Id>, Id> converted_;   // By function and value.
};

}  // namespace

void retype(ir::Module& module, const std::unordered_set<Id>& floats) {
  Retyper(module, floats).run();
}

}  // namespace downshift::passes::int_to_float
