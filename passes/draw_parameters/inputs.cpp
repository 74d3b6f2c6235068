#include "passes/draw_parameters/inputs.h"

#include "passes/ir/binary/binary.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::draw_parameters {

ModuleInputs find_inputs(std::span<const uint32_t> lowered) {
  // Most shaders have neither, and need not be parsed.
  const std::string_view bytes(reinterpret_cast<const char*>(lowered.data()), lowered.size_bytes());
  if (bytes.find(bases_name) == std::string_view::npos &&
      bytes.find(index_name) == std::string_view::npos) {
    return {};
  }

  const auto module = ir::read(lowered);
  std::unordered_map<ir::Id, std::optional<uint32_t> Inputs::*> roles;
  for (const ir::Instruction& naming : module->names) {
    const std::string name = naming.is(spv::Op::OpName) ? naming.string(1) : "";
    if (name == bases_name || name == index_name) {
      roles[naming.id(0)] = name == bases_name ? &Inputs::bases : &Inputs::index;
    }
  }

  ModuleInputs found;
  for (const ir::EntryPoint& entry_point : module->entry_points) {
    for (const ir::Id variable : entry_point.interface) {
      if (const auto role = roles.find(variable); role != roles.end()) {
        found[entry_point.name].*role->second =
            ir::Decorations(*module, variable).get(spv::Decoration::Location);
      }
    }
  }
  return found;
}

}  // namespace downshift::passes::draw_parameters
