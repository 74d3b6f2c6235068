#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace downshift::ir {
class Module;
}

// The contract between a lowered vertex shader and whoever draws with it: two vertex inputs, each a
// pair of 32-bit words that is the same for every vertex of a draw.
namespace downshift::passes::draw_parameters {

// Lowered code tells where it wants them by the names of its variables, so that it still does after
// it has been dumped, edited and put back.
inline constexpr const char* bases_name = "downshift_draw_bases";
inline constexpr const char* index_name = "downshift_draw_index";

// Their locations. One that the shader does not read is absent.
struct Inputs {
  std::optional<uint32_t> bases;  // BaseVertex and BaseInstance.
  std::optional<uint32_t> index;  // DrawIndex, and a word that is ignored.

  bool empty() const { return !bases && !index; }
  bool operator==(const Inputs&) const = default;
};

// By entry point, for those that have any.
using ModuleInputs = std::map<std::string, Inputs>;

ModuleInputs find_inputs(ir::Module& module);

inline Inputs inputs_of(const ModuleInputs& module, const std::string& entry_point) {
  const auto found = module.find(entry_point);
  return found == module.end() ? Inputs{} : found->second;
}

}  // namespace downshift::passes::draw_parameters
