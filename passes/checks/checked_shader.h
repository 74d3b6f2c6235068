#pragma once

#include <functional>
#include <vector>

#include "passes/checks/flatten.h"
#include "passes/checks/ranges.h"
#include "passes/checks/recorder.h"
#include "passes/checks/workgroup_shadow.h"
#include "passes/family.h"
#include "passes/ir/analysis/uniformity.h"

namespace downshift::passes::checks {

// One entry point while the checks add their code to it. The analyses describe it as it was, and
// stay true because the checks keep their own branches inside helper functions.
class CheckedShader {
 public:
  explicit CheckedShader(Lowering& of);

  bool has(Check check) const { return lowering.options.checks.contains(check); }

  const Provenance& provenance(const Instruction& instruction) const {
    return flat_.provenance(instruction);
  }
  bool is_original(Id id) const { return static_cast<uint32_t>(id) < original_bound_; }
  // For a message: "%12 = OpIAdd at blur.comp:40".
  std::string describe(const Instruction& instruction) const;
  std::string name_of_variable(const Instruction& variable) const;

  void leave_unchecked(std::string what_and_why) const;  // Says each thing once.

  // Adds `site` with the location of `instruction`.
  SiteIndex add_site(const Instruction& instruction, Site site);

  // What the uniformity analysis proves. The first is about a subgroup.
  bool is_uniform(Id value, const Instruction& user) const;
  bool is_reached_together(const Instruction& instruction, spv::Scope scope) const;

  uint32_t invocations() const;    // In a workgroup; 1 in a stage that has none.
  uint32_t subgroup_size() const;  // The least that the shader may be shown.
  void require_subgroups(spv::Capability capability) const;

  // Wraps the body in the code for the start and the end of an invocation.
  ir::Change finish();

  Lowering& lowering;
  Module& module;
  ir::EntryPoint& entry_point;
  ir::Function& body;
  const Names names;

 private:
  uint32_t original_bound_;
  const FlatFunction flat_;
  const ir::Uniformity uniformity_;

 public:
  const ir::Cfg& cfg;
  const Ranges ranges;
  const std::vector<Instruction*> code;  // Reachable, and each after all that dominate it.

  Recorder recorder;
  WorkgroupShadow workgroup_shadow;
  std::vector<std::function<void(Builder&)>> at_start;
  std::vector<std::function<void(Builder&)>> at_end;  // Not run by a fragment that is discarded.

 private:
  void emit_end(Builder& b) const;
};

}  // namespace downshift::passes::checks
