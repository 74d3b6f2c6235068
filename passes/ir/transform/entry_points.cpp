#include "passes/ir/transform/entry_points.h"

#include <algorithm>

#include "passes/ir/error.h"
#include "passes/ir/transform/clone.h"
#include "passes/ir/type.h"

namespace downshift::ir {
namespace {

// Walks the call graph of one entry point, taking each function or, if it is taken, a copy.
class Claim {
 public:
  Claim(Module& module, EntryPoint& entry_point) : module_(module), entry_point_(entry_point) {}

  void run() {
    entry_point_.function = claim(entry_point_.function);
    while (!unvisited_.empty()) {
      Function& function = *unvisited_.back();
      unvisited_.pop_back();
      for_each_instruction(function, [&](Instruction& instruction) { redirect(instruction); });
    }
  }

 private:
  // Not only calls name a function: cooperative matrix callbacks do, for one.
  void redirect(Instruction& instruction) {
    instruction.map_ids([&](Id id) {
      const Instruction* target = module_.find(id);
      return target && target->is(spv::Op::OpFunction) ? claim(id) : id;
    });
  }

  Id claim(Id id) {
    Function* function = &module_.function(id);
    if (function->entry_point == &entry_point_) {
      return id;
    }
    if (const auto known = copies_.find(id); known != copies_.end()) {
      return known->second;
    }
    if (function->entry_point) {
      function = &clone(*function);
      copies_.emplace(id, function->id());
    }
    function->entry_point = &entry_point_;
    unvisited_.push_back(function);
    return function->id();
  }

  Module& module_;
  EntryPoint& entry_point_;
  std::unordered_map<Id, Id> copies_;
  std::vector<Function*> unvisited_;
};

// Vulkan has one stage bit for the NV and EXT forms of task and mesh shaders.
spv::ExecutionModel stage_of(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  if (model == TaskNV) {
    return TaskEXT;
  }
  return model == MeshNV ? MeshEXT : model;
}

}  // namespace

void separate_entry_points(Module& module, const std::optional<EntryPointName>& only) {
  if (module.entry_points.empty()) {
    throw Error("it has no entry point");
  }
  if (only) {
    std::erase_if(module.entry_points, [&](const EntryPoint& entry_point) {
      return stage_of(entry_point.model) != stage_of(only->model) || entry_point.name != only->name;
    });
    if (module.entry_points.empty()) {
      throw Error(std::string("it has no ") + spv::ExecutionModelToString(only->model) +
                  " entry point named \"" + only->name + '"');
    }
  }

  for (EntryPoint& entry_point : module.entry_points) {
    Claim(module, entry_point).run();
  }
  for (Function& function : module.functions) {
    if (!function.entry_point) {
      module.remove(function);
    }
  }
}

void add_to_interface(Module& module, EntryPoint& entry_point, Id variable) {
  const spv::StorageClass storage = type_of(module, variable).storage_class();
  const bool belongs = module.header.version >= Version::v1_4 ||
                       storage == spv::StorageClass::Input || storage == spv::StorageClass::Output;
  if (belongs &&
      std::ranges::find(entry_point.interface, variable) == entry_point.interface.end()) {
    entry_point.interface.push_back(variable);
  }
}

}  // namespace downshift::ir
