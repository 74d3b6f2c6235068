#include "passes/checks/races/concurrency.h"

#include <algorithm>

#include "passes/ir/constants.h"
#include "passes/subgroup/barriers.h"

namespace downshift::passes::checks {
namespace {

using Semantics = spv::MemorySemanticsMask;

bool has_semantics(const Instruction& instruction, size_t operand, Semantics any_of) {
  return (known_integer(instruction.module(), instruction.id(operand)).value_or(0) &
          static_cast<uint32_t>(any_of)) != 0;
}

AccessKinds conflicting_with(AccessKind kind) {
  using enum AccessKind;
  switch (kind) {
    case write:
      return {write, read, atomic_write, atomic_read};
    case read:
      return {write, atomic_write};
    case atomic_write:
      return {write, read};
    default:
      return {write};
  }
}

// Visits the instructions that can run from `first` on, up to the next workgroup barrier.
void walk_interval(const Instruction& first, const std::unordered_set<const Instruction*>& barriers,
                   ir::FunctionRef<void(const Instruction&)> visit) {
  std::unordered_set<const Block*> entered;
  std::vector<const Instruction*> pending = {&first};
  while (!pending.empty()) {
    const Instruction* at = pending.back();
    pending.pop_back();
    for (; at->next() && !barriers.contains(at); at = at->next()) {
      visit(*at);
    }
    if (!at->next()) {
      for (const Block* successor : at->block()->successors()) {
        if (entered.insert(successor).second) {
          pending.push_back(successor->first());
        }
      }
    }
  }
}

}  // namespace

Synchronization::Synchronization(const CheckedShader& shader) {
  Module& module = shader.module;
  const auto is_fence = [](const Instruction* one) {
    return one && one->is(Op::OpMemoryBarrier) &&
           has_semantics(*one, 1, Semantics::WorkgroupMemory);
  };
  const bool has_fence = std::ranges::any_of(shader.code, is_fence);
  const Instruction* bare_fence = nullptr;  // One that no control barrier follows.
  const Instruction* last_fence = nullptr;
  bool reads_atomically = false;
  for (Instruction* instruction : shader.code) {
    if (instruction->is(Op::OpControlBarrier)) {
      last_fence = nullptr;
      // Older compilers leave the memory semantics to a fence before the barrier.
      if (has_fence || has_semantics(*instruction, 2, Semantics::WorkgroupMemory)) {
        (subgroup::waits_for_workgroup(module, *instruction) ? workgroup_barriers
                                                             : subgroup_barriers)
            .push_back(instruction);
      }
    } else if (is_fence(instruction)) {
      last_fence = instruction;
    } else if (access_kind(*instruction) && type_of(module, instruction->id(0)).storage_class() ==
                                                spv::StorageClass::Workgroup) {
      bare_fence = bare_fence ? bare_fence : last_fence;
      if (!instruction->is(Op::OpLoad, Op::OpStore, Op::OpAtomicStore)) {
        reads_atomically |= !module.users(instruction->result()).empty();
        const bool acquires = has_semantics(
            *instruction, 2,
            Semantics::Acquire | Semantics::AcquireRelease | Semantics::SequentiallyConsistent);
        handover =
            acquires && !module.users(instruction->result()).empty() ? instruction : handover;
      }
    }
  }
  handover = reads_atomically && bare_fence ? bare_fence : handover;
}

std::unordered_map<const Access*, AccessKinds> find_conflicts(
    const CheckedShader& shader, const std::vector<const Variable*>& variables,
    const Synchronization& synchronization) {
  using Found = std::pair<const Variable*, const Access*>;
  std::unordered_map<const Instruction*, Found> accesses;
  for (const Variable* variable : variables) {
    for (const Access& access : variable->accesses) {
      accesses.emplace(access.instruction, Found(variable, &access));
    }
  }

  const std::unordered_set<const Instruction*> barriers(synchronization.workgroup_barriers.begin(),
                                                        synchronization.workgroup_barriers.end());
  std::unordered_map<const Access*, AccessKinds> conflicts;
  const auto search_from = [&](const Instruction& first) {
    std::vector<Found> interval;
    std::unordered_map<const Variable*, AccessKinds> kinds;
    walk_interval(first, barriers, [&](const Instruction& instruction) {
      if (const auto found = accesses.find(&instruction); found != accesses.end()) {
        interval.push_back(found->second);
        kinds[found->second.first].insert(found->second.second->kind);
      }
    });
    for (const auto& [variable, access] : interval) {
      if (const AccessKinds rivals = kinds[variable] & conflicting_with(access->kind);
          !rivals.empty()) {
        conflicts[access] = conflicts[access] | rivals;
      }
    }
  };
  search_from(*shader.body.entry_block().first());
  for (const Instruction* barrier : synchronization.workgroup_barriers) {
    search_from(*barrier->next());
  }
  return conflicts;
}

}  // namespace downshift::passes::checks
