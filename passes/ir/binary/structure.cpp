#include "passes/ir/binary/structure.h"

#include "passes/ir/error.h"
#include "passes/ir/grammar.h"
#include "passes/ir/limits.h"

namespace downshift::ir {
namespace {

using spv::Op;

bool is_type(const Instruction& instruction) {
  return instruction.result() != Id::none && instruction.type == Id::none &&
         !instruction.is(Op::OpLabel, Op::OpString, Op::OpExtInstImport);
}

bool is_debug_instruction(const Instruction& instruction) {
  return instruction.is(Op::OpLine, Op::OpNoLine, Op::OpExtInst, Op::OpExtInstWithForwardRefsKHR);
}

// By name, since extensions keep adding types and constants.
bool belongs_among_globals(const Instruction& instruction) {
  const std::string_view name = spv::OpToString(instruction.opcode);
  return name.starts_with("OpConstant") || name.starts_with("OpType") ||
         name.starts_with("OpSpecConstant") || is_debug_instruction(instruction) ||
         instruction.is(Op::OpVariable, Op::OpUntypedVariableKHR, Op::OpUndef);
}

// Where the labels begin among the ids of an instruction, or past its end if it takes none.
size_t first_label_of(const Instruction& instruction) {
  if (instruction.is(Op::OpBranch, Op::OpSelectionMerge, Op::OpLoopMerge)) {
    return 0;
  }
  return instruction.is(Op::OpBranchConditional, Op::OpSwitch) ? 1 : SIZE_MAX;
}

void require(bool condition, const Instruction& instruction, const char* fault) {
  if (!condition) {
    throw Error(to_string(instruction) + " " + fault);
  }
}

// Extensions add sections to a module, such as graphs, of which the IR has no model.
void require_outside_functions(bool is_known_there, const Instruction& instruction) {
  if (!is_known_there && !is_core(instruction.opcode)) {
    throw Unsupported(std::string("a module with ") + spv::OpToString(instruction.opcode) +
                      " outside its functions can be neither checked nor rewritten; for the layer, "
                      "name it in `skip_shaders`");
  }
  require(is_known_there, instruction, "is outside any function");
}

uint32_t within_limit(uint32_t depth, const char* what) {
  if (depth > max_nesting) {
    throw LimitError(std::string(what) + " nested more than " + std::to_string(max_nesting) +
                     " deep");
  }
  return depth;
}

class Checker {
 public:
  explicit Checker(const Module& module) : module_(module), sites_(module.header.id_bound) {}

  void run() {
    for (const auto* section : {&module_.imports, &module_.sources}) {
      for (const Instruction& instruction : *section) {
        site(instruction.result()).scope = global_scope;
      }
    }
    for (const Instruction& global : module_.globals) {
      check_global(global);
    }
    for (const Function& function : module_.functions) {
      check_function(function);
    }
    for (const Instruction& instruction : module_.trailer) {
      require_outside_functions(is_debug_instruction(instruction), instruction);
    }
    for (const EntryPoint& entry_point : module_.entry_points) {
      check_entry_point(entry_point);
    }
    for (const Function& function : module_.functions) {
      call_depth(function.id(), 0);
    }
  }

 private:
  static constexpr Id global_scope{UINT32_MAX};
  static constexpr uint32_t unfinished = UINT32_MAX;

  struct Site {
    Id scope = Id::none;  // The function that has defined the id so far, or `global_scope`.
    uint32_t depth = 0;   // Of a global's definition, a block's constructs or a function's calls.
  };

  Site& site(Id id) { return sites_[static_cast<size_t>(id)]; }

  void check_result_type(const Instruction& instruction) {
    require(instruction.type == Id::none || (site(instruction.type).scope == global_scope &&
                                             is_type(module_.definition(instruction.type))),
            instruction, "has a result type that is not an earlier type");
  }

  void check_global(const Instruction& global) {
    require_outside_functions(belongs_among_globals(global), global);
    check_result_type(global);
    if (global.is(Op::OpTypeForwardPointer)) {
      check_forward_pointer(global);
      return;
    }
    uint32_t depth = 0;
    for (const Operand operand : global.operands) {
      if (!operand.is_id()) {
        continue;
      }
      module_.definition(operand.id());
      if (!is_debug_instruction(global)) {
        require(site(operand.id()).scope == global_scope, global, "uses an id that comes later");
        depth = std::max(depth, site(operand.id()).depth + 1);
      }
    }
    if (global.is(Op::OpTypeVector, Op::OpTypeMatrix)) {
      require(global.literal(1) != 0, global, "has no components");
      if (global.literal(1) > max_vector_components) {
        throw LimitError("a vector has more than " + std::to_string(max_vector_components) +
                         " components");
      }
    } else if (global.is(Op::OpTypeInt)) {
      require(global.literal(1) <= 1, global, "is neither signed nor unsigned");
    }
    site(global.result()) = {global_scope, within_limit(depth, "types or constants are")};
  }

  // The one way to make a type that contains itself.
  void check_forward_pointer(const Instruction& forward) {
    const Instruction& pointer = module_.definition(forward.id(0));
    require(pointer.is(Op::OpTypePointer, Op::OpTypeUntypedPointerKHR) &&
                pointer.literal<spv::StorageClass>(0) == spv::StorageClass::PhysicalStorageBuffer &&
                (pointer.operands.size() == 1 ||
                 module_.definition(pointer.id(1)).is(Op::OpTypeStruct)),
            forward, "does not name a buffer pointer to a struct");
    site(pointer.result()).scope = global_scope;
  }

