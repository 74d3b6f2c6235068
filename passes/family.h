#pragma once

#include <algorithm>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "passes/ir/builder/layer_memory.h"
#include "passes/ir/transform/rewrite.h"
#include "passes/ir/transform/specialize.h"
#include "passes/needs.h"
#include "passes/options.h"

namespace downshift::passes {

// Ends the lowering of a module whose result turns out to depend on the stage.
struct StageRequired : std::exception {};

// One module on its way through the passes.
struct Lowering {
  ir::Module& module;
  const Options& options;
  const Stage* stage;        // Null unless the module is being lowered for one stage of a pipeline.
  SizeRange subgroup_sizes;  // Those that the driver may run this module with.
  std::vector<std::string_view> changed_by;
  std::vector<std::string> notes;
  std::vector<std::string> unchecked;
  LayerNeeds needs;        // lower() fills in `takes_specialization` and `memory` at the end.
  ir::LayerMemory memory;  // See may_use_layer_memory().
  ir::IdRange check_code;  // The instructions that the reporting checks have added.

  // Warns the user that a check does not cover this shader, or a part of it.
  void leave_unchecked(std::string what_and_why) { unchecked.push_back(std::move(what_and_why)); }

  // Tells the log what a pass left alone.
  void note(OptIn pass, const std::string& text) {
    notes.push_back(std::string(name_of(pass)) + ": " + text);
  }

  // For a need that the header does not show. Without a stage, lower() answers NeedsStage.
  const Stage& require_stage() const { return stage ? *stage : throw StageRequired(); }

  // Gives every specialization constant its value, and folds the operations on them.
  void settle_constants() {
    specialize(module, has_specialization(module) ? require_stage().specialization
                                                  : ir::SpecializationValues());
  }

  // Runs `pass(module, arguments...)` and notes whether it changed anything.
  template <typename Pass, typename... Arguments>
  void run(std::string_view name, const Pass& pass, const Arguments&... arguments) {
    const ir::Module::PassScope scope(module);
    if (pass(module, arguments...) == ir::Change::changed &&
        std::ranges::find(changed_by, name) == changed_by.end()) {
      changed_by.push_back(name);
    }
  }

  // The same, if the target lacks the feature.
  template <typename Pass, typename... Arguments>
  void run(Feature feature, const Pass& pass, const Arguments&... arguments) {
    if (!options.target.features.contains(feature)) {
      run(name_of(feature), pass, arguments...);
    }
  }

  // The same, if the user asked for the pass.
  template <typename Pass, typename... Arguments>
  void run(OptIn opt_in, const Pass& pass, const Arguments&... arguments) {
    if (options.opt_in.contains(opt_in)) {
      run(name_of(opt_in), pass, arguments...);
    }
  }
};

// How much must be known before a family of passes can run on a module.
enum class Need { nothing, module, stage };

// The passes of one folder.
struct Family {
  // Must be quick, since it sees every shader. It is asked again when its turn comes, so it also
  // sees the capabilities that earlier families added.
  Need (*need)(const ir::Header& header, const Options& options);
  void (*run)(Lowering& lowering);
};

}  // namespace downshift::passes
