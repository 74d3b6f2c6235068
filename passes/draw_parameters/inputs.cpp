#include "passes/draw_parameters/inputs.h"

#include "passes/ir/decorations.h"

namespace downshift::passes::draw_parameters {

ModuleInputs find_inputs(ir::Module& module) {
  std::unordered_map<ir::Id, std::optional<uint32_t> Inputs::*> roles;
  for (const ir::Instruction& naming : module.names) {
    const std::string name = naming.is(spv::Op::OpName) ? naming.string(1) : "";
    if (name == bases_name || name == index_name) {
      roles[naming.id(0)] = name == bases_name ? &Inputs::bases : &Inputs::index;
    }
  }

  ModuleInputs found;
  for (const ir::EntryPoint& entry_point : module.entry_points) {
    for (const ir::Id variable : entry_point.interface) {
      if (const auto role = roles.find(variable); role != roles.end()) {
        found[entry_point.name].*role->second =
            ir::Decorations(module, variable).get(spv::Decoration::Location);
      }
    }
  }
  return found;
}

}  // namespace downshift::passes::draw_parameters
