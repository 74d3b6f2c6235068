#include "passes/hints/outgrown.h"

#include <algorithm>

#include "passes/ir/analysis/constructs.h"
#include "passes/ir/grammar.h"

namespace downshift::passes::hints {
namespace {

using ir::Instruction;
using spv::FunctionControlMask;
using spv::LoopControlMask;
using spv::Op;

constexpr uint64_t tolerated_growth = 2;
constexpr size_t loop_control_operand = 2;
constexpr auto unrolling =
    LoopControlMask::Unroll | LoopControlMask::PeelCount | LoopControlMask::PartialCount;

bool has_hint(const Instruction* instruction) {
  if (instruction != nullptr && instruction->is(Op::OpLoopMerge)) {
    return (instruction->literal<LoopControlMask>(loop_control_operand) & unrolling) !=
           LoopControlMask::MaskNone;
  }
  return instruction != nullptr && instruction->is(Op::OpFunction) &&
         (instruction->literal<FunctionControlMask>(0) & FunctionControlMask::Inline) !=
             FunctionControlMask::MaskNone;
}

void drop_hint(Instruction& hinted) {
  if (hinted.is(Op::OpFunction)) {
    hinted.set_operand(0, hinted.literal<FunctionControlMask>(0) & ~FunctionControlMask::Inline);
  } else {
    // The other loop controls only help an optimizer, so they and their parameters can go too.
    hinted.become(Op::OpLoopMerge, {hinted.id(0), hinted.id(1), LoopControlMask::MaskNone});
  }
}

// Counts instructions as a driver meets them, which is with every call inlined.
class InlinedSizes {
 public:
  uint64_t of(const ir::Block& block) {
    uint64_t size = 0;
    for (const Instruction& instruction : block) {
      if (instruction.is(Op::OpFunctionCall)) {
        size += of(instruction.module().function(instruction.id(0)));
      } else if (!instruction.is(Op::OpLine, Op::OpNoLine) && !is_non_semantic(instruction)) {
        ++size;
      }
    }
    return size;
  }

  uint64_t of(const ir::Function& function) {
    if (!functions_.contains(&function)) {
      uint64_t size = 0;
      for (const ir::Block& block : function.blocks) {
        size += of(block);
      }
      functions_[&function] = std::min<uint64_t>(size, UINT32_MAX);  // It can be exponential.
    }
    return functions_.at(&function);
  }

 private:
  std::unordered_map<const ir::Function*, uint64_t> functions_;
};

std::unordered_map<Instruction*, uint64_t> measure_hinted(ir::Module& module) {
  std::unordered_map<Instruction*, uint64_t> sizes;
  InlinedSizes inlined;
  for (ir::Function& function : module.functions) {
    if (has_hint(&function.declaration())) {
      sizes[&function.declaration()] = inlined.of(function);
    }
    if (std::ranges::none_of(function.blocks, has_hint, &ir::Block::merge)) {
      continue;
    }
    const ir::Cfg cfg(function);
    const ir::Constructs constructs(cfg);
    for (const ir::Block* block : cfg.order()) {
      const uint64_t size = inlined.of(*block);
      for (const auto* around = &constructs.innermost(*block); around; around = around->parent) {
        if (around->is_loop() && has_hint(around->header->merge())) {
          sizes[around->header->merge()] += size;
        }
      }
    }
  }
  return sizes;
}

}  // namespace

ExpansionHints::ExpansionHints(ir::Module& module)
    : module_(module), sizes_(measure_hinted(module)) {}

ir::Change ExpansionHints::drop_outgrown() const {
  ir::Change change = ir::Change::unchanged;
  if (sizes_.empty()) {
    return change;
  }
  for (const auto& [hinted, size] : measure_hinted(module_)) {
    const auto before = sizes_.find(hinted);
    if (before == sizes_.end() || size > tolerated_growth * before->second) {
      drop_hint(*hinted);
      change = ir::Change::changed;
    }
  }
  return change;
}

}  // namespace downshift::passes::hints