  void check_function(const Function& function) {
    size_t parameters = 0;
    for (const Instruction& instruction : function.head) {
      require(is_debug_instruction(instruction) ||
                  instruction.is(Op::OpFunction, Op::OpFunctionParameter),
              instruction, "is outside any block");
      check_result_type(instruction);
      parameters += instruction.is(Op::OpFunctionParameter) ? 1U : 0U;
      site(instruction.result()).scope =
          is_debug_instruction(instruction) ? global_scope : function.id();
    }
    require(parameter_count(function.declaration()) == parameters, function.declaration(),
            "does not have the parameters of its type");

    for (const Block& block : function.blocks) {
      for (const Instruction& instruction : block) {
        check_code(instruction, function);
        site(instruction.result()).scope = function.id();
      }
      note_nesting(block);
    }
  }

  size_t parameter_count(const Instruction& declaration) const {
    const Instruction& type = module_.definition(declaration.id(1));
    require(type.is(Op::OpTypeFunction), declaration, "does not have a function type");
    return type.operands.size() - 1;
  }

  void check_code(const Instruction& instruction, const Function& function) {
    check_result_type(instruction);
    require(!is_type(instruction) && !instruction.is(Op::OpFunctionParameter), instruction,
            "is inside a block");
    if (instruction.is(Op::OpSelectionMerge, Op::OpLoopMerge)) {
      require(instruction.next()->is(Op::OpBranch, Op::OpBranchConditional, Op::OpSwitch),
              instruction, "is not followed by a branch");
    } else if (instruction.is(Op::OpSubgroupFirstInvocationKHR, Op::OpSubgroupReadInvocationKHR)) {
      // The validator does not look at these.
      require(module_.definition(instruction.id(0)).type == instruction.type, instruction,
              "does not have the type of its value");
    } else if (instruction.is(Op::OpFunctionCall)) {
      const Instruction& callee = module_.function(instruction.id(0)).declaration();
      require(instruction.operands.size() - 1 == parameter_count(callee), instruction,
              "has the wrong number of arguments");
      callees_[function.id()].push_back(callee.result());
    }

    const bool is_phi = instruction.is(Op::OpPhi);
    const size_t first_label = first_label_of(instruction);
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      const Operand operand = instruction.operands[index];
      if (!operand.is_id()) {
        continue;
      }
      if (is_phi ? index % 2 == 1 : index >= first_label) {
        require(&module_.block(operand.id()).function() == &function, instruction,
                "names a block of another function");
      } else if (const Id scope = site(operand.id()).scope;
                 scope != global_scope && scope != function.id()) {
        require(may_refer_ahead(instruction, module_.definition(operand.id())), instruction,
                "uses a value that comes later or in another function");
      }
    }
  }

  static bool may_refer_ahead(const Instruction& user, const Instruction& used) {
    if (user.is(Op::OpPhi)) {
      return used.block() != nullptr && &used.block()->function() == &user.block()->function();
    }
    return used.is(Op::OpFunction) || user.is(Op::OpExtInstWithForwardRefsKHR);
  }

  // Blocks follow their dominators, so a header comes before all that it holds and its merge block.
  void note_nesting(const Block& block) {
    uint32_t depth = std::max(site(block.id()).depth, 1U);  // Zero stands for not yet reached.
    const auto reach = [&](Id label) {
      if (site(label).depth == 0) {
        site(label).depth = depth;
      }
    };
    if (const Instruction* merge = block.merge()) {
      reach(merge->id(0));
      depth = within_limit(depth, "control flow is") + 1;
    }
    const Instruction& branch = block.terminator();
    for (size_t index = first_label_of(branch); index < branch.operands.size(); ++index) {
      if (branch.operands[index].is_id()) {
        reach(branch.id(index));
      }
    }
  }

  // The functions on the longest chain of calls that starts at this one.
  uint32_t call_depth(Id function, uint32_t callers) {
    uint32_t& known = site(function).depth;
    require(known != unfinished, module_.definition(function), "calls itself");
    if (known == 0) {
      within_limit(callers, "calls are");
      known = unfinished;
      uint32_t deepest = 0;
      for (const Id callee : callees_[function]) {
        deepest = std::max(deepest, call_depth(callee, callers + 1));
      }
      known = within_limit(deepest, "calls are") + 1;
    }
    return known;
  }

  void check_entry_point(const EntryPoint& entry_point) {
    const Instruction& function = module_.function(entry_point.function).declaration();
    for (const Id id : entry_point.interface) {
      const Instruction& variable = module_.definition(id);
      require(variable.is(Op::OpVariable, Op::OpUntypedVariableKHR) && variable.block() == nullptr,
              variable, "is in an entry point's interface, but is not a global variable");
    }
    for (const ExecutionMode& mode : entry_point.modes) {
      for (const Operand operand : mode.operands) {
        require(!operand.is_id() || site(operand.id()).scope == global_scope, function,
                "has an execution mode that names no global");
      }
    }
  }

  const Module& module_;
  std::vector<Site> sites_;  // By id.
  std::unordered_map<Id, std::vector<Id>> callees_;
};

}  // namespace

void check_structure(const Module& module) {
  Checker(module).run();
}

}  // namespace downshift::ir
