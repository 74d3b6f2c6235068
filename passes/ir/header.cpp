#include "passes/ir/header.h"

#include <algorithm>

#include "passes/ir/binary/declarations.h"
#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

using spv::Op;
using Words = std::span<const uint32_t>;

constexpr uint32_t byte_swapped_magic = 0x03022307;

// Fills in a Header from the declarations.
class Scan {
 public:
  Scan(Words words, Header& header) : words_(words), header_(header), outline_(header.outline) {}

  void run() {
    size_t code_start = words_in_header;
    for_each_declaration(words_, [&](Op opcode, Words operands) {
      note(opcode, operands);
      code_start += 1 + operands.size();
    });
    outline_.may_move_floats_atomically = has_atomic_float_move(words_.subspan(code_start));
    outline_.has_specialized_workgroup |= !std::ranges::all_of(
        size_ids_, [&](const SizeId& size) { return widen_to_constant(size); });
  }

 private:
  struct SizeId {
    size_t axis;
    uint32_t id;
  };

  void note(Op opcode, Words operands) {
    if (opcode == Op::OpCapability && !operands.empty()) {
      header_.capabilities.push_back(static_cast<spv::Capability>(operands[0]));
    } else if (opcode == Op::OpExtension) {
      header_.extensions.push_back(text_of(operands));
    } else if (opcode == Op::OpEntryPoint && !operands.empty()) {
      ++outline_.entry_points;
      outline_.has_compute_entry_point |= is(operands[0], spv::ExecutionModel::GLCompute);
    } else if (opcode == Op::OpVariable && operands.size() >= 3) {
      outline_.has_workgroup_memory |= is(operands[2], spv::StorageClass::Workgroup);
    } else if (opcode == Op::OpTypeFloat && operands.size() == 2 && operands[1] == 32) {
      float_type_ = operands[0];
    } else if (operands.size() == 3) {
      note_decoration_or_constant(opcode, operands);
    } else if (operands.size() == 5) {
      note_size(opcode, operands);
    }
  }

  void note_decoration_or_constant(Op opcode, Words operands) {
    if (opcode == Op::OpConstant && outline_.has_compute_entry_point) {
      constants_.push_back(operands.subspan(1));
    } else if (opcode == Op::OpDecorate && is(operands[1], spv::Decoration::SpecId)) {
      outline_.has_specialization = true;
    } else if (opcode == Op::OpDecorate && is(operands[1], spv::Decoration::BuiltIn) &&
               is(operands[2], spv::BuiltIn::WorkgroupSize)) {
      size_constant_ = operands[0];
    }
  }

  // All three ways to give a size have two operands before it.
  void note_size(Op opcode, Words operands) {
    const bool has_literals =
        opcode == Op::OpExecutionMode && is(operands[1], spv::ExecutionMode::LocalSize);
    const bool has_ids =
        (opcode == Op::OpExecutionModeId && is(operands[1], spv::ExecutionMode::LocalSizeId)) ||
        ((opcode == Op::OpConstantComposite || opcode == Op::OpSpecConstantComposite) &&
         operands[1] == size_constant_);
    for (size_t axis = 0; axis < 3; ++axis) {
      if (has_literals) {
        widen(axis, operands[2 + axis]);
      } else if (has_ids) {
        size_ids_.push_back({axis, operands[2 + axis]});
      }
    }
  }

  // A store does not name its type, so any counts. Damage is left for the parser to report.
  bool has_atomic_float_move(Words code) const {
    for (size_t at = 0; float_type_ != 0 && at + 1 < code.size();
         at += std::max(code[at] >> spv::WordCountShift, 1U)) {
      const auto opcode = static_cast<Op>(code[at] & spv::OpCodeMask);
      const bool reads = opcode == Op::OpAtomicLoad || opcode == Op::OpAtomicExchange;
      if (opcode == Op::OpAtomicStore || (reads && code[at + 1] == float_type_)) {
        return true;
      }
    }
    return false;
  }

  bool widen_to_constant(const SizeId& size) {
    const auto found = std::ranges::find(constants_, size.id, &Words::front);
    if (found != constants_.end()) {
      widen(size.axis, found->back());
    }
    return found != constants_.end();
  }

  void widen(size_t axis, uint32_t length) {
    outline_.workgroup.at(axis) = std::max(outline_.workgroup.at(axis), length);
  }

  static bool is(uint32_t word, auto enumerant) { return word == static_cast<uint32_t>(enumerant); }

  Words words_;
  Header& header_;
  Outline& outline_;
  uint32_t size_constant_ = 0;
  uint32_t float_type_ = 0;
  std::vector<SizeId> size_ids_;
  std::vector<Words> constants_;  // Each an id and its value.
};

}  // namespace

bool Header::declares(spv::Capability capability) const {
  return std::ranges::find(capabilities, capability) != capabilities.end();
}

bool Header::declares(std::string_view extension) const {
  return std::ranges::find(extensions, extension) != extensions.end();
}

void Header::declare(spv::Capability capability) {
  if (!declares(capability)) {
    capabilities.push_back(capability);
  }
}

void Header::declare(std::string_view extension) {
  if (!declares(extension)) {
    extensions.emplace_back(extension);
  }
}

void Header::withdraw(spv::Capability capability) {
  std::erase(capabilities, capability);
}

void Header::withdraw(std::string_view extension) {
  std::erase(extensions, extension);
}

Header read_header(std::span<const uint32_t> words) {
  if (!words.empty() && words[0] == byte_swapped_magic) {
    throw Error("its byte order is not this machine's, which Vulkan requires");
  }
  if (!words.empty() && words[0] != spv::MagicNumber) {
    throw Error("it does not start with the SPIR-V magic number");
  }
  if (words.size() < words_in_header) {
    throw Error("it is shorter than a SPIR-V header");
  }

  Header header{.version = Version{words[1]}, .generator = words[2], .id_bound = words[3]};
  Scan(words, header).run();
  return header;
}

}  // namespace downshift::ir
