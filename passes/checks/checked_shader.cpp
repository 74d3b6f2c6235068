#include "passes/checks/checked_shader.h"

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/transform/dead_code.h"

namespace downshift::passes::checks {
namespace {

std::vector<Instruction*> instructions_of(const ir::Cfg& cfg) {
  std::vector<Instruction*> code;
  for (const Block* block : cfg.order()) {
    for (Instruction& instruction : *block) {
      code.push_back(&instruction);
    }
  }
  return code;
}

// After any of these an invocation can no longer write memory.
bool ends_invocation(const Instruction* instruction) {
  return instruction->is(Op::OpKill, Op::OpTerminateInvocation, Op::OpDemoteToHelperInvocation,
                         Op::OpIgnoreIntersectionKHR, Op::OpTerminateRayKHR,
                         Op::OpIgnoreIntersectionNV, Op::OpTerminateRayNV, Op::OpEmitMeshTasksEXT);
}

}  // namespace

CheckedShader::CheckedShader(Lowering& of)
    : lowering(of),
      module(of.module),
      entry_point(module.entry_points.front()),
      body(module.function(entry_point.function)),
      names(module),
      original_bound_(module.header.id_bound),
      flat_(body, names),
      uniformity_(module),
      cfg(uniformity_.flow_of(body).cfg()),
      ranges(body, cfg),
      code(instructions_of(cfg)),
      recorder(entry_point.model),
      workgroup_shadow(module, entry_point, of.options.target) {}

std::string CheckedShader::describe(const Instruction& instruction) const {
  const Location& location = provenance(instruction).location;
  if (location.line == 0) {
    return location.instruction.empty() ? to_string(instruction) : location.instruction;
  }
  return location.instruction + " at " + location.file + ':' + std::to_string(location.line);
}

std::string CheckedShader::name_of_variable(const Instruction& variable) const {
  const std::string& name = names.of(variable.result());
  return name.empty() ? to_string(variable.result()) : name;
}

void CheckedShader::leave_unchecked(std::string what_and_why) const {
  if (std::ranges::count(lowering.unchecked, what_and_why) == 0) {
    lowering.leave_unchecked(std::move(what_and_why));
  }
}

SiteIndex CheckedShader::add_site(const Instruction& instruction, Site site) {
  site.location = provenance(instruction).location;
  if (site.location.instruction.empty()) {
    site.location.instruction = to_string(instruction);
  }
  return recorder.add(std::move(site));
}

bool CheckedShader::is_uniform(Id value, const Instruction& user) const {
  return uniformity_.is_uniform(value, *user.block());
}

bool CheckedShader::is_reached_together(const Instruction& instruction, spv::Scope scope) const {
  return uniformity_.of_control(*instruction.block()) <=
         (scope == spv::Scope::Subgroup ? ir::Divergence::subgroups : ir::Divergence::none);
}

uint32_t CheckedShader::invocations() const {
  const auto size =
      has_workgroups(entry_point) ? known_workgroup_size(module, entry_point) : std::nullopt;
  return size ? (*size)[0] * (*size)[1] * (*size)[2] : 1;
}

uint32_t CheckedShader::subgroup_size() const {
  return lowering.options.subgroup_size.value_or(lowering.subgroup_sizes.min);
}

void CheckedShader::require_subgroups(spv::Capability capability) const {
  module.header.version = std::max(module.header.version, ir::Version::v1_3);
  module.header.declare(spv::Capability::GroupNonUniform);
  module.header.declare(capability);
}

void CheckedShader::emit_end(Builder& b) const {
  for (const auto& emit : at_end) {
    emit(b);
  }
}

ir::Change CheckedShader::finish() {
  flat_.drop_declarations();
  if (!recorder.has_records() && at_end.empty()) {
    remove_dead_code(module);
    return ir::Change::unchanged;
  }

  std::vector<Instruction*> exits;
  std::ranges::copy_if(code, std::back_inserter(exits), ends_invocation);
  for (Instruction* exit : exits) {
    if (exit->is(Op::OpEmitMeshTasksEXT)) {
      Builder b = Builder::before(*exit);
      emit_end(b);
    }
  }

  // The builder makes a function only for a call, which is not needed.
  Builder caller = Builder::at_start(body.entry_block());
  Instruction& call = module.definition(
      caller
          .call_with_list("checked_main", {},
                          [&](Builder& b, ir::Values) {
                            if (workgroup_shadow.clear(b)) {
                              workgroup_barrier(b);
                            }
                            for (const auto& emit : at_start) {
                              emit(b);
                            }
                            b.emit(Op::OpFunctionCall, Type::void_type(module), {body.id()});
                            emit_end(b);
                            recorder.flush(b, lowering.memory);
                            return std::nullopt;
                          })
          .id());
  entry_point.function = call.id(0);
  module.remove(call);

  for (Instruction* exit : exits) {
    Builder b = Builder::before(*exit);
    recorder.flush(b, lowering.memory);
  }
  remove_dead_code(module);
  lowering.needs.findings = recorder.table();
  return ir::Change::changed;
}

}  // namespace downshift::passes::checks
