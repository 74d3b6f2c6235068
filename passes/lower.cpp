#include "passes/lower.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "passes/built_ins/family.h"
#include "passes/checks/family.h"
#include "passes/draw_parameters/family.h"
#include "passes/enforce/enforce.h"
#include "passes/expect_assume/family.h"
#include "passes/family.h"
#include "passes/float_atomics/family.h"
#include "passes/formatless/family.h"
#include "passes/hints/outgrown.h"
#include "passes/int_to_float/family.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/binary/tools.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/specialize.h"
#include "passes/lone_lanes/family.h"
#include "passes/poison/family.h"
#include "passes/quirks/family.h"
#include "passes/resize/family.h"
#include "passes/resize/sizing.h"
#include "passes/subgroup/family.h"
#include "passes/types/family.h"
#include "passes/uniforms/family.h"
#include "passes/workgroup_memory/family.h"

namespace downshift::passes {
namespace {

// In the order they run. A family may emit only what the target has or a later family lowers.
constexpr std::array families = {
    Family{expect_assume::need, expect_assume::run},
    Family{checks::need, checks::run},
    Family{int_to_float::need, int_to_float::run},
    Family{poison::need, poison::run},
    Family{uniforms::need, uniforms::run},
    Family{quirks::need, quirks::run},
    Family{built_ins::need, built_ins::run},
    Family{draw_parameters::need, draw_parameters::run},
    Family{lone_lanes::need, lone_lanes::run},
    Family{resize::need, resize::run},
    Family{formatless::need, formatless::run},
    Family{float_atomics::need, float_atomics::run},
    Family{types::need, types::run},
    Family{subgroup::need, subgroup::run},
    Family{workgroup_memory::need, workgroup_memory::run},
};

std::vector<uint32_t> write_shader(ir::Module& module) {
  module.header.declare(spv::Capability::Shader);  // One that is now gone may have implied it.
  return ir::write(module);
}

std::vector<uint32_t> write_valid_shader(ir::Module& module, const std::string& last_step) {
  std::vector<uint32_t> words = write_shader(module);
  if (const auto fault = ir::find_invalidity(words)) {
    throw ir::Error("the rewritten shader is invalid after " + last_step +
                    ", which is a bug in Downshift: " + *fault);
  }
  return words;
}

// With `validate`, the module is checked after each family, so that a fault names its passes.
void run_family(const Family& family, Lowering& lowering) {
  const size_t earlier_changes = lowering.changed_by.size();
  family.run(lowering);
  const auto passes = std::span(lowering.changed_by).subspan(earlier_changes);
  if (lowering.options.validate && !passes.empty()) {
    write_valid_shader(lowering.module, base::join(passes, ", "));
  }
}

Outcome run_families(ir::Module& module, const Options& options, const Stage* stage,
                     LayerNeeds needs) {
  Lowering lowering{module, options, stage,
                    resize::real_subgroup_sizes(module.header, options, stage)};
  lowering.needs = std::move(needs);
  const hints::ExpansionHints hints(module);
  for (const Family& family : families) {
    if (family.need(module.header, options) != Need::nothing) {
      run_family(family, lowering);
    }
  }
  Accepted accepted{std::move(lowering.needs), std::move(lowering.notes),
                    std::move(lowering.unchecked)};
  if (lowering.changed_by.empty()) {
    return Unchanged{std::move(accepted)};
  }
  accepted.needs.takes_specialization = ir::has_specialization(module);
  accepted.needs.memory = lowering.memory.blocks();
  const bool must_validate = hints.drop_outgrown() == ir::Change::changed && options.validate;
  return Lowered{
      std::move(accepted),
      must_validate ? write_valid_shader(module, "dropping hints") : write_shader(module),
      std::move(lowering.changed_by)};
}

// What an outcome has in common, unless it is a failure or a request for the stage.
template <typename AnyOutcome>
auto* accepted_part(AnyOutcome& outcome) {
  using Part = std::conditional_t<std::is_const_v<AnyOutcome>, const Accepted, Accepted>;
  Part* lowered = std::get_if<Lowered>(&outcome);
  return lowered ? lowered : std::get_if<Unchanged>(&outcome);
}

Outcome lower_for(std::span<const uint32_t> words, const Options& options, const Stage* stage);

Outcome lower_unvalidated(std::span<const uint32_t> words, Options options, const Stage* stage) {
  options.validate = false;
  Outcome outcome = lower_for(words, options, stage);
  if (Accepted* accepted = accepted_part(outcome)) {
    accepted->unchecked.emplace_back(
        "`validate` skips it, since its structs nest to over a million members, which would take "
        "the validator too long");
  }
  return outcome;
}

Outcome lower_for(std::span<const uint32_t> words, const Options& options, const Stage* stage) {
  std::string_view context = "not valid SPIR-V: ";
  try {
    const ir::Header header = ir::read_header(words);
    if (options.validate && !ir::can_validate_promptly(words)) {
      return lower_unvalidated(words, options, stage);
    }
    if (const auto fault = options.validate ? ir::find_invalidity(words) : std::nullopt) {
      throw ir::Error(*fault);
    }

    const bool awaits_verdict =
        options.enforced &&
        enforce::judge(words, header, *options.enforced, stage) != enforce::Verdict::accepted;
    Need need = awaits_verdict ? Need::stage : Need::nothing;
    for (const Family& family : families) {
      need = std::max(need, family.need(header, options));
    }
    LayerNeeds needs;
    if (stage) {
      needs.subgroups = request_for(header, options, *stage);
    }
    if (need == Need::nothing) {
      return Unchanged{{std::move(needs)}};
    }
    if (need == Need::stage && !stage) {
      return NeedsStage{};
    }

    const auto module = stage
                            ? ir::read(words, ir::EntryPointName{stage->model, stage->entry_point})
                            : ir::read(words);
    context = "";
    return run_families(*module, options, stage, std::move(needs));
  } catch (const StageRequired&) {
    return NeedsStage{};
  } catch (const enforce::Violation& violation) {
    return Failure{violation.what()};
  } catch (const ir::Unsupported& error) {
    return Failure{error.what()};
  } catch (const ir::Error& error) {
    return Failure{std::string(context) + error.what()};
  } catch (const std::logic_error& error) {
    // From checked access in the standard library, which the operands of a valid module pass.
    return Failure{std::string("an instruction has operands that do not fit it (") + error.what() +
                   "); the `validate` setting says which"};
  }
}

}  // namespace

const Accepted* accepted_in(const Outcome& outcome) {
  return accepted_part(outcome);
}

Outcome lower(std::span<const uint32_t> words, const Options& options) {
  return lower_for(words, options, nullptr);
}

Outcome lower(std::span<const uint32_t> words, const Options& options, const Stage& stage) {
  return lower_for(words, options, &stage);
}

}  // namespace downshift::passes
