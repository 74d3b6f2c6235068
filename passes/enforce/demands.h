#pragma once

#include <vector>

#include "passes/enforce/rules.h"
#include "passes/ir/module.h"

// Lists what a shader asks of a device, in the terms of the specification's "SPIR-V Environment".
namespace downshift::passes::enforce {

// Capabilities, extensions and the version. They count even if no instruction uses them, as they do
// for a driver.
std::vector<Demand> demands_of(const ir::Header& header, Depth depth);

// Those, each with the first instruction that calls for it, and then those of each entry point.
std::vector<Demand> demands_of(ir::Module& module, Depth depth);

// The demands of one entry point, as the files of this folder gather them.
class EntryDemands {
 public:
  EntryDemands(ir::Module& module, ir::EntryPoint& entry_point);

  struct Use {
    ir::Instruction* variable;
    const ir::Instruction* first_user;
  };

  // Only the first instruction that needs a feature is kept.
  void need_feature(const std::string& name, const ir::Instruction* user,
                    const std::string& subject = "it");
  // Without an amount, the demand waits for specialization.
  void need_room(std::string_view limit, std::optional<uint64_t> amount, const std::string& text,
                 const ir::Instruction* user = nullptr);
  void add(Demand demand, const ir::Instruction* user);

  // As "'tile'", or the id if it has no name.
  std::string name_of(const ir::Instruction& variable) const;

  ir::Module& module;
  ir::EntryPoint& entry_point;
  std::vector<const ir::Instruction*> code;
  std::vector<Use> globals;  // The global variables that the code names.
  std::vector<Demand> demands;
};

void add_subgroup_demands(EntryDemands& entry);
void add_instruction_demands(EntryDemands& entry);
void add_workgroup_demands(EntryDemands& entry);
void add_mode_demands(EntryDemands& entry);
void add_resource_demands(EntryDemands& entry);
void add_interface_demands(EntryDemands& entry);

// Enough to point a person at a line.
bool calls_for(const ir::Instruction& instruction, spv::Capability capability);

}  // namespace downshift::passes::enforce
