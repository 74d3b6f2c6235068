#include "passes/enforce/enforce.h"

#include <algorithm>

#include "passes/enforce/uses.h"
#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/rewrite.h"
#include "passes/ir/transform/specialize.h"
#include "passes/subgroup/capabilities.h"

namespace downshift::passes::enforce {
namespace {

using ir::Instruction;
using ir::Module;
using Test = ir::FunctionRef<bool(const Instruction&)>;

// In one entry point, or in all.
const Instruction* find_first(Module& module, const ir::EntryPoint* entry_point, Test test) {
  const Instruction* first = nullptr;
  for (ir::Function& function : module.functions) {
    if (entry_point && function.entry_point != entry_point) {
      continue;
    }
    for_each_instruction(function, [&](const Instruction& instruction) {
      if (!first && test(instruction)) {
        first = &instruction;
      }
    });
  }
  return first;
}

std::string as_text(const std::array<uint32_t, 3>& size) {
  return std::to_string(size[0]) + "x" + std::to_string(size[1]) + "x" + std::to_string(size[2]);
}

std::string name_of_variable(const Module& module, const Instruction& variable) {
  for (const Instruction& name : module.names) {
    if (name.is(spv::Op::OpName) && name.id(0) == variable.result() && !name.string(1).empty()) {
      return "'" + name.string(1) + "'";
    }
  }
  return ir::to_string(variable.result());
}

class Judge {
 public:
  Judge(Module& module, const Rules& rules) : module_(module), rules_(rules) {}

  // These count even if no instruction uses them, as they do for a driver.
  void check_capabilities() const {
    for (const spv::Capability capability : module_.header.capabilities) {
      if (const auto lack = rules_.capabilities.find(capability);
          lack != rules_.capabilities.end()) {
        const Instruction* user = find_first(
            module_, nullptr, [&](const Instruction& one) { return calls_for(one, capability); });
        refuse((user ? describe(*user) + " needs" : "it declares") + " the capability " +
                   spv::CapabilityToString(capability),
               "lacks " + lack->second.name, lack->second.remedy);
      }
    }
  }

  Verdict check(ir::EntryPoint& entry_point) const {
    check_subgroup_operations(entry_point);
    if (entry_point.model != spv::ExecutionModel::GLCompute) {
      return Verdict::accepted;
    }
    const Verdict on_size = check_workgroup_size(entry_point);
    return std::max(on_size, check_workgroup_memory(entry_point));
  }

 private:
  void check_subgroup_operations(const ir::EntryPoint& entry_point) const {
    const std::string stage = spv::ExecutionModelToString(entry_point.model);
    if (std::ranges::count(rules_.stages_without_subgroups, entry_point.model) != 0) {
      if (const Instruction* user = find_first(module_, &entry_point, [](const Instruction& one) {
            return is_subgroup_operation(one);
          })) {
        refuse(describe(*user) + " needs subgroup operations in the " + stage + " stage",
               "does not have that stage in subgroupSupportedStages", "No setting adds a stage");
      }
    }
    for (const auto& rule : rules_.usages) {
      if (const Instruction* user = find_first(module_, &entry_point, [&](const Instruction& one) {
            return calls_for(one, rule.first);
          })) {
        refuse(describe(*user) + " needs " + rule.second.name, "lacks it", rule.second.remedy);
      }
    }
  }

  Verdict check_workgroup_size(ir::EntryPoint& entry_point) const {
    if (!rules_.workgroup) {
      return Verdict::accepted;
    }
    const std::optional<ir::WorkgroupSize> size = known_workgroup_size(module_, entry_point);
    if (!size) {
      return Verdict::depends_on_stage;
    }
    const WorkgroupLimits& limits = *rules_.workgroup;
    const auto [x, y, z] = *size;
    const std::string need = "its workgroup of " + as_text(*size);
    if (!std::ranges::equal(*size, limits.size, std::less_equal())) {
      refuse(need + " is too large", "has a maxComputeWorkGroupSize of " + as_text(limits.size),
             limits.remedy);
    }
    if (const uint64_t invocations = uint64_t{x} * y * z; invocations > limits.invocations) {
      refuse(need + " has " + std::to_string(invocations) + " invocations",
             "has a maxComputeWorkGroupInvocations of " + std::to_string(limits.invocations),
             limits.remedy);
    }
    return Verdict::accepted;
  }

  Verdict check_workgroup_memory(const ir::EntryPoint& entry_point) const {
    if (!rules_.workgroup_memory) {
      return Verdict::accepted;
    }
    uint64_t total = 0;
    uint64_t largest_size = 0;
    const Instruction* largest = nullptr;
    for (const Instruction* variable : workgroup_variables(module_, entry_point)) {
      const std::optional<uint64_t> size = size_of_workgroup_variable(module_, *variable);
      if (!size) {
        return Verdict::depends_on_stage;
      }
      total = is_workgroup_block(module_, *variable) ? std::max(total, *size) : total + *size;
      if (*size >= largest_size) {
        largest_size = *size;
        largest = variable;
      }
    }
    if (largest && total > *rules_.workgroup_memory) {
      const Instruction* user = find_first(module_, &entry_point, [&](const Instruction& one) {
        return std::ranges::count(one.operands, ir::Operand(largest->result())) != 0;
      });
      refuse("it needs " + std::to_string(total) + " bytes of workgroup memory, " +
                 std::to_string(largest_size) + " of them for " +
                 name_of_variable(module_, *largest) + " (" + describe(*user) + ")",
             "has a maxComputeSharedMemorySize of " + std::to_string(*rules_.workgroup_memory),
             total > 131072 ? "workgroup_memory presents at most 131072"
                            : "workgroup_memory = " + std::to_string(total) +
                                  " would present enough, unless hide names it");
    }
    return Verdict::accepted;
  }

  [[noreturn]] void refuse(const std::string& need, const std::string& limit,
                           const std::string& remedy) const {
    throw Violation(need + ", but " + rules_.device + " " + limit + ". " + remedy);
  }

  Module& module_;
  const Rules& rules_;
};

bool lacks_a_capability(const ir::Header& header, const Rules& rules) {
  return std::ranges::any_of(header.capabilities, [&](spv::Capability capability) {
    return rules.capabilities.contains(capability);
  });
}

bool has_rules_for_entry_points(const ir::Header& header, const Rules& rules) {
  return (header.outline.has_compute_entry_point && (rules.workgroup || rules.workgroup_memory)) ||
         (subgroup::declares_subgroups(header) &&
          (!rules.usages.empty() || !rules.stages_without_subgroups.empty()));
}

}  // namespace

Verdict judge(std::span<const uint32_t> words, const ir::Header& header, const Rules& rules,
              const Stage* stage) {
  if (!lacks_a_capability(header, rules) && !has_rules_for_entry_points(header, rules)) {
    return Verdict::accepted;
  }
  const auto module = stage ? ir::read(words, ir::EntryPointName{stage->model, stage->entry_point})
                            : ir::read(words);
  if (stage) {
    specialize(*module, stage->specialization);
  }
  const Judge judge(*module, rules);
  judge.check_capabilities();

  Verdict verdict = Verdict::accepted;
  try {
    for (ir::EntryPoint& entry_point : module->entry_points) {
      verdict = std::max(verdict, judge.check(entry_point));
    }
  } catch (const Violation&) {
    if (module->entry_points.size() == 1) {
      throw;
    }
    return Verdict::depends_on_stage;  // It does no harm unless a pipeline names that entry point.
  }
  return verdict;
}

}  // namespace downshift::passes::enforce
