#include "passes/enforce/demands.h"

#include <algorithm>
#include <unordered_set>

#include "passes/ir/analysis/source_location.h"
#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::enforce {
namespace {

using ir::Instruction;

void locate(Demand& demand, const Instruction& user) {
  if (const std::optional<ir::SourceLocation> location = location_of(user)) {
    demand.file = location->file;
    demand.line = location->line;
  }
}

void point_at_first_user(Demand& demand, const std::vector<EntryDemands>& entries) {
  const auto capability = static_cast<spv::Capability>(demand.amount);
  for (const EntryDemands& entry : entries) {
    for (const Instruction* instruction : entry.code) {
      if (calls_for(*instruction, capability)) {
        demand.text = describe(*instruction) + " needs the capability " + demand.name;
        locate(demand, *instruction);
        return;
      }
    }
  }
}

}  // namespace

EntryDemands::EntryDemands(ir::Module& module, ir::EntryPoint& entry_point)
    : module(module), entry_point(entry_point) {
  std::unordered_set<const Instruction*> seen;
  const auto note = [&](const Instruction& instruction) {
    code.push_back(&instruction);
    // Debug information names variables without using them.
    if (is_debug_info(instruction)) {
      return;
    }
    for (const ir::Operand operand : instruction.operands) {
      Instruction* named = operand.is_id() ? module.find(operand.id()) : nullptr;
      if (named && named->is(spv::Op::OpVariable) && !named->block() && seen.insert(named).second) {
        globals.push_back({named, &instruction});
      }
    }
  };
  for (ir::Function& function : module.functions) {
    if (function.entry_point == &entry_point) {
      for_each_instruction(function, note);
    }
  }
}

void EntryDemands::need_feature(const std::string& name, const Instruction* user,
                                const std::string& subject) {
  if (std::ranges::count(demands, name, &Demand::name) == 0) {
    add({.kind = Demand::Kind::feature,
         .name = name,
         .text = (user ? describe(*user) : subject) + " needs " + name},
        user);
  }
}

void EntryDemands::need_room(std::string_view limit, std::optional<uint64_t> amount,
                             const std::string& text, const Instruction* user) {
  add({.kind = Demand::Kind::limit,
       .name = std::string(limit),
       .amount = amount.value_or(Demand::unknown),
       .text = user ? text + " (" + describe(*user) + ")" : text,
       .is_specialized = !amount},
      user);
}

void EntryDemands::add(Demand demand, const Instruction* user) {
  demand.entry_point = entry_point.name;
  if (user) {
    locate(demand, *user);
  }
  demands.push_back(std::move(demand));
}

std::string EntryDemands::name_of(const Instruction& variable) const {
  const std::string name = source_name(module, variable.result());
  return name.empty() ? ir::to_string(variable.result()) : "'" + name + "'";
}

std::vector<Demand> demands_of(const ir::Header& header, Depth depth) {
  std::vector<Demand> demands;
  for (const spv::Capability capability : header.capabilities) {
    const std::string name = spv::CapabilityToString(capability);
    demands.push_back({.kind = Demand::Kind::capability,
                       .name = name,
                       .amount = static_cast<uint32_t>(capability),
                       .text = "it declares the capability " + name});
  }
  if (depth == Depth::everything) {
    for (const std::string& name : header.extensions) {
      demands.push_back({.kind = Demand::Kind::extension,
                         .name = name,
                         .text = "it declares the extension " + name});
    }
    const auto version = static_cast<uint32_t>(header.version);
    demands.push_back({.kind = Demand::Kind::spirv_version,
                       .amount = version,
                       .text = "it is SPIR-V 1." + std::to_string(version >> 8 & 0xFF)});
  }
  return demands;
}

std::vector<Demand> demands_of(ir::Module& module, Depth depth) {
  std::vector<EntryDemands> entries;
  for (ir::EntryPoint& entry_point : module.entry_points) {
    entries.emplace_back(module, entry_point);
  }
  std::vector<Demand> demands = demands_of(module.header, depth);
  for (Demand& demand : demands) {
    if (demand.kind == Demand::Kind::capability) {
      point_at_first_user(demand, entries);
    }
  }
  for (EntryDemands& entry : entries) {
    add_subgroup_demands(entry);
    if (depth == Depth::everything || entry.entry_point.model == spv::ExecutionModel::GLCompute) {
      add_workgroup_demands(entry);
    }
    if (depth == Depth::everything) {
      add_instruction_demands(entry);
      add_mode_demands(entry);
      add_resource_demands(entry);
      add_interface_demands(entry);
    }
    std::ranges::move(entry.demands, std::back_inserter(demands));
  }
  return demands;
}

}  // namespace downshift::passes::enforce
