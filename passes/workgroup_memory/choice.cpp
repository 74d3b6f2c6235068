#include "passes/workgroup_memory/choice.h"

#include <algorithm>
#include <ranges>

#include "passes/ir/analysis/calls.h"
#include "passes/ir/analysis/constructs.h"
#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/error.h"

namespace downshift::passes::workgroup_memory {
namespace {

using Frequencies = std::unordered_map<const ir::Block*, double>;

constexpr double assumed_trip_count = 8;
constexpr double highest_frequency = 1e30;

// How often an invocation runs each reachable block.
Frequencies estimate_frequencies(ir::Module& module) {
  ir::Function& entry = module.function(module.entry_points.front().function);
  std::unordered_map<ir::Id, double> calls = {{entry.id(), 1}};
  Frequencies frequencies;
  const std::vector<ir::Function*> functions = callees_first(entry);
  for (ir::Function* function : std::views::reverse(functions)) {
    const ir::Cfg cfg(*function);
    const ir::Constructs constructs(cfg);
    for (const ir::Block* block : cfg.order()) {
      double frequency = calls[function->id()];
      for (const ir::Construct* around = &constructs.innermost(*block); around;
           around = around->parent) {
        frequency =
            std::min(frequency * (around->is_loop() ? assumed_trip_count : 1), highest_frequency);
      }
      frequencies.emplace(block, frequency);
      for (const ir::Instruction& instruction : *block) {
        if (instruction.is(spv::Op::OpFunctionCall)) {
          calls[instruction.id(0)] += frequency;
        }
      }
    }
  }
  return frequencies;
}

// Blocks overlap, and other variables follow each other.
std::optional<uint64_t> bytes_of_all(ir::Module& module,
                                     std::span<ir::Instruction* const> variables) {
  uint64_t total = 0;
  for (const ir::Instruction* variable : variables) {
    const std::optional<uint64_t> size = size_of_workgroup_variable(module, *variable);
    if (!size) {
      return std::nullopt;
    }
    total = is_workgroup_block(module, *variable) ? std::max(total, *size) : total + *size;
  }
  return total;
}

struct Candidate {
  words::VariableGroup group;
  uint64_t real_bytes;  // With the most padding that a driver may add.
  double accesses_per_byte;
};

std::vector<Candidate> rank_candidates(ir::Module& module) {
  std::vector<words::VariableGroup> groups = words::group_workgroup_variables(module);
  Frequencies frequencies = estimate_frequencies(module);
  std::vector<Candidate> candidates;
  for (words::VariableGroup& group : groups) {
    constexpr uint64_t alignment = 32;  // Of a vector of four doubles.
    uint64_t bytes = 0;
    for (const words::PlacedVariable& placed : group.variables) {
      const uint64_t size = bytes_of_all(module, {&placed.variable, 1}).value_or(0);
      bytes += (size + alignment - 1) / alignment * alignment;
    }
    double accesses = 0;
    for (const ir::Instruction* access : group.accesses) {
      accesses += frequencies[access->block()];
    }
    candidates.push_back({std::move(group), bytes, accesses / static_cast<double>(bytes + 1)});
  }
  std::ranges::stable_sort(candidates, std::greater(), [](const Candidate& candidate) {
    return std::pair(!candidate.group.obstacle.empty(), candidate.accesses_per_byte);
  });
  return candidates;
}

}  // namespace

std::optional<uint64_t> declared_bytes(ir::Module& module, const ir::EntryPoint& entry_point) {
  return bytes_of_all(module, workgroup_variables(module, entry_point));
}

std::vector<words::VariableGroup> choose_spilled(ir::Module& module, uint32_t room) {
  std::vector<words::VariableGroup> spilled;
  uint64_t kept = 0;
  for (Candidate& candidate : rank_candidates(module)) {
    if (kept + candidate.real_bytes <= room) {
      kept += candidate.real_bytes;
    } else if (candidate.group.obstacle.empty()) {
      spilled.push_back(std::move(candidate.group));
    } else {
      throw ir::Error(
          "`workgroup_memory` has " + std::to_string(room) +
          " bytes for variables that must stay in real workgroup memory, and they take " +
          std::to_string(kept + candidate.real_bytes) + ": " + candidate.group.obstacle +
          ". Make those variables smaller");
    }
  }
  return spilled;
}

}  // namespace downshift::passes::workgroup_memory
