#include <exception>
#include <utility>

#include "passes/ir/binary/binary.h"
#include "passes/ir/binary/structure.h"
#include "passes/ir/binary/tools_handles.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/ir/newer_opcodes.h"
#include "passes/ir/transform/rewrite.h"

namespace downshift::ir {
namespace {

using spv::Op;

bool is_id(spv_operand_type_t type) {
  return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
         type == SPV_OPERAND_TYPE_SCOPE_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

// The parser's error does not tell a damaged module from one that is newer than its grammar.
void refuse_unknown_capabilities(const Header& header) {
  for (const spv::Capability capability : header.capabilities) {
    if (std::string_view(spv::CapabilityToString(capability)) == "Unknown") {
      throw Unsupported("it declares capability " +
                        std::to_string(static_cast<uint32_t>(capability)) +
                        ", which this build does not know. If the module is valid, build "
                        "Downshift against newer SPIRV-Headers and SPIRV-Tools");
    }
  }
}

// Sorts each parsed instruction into its section, function and block.
class Reader {
 public:
  explicit Reader(Module& module) : module_(module), input_bound_(module.header.id_bound) {}

  void parse(std::span<const uint32_t> words) {
    Diagnostic diagnostic;
    const spv_result_t result = spvBinaryParse(tools_context(), this, words.data(), words.size(),
                                               nullptr, on_instruction, diagnostic.out());
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    if (result != SPV_SUCCESS) {
      refuse_unknown_capabilities(module_.header);
      throw Error(diagnostic.message());
    }
    if (function_) {
      throw Error("it ends inside function " + to_string(function_->id()));
    }
    module_.trailer = pending_;
    for (const Instruction* use : group_uses_) {
      spread_group(*use);
    }
  }

 private:
  static spv_result_t on_instruction(void* self, const spv_parsed_instruction_t* parsed) {
    auto& reader = *static_cast<Reader*>(self);
    try {
      reader.add(*parsed);
      return SPV_SUCCESS;
    } catch (...) {  // Nothing may unwind through a C API.
      reader.failure_ = std::current_exception();
      return SPV_REQUESTED_TERMINATION;
    }
  }

  void add(const spv_parsed_instruction_t& parsed) {
    const auto opcode = static_cast<Op>(parsed.opcode);
    if (opcode == Op::OpLabel) {
      start_block(Id{parsed.result_id});
    } else if (function_) {
      add_to_function(convert(parsed));
    } else {
      add_to_module(convert(parsed));
    }
  }

  Instruction& convert(const spv_parsed_instruction_t& parsed) {
    const size_t skipped = (parsed.type_id != 0 ? 1U : 0U) + (parsed.result_id != 0 ? 1U : 0U);
    operands_.clear();
    check_bound(parsed.type_id);
    for (const auto& operand : std::span(parsed.operands, parsed.num_operands).subspan(skipped)) {
      const std::span words(parsed.words + operand.offset, operand.num_words);
      if (is_id(operand.type)) {
        check_bound(words[0]);
        operands_.emplace_back(Id{words[0]});
      } else {
        for (uint32_t word : words) {
          operands_.emplace_back(Literal{word});
        }
      }
    }
    return module_.make(static_cast<Op>(parsed.opcode), Id{parsed.type_id}, Id{parsed.result_id},
                        operands_);
  }

  // Ids that passes add start at the bound, and must not be mistaken for these.
  void check_bound(uint32_t id) const {
    if (id >= input_bound_) {
      throw Error(to_string(Id{id}) + " is not below the id bound");
    }
  }

  void add_to_module(Instruction& instruction) {
    switch (instruction.is(op_member_decorate_id) ? Op::OpMemberDecorate : instruction.opcode) {
      case Op::OpCapability:
      case Op::OpExtension:
        break;  // The header has them.
      case Op::OpExtInstImport:
        module_.imports.push_back(instruction);
        break;
      case Op::OpMemoryModel:
      case Op::OpSamplerImageAddressingModeNV:
        module_.memory_model.push_back(instruction);
        break;
      case Op::OpEntryPoint:
        add_entry_point(instruction);
        break;
      case Op::OpExecutionMode:
      case Op::OpExecutionModeId:
        add_execution_mode(instruction);
        break;
      case Op::OpString:
      case Op::OpSource:
      case Op::OpSourceContinued:
      case Op::OpSourceExtension:
        module_.sources.push_back(instruction);
        break;
      case Op::OpName:
      case Op::OpMemberName:
        module_.names.push_back(instruction);
        break;
      case Op::OpModuleProcessed:
        module_.tool_notes.push_back(instruction);
        break;
      case Op::OpDecorate:
      case Op::OpDecorateId:
      case Op::OpDecorateString:
      case Op::OpMemberDecorate:
      case Op::OpMemberDecorateString:
        Decorations::adopt(module_, instruction);
        break;
      case Op::OpDecorationGroup:
        module_.remove(module_.globals.push_back(instruction));
        break;
      case Op::OpGroupDecorate:
      case Op::OpGroupMemberDecorate:
        group_uses_.push_back(&instruction);
        break;
      case Op::OpFunction:
        start_function(instruction);
        break;
      default:
        (module_.functions.empty() ? module_.globals : pending_).push_back(instruction);
    }
  }

  void add_entry_point(const Instruction& instruction) {
    EntryPoint& entry_point = module_.entry_points.emplace_back(EntryPoint{
        .model = instruction.literal<spv::ExecutionModel>(0),
        .name = instruction.string(2),
        .function = instruction.id(1),
    });
    for (Operand variable : instruction.operands_from(2 + words_in_string(entry_point.name))) {
      entry_point.interface.push_back(variable.id());
    }
    entry_points_.emplace(entry_point.function, &entry_point);
  }

  void add_execution_mode(const Instruction& instruction) {
    const Operands operands = instruction.operands_from(2);
    for (auto [it, end] = entry_points_.equal_range(instruction.id(0)); it != end; ++it) {
      it->second->modes.push_back(
          {instruction.literal<spv::ExecutionMode>(1), {operands.begin(), operands.end()}});
    }
  }

  // Passes then need to know only one way to decorate. It comes last, to skip what is there
  // already.
  void spread_group(const Instruction& instruction) {
    const Decorations group(module_, instruction.id(0));
    const bool to_members = instruction.is(Op::OpGroupMemberDecorate);
    for (size_t i = 1; i < instruction.operands.size(); i += to_members ? 2 : 1) {
      const Decorations target(module_, instruction.id(i));
      group.copy_to(to_members ? target.member(instruction.literal(i + 1)) : target);
    }
  }

  void start_function(Instruction& declaration) {
    // The line of the first function must stay with it when globals are added.
    if (Instruction* line = module_.globals.last();
        module_.functions.empty() && line && line->is(Op::OpLine)) {
      module_.globals.remove(*line);
      pending_.push_back(*line);
    }
    function_ = &module_.add_function(declaration.result());
    function_->head = std::exchange(pending_, {});
    function_->head.push_back(declaration);
  }

  void start_block(Id label) {
    if (!function_ || block_) {
      throw Error("label " + to_string(label) +
                  (block_ ? " follows a block without a terminator" : " is outside a function"));
    }
    block_ = &module_.add_block(*function_, nullptr, label);
  }

  // Between blocks it has no meaning, but spirv-opt leaves it there.
  static bool is_only_debug_info(const Instruction& instruction) {
    return instruction.is(Op::OpLine, Op::OpNoLine) || is_debug_info(instruction);
  }

  void add_to_function(Instruction& instruction) {
    if (block_ && !instruction.is(Op::OpFunction, Op::OpFunctionEnd)) {
      block_->push_back(instruction);
      if (instruction.is_terminator()) {
        block_ = nullptr;
      }
    } else if (!block_ && instruction.is(Op::OpFunctionEnd)) {
      function_ = nullptr;
    } else if (function_->blocks.empty() && !instruction.is(Op::OpFunction)) {
      function_->head.push_back(instruction);
    } else if (!is_only_debug_info(instruction)) {
      throw Error(to_string(instruction) + " is out of place in function " +
                  to_string(function_->id()));
    }
  }

  Module& module_;
  std::vector<Operand> operands_;  // Reused, to spare an allocation for each instruction.
  uint32_t input_bound_;
  std::multimap<Id, EntryPoint*> entry_points_;  // By function.
  Function* function_ = nullptr;
  Block* block_ = nullptr;
  List<Instruction> pending_;  // Since the end of the last function.
  std::vector<const Instruction*> group_uses_;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Module> read_library(std::span<const uint32_t> words) {
  auto module = std::make_unique<Module>(read_header(words), words.size());
  Reader(*module).parse(words);
  check_structure(*module);
  return module;
}

std::unique_ptr<Module> read(std::span<const uint32_t> words,
                             const std::optional<EntryPointName>& only) {
  auto module = read_library(words);
  separate_entry_points(*module, only);
  return module;
}

}  // namespace downshift::ir
