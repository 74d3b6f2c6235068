#include <algorithm>

#include "passes/ir/binary/binary.h"
#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

using spv::Op;

class Writer {
 public:
  explicit Writer(const Module& module) : module_(module) {}

  std::vector<uint32_t> write() && {
    write_header();
    add(module_.imports);
    add(module_.memory_model);
    write_entry_points();
    add(module_.sources);
    add_if_target_remains(module_.names);
    add(module_.tool_notes);
    add_if_target_remains(module_.annotations);
    add(module_.globals);
    for (const Function& function : module_.functions) {
      write_function(function);
    }
    add(module_.trailer);
    words_.resize(used_);
    return std::move(words_);
  }

 private:
  void write_header() {
    const Header& header = module_.header;
    words_ = {spv::MagicNumber, static_cast<uint32_t>(header.version), header.generator,
              header.id_bound, 0};
    used_ = words_.size();
    constexpr size_t usual_words_per_id = 6;
    words_.resize(used_ + header.id_bound * usual_words_per_id);

    for (spv::Capability capability : header.capabilities) {
      add(Op::OpCapability, Id::none, Id::none, {capability});
    }
    for (const std::string& extension : header.extensions) {
      std::vector<Operand> operands;
      append_string(operands, extension);
      add(Op::OpExtension, Id::none, Id::none, operands);
    }
  }

  void write_entry_points() {
    for (const EntryPoint& entry_point : module_.entry_points) {
      std::vector<Operand> operands = {entry_point.model, entry_point.function};
      append_string(operands, entry_point.name);
      std::ranges::copy_if(entry_point.interface, std::back_inserter(operands),
                           [&](Id variable) { return module_.find(variable) != nullptr; });
      add(Op::OpEntryPoint, Id::none, Id::none, operands);
    }
    for (const EntryPoint& entry_point : module_.entry_points) {
      for (const ExecutionMode& mode : entry_point.modes) {
        std::vector<Operand> operands = {entry_point.function, mode.mode};
        operands.insert(operands.end(), mode.operands.begin(), mode.operands.end());
        const bool takes_ids = std::ranges::any_of(mode.operands, &Operand::is_id);
        add(takes_ids ? Op::OpExecutionModeId : Op::OpExecutionMode, Id::none, Id::none, operands);
      }
    }
  }

  void write_function(const Function& function) {
    add(function.head);
    for (const Block& block : function.blocks) {
      add(Op::OpLabel, Id::none, block.id(), {});
      for (const Instruction& instruction : block) {
        add(instruction);
      }
    }
    add(Op::OpFunctionEnd, Id::none, Id::none, {});
  }

  void add_if_target_remains(const List<Instruction>& section) {
    for (const Instruction& instruction : section) {
      if (module_.find(instruction.id(0))) {
        add(instruction);
      }
    }
  }

  void add(const List<Instruction>& section) {
    for (const Instruction& instruction : section) {
      add(instruction);
    }
  }

  void add(const Instruction& instruction) {
    add(instruction.opcode, instruction.type, instruction.result(), instruction.operands);
  }

  void add(Op opcode, Id type, Id result, Operands operands) {
    const size_t length =
        1 + (type != Id::none ? 1U : 0U) + (result != Id::none ? 1U : 0U) + operands.size();
    if (length > UINT16_MAX) {
      throw Error(std::string("an ") + spv::OpToString(opcode) + " has too many operands");
    }
    if (used_ + length > words_.size()) {
      words_.resize((used_ + length) * 3 / 2);
    }

    uint32_t* out = &words_[used_];
    used_ += length;
    *out++ = static_cast<uint32_t>(length) << spv::WordCountShift | static_cast<uint32_t>(opcode);
    for (Id id : {type, result}) {
      if (id != Id::none) {
        *out++ = static_cast<uint32_t>(id);
      }
    }
    std::ranges::transform(operands, out, &Operand::word);
  }

  const Module& module_;
  std::vector<uint32_t> words_;
  size_t used_ = 0;
};

}  // namespace

std::vector<uint32_t> write(const Module& module) {
  return Writer(module).write();
}

}  // namespace downshift::ir
