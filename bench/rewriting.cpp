#include "bench/rewriting.h"

#include "passes/lower.h"
#include "plan/plan.h"
#include "plan/settings/sources.h"
#include "rewriter/shader_summary.h"

namespace downshift::bench {

passes::Options options_for(const Settings& settings) {
  plan::Source source;
  for (const auto& [name, value] : settings) {
    source.assignments.push_back({name, value, "a benchmark"});
  }
  plan::DeviceDescription device = plan::complete_device();
  for (const plan::Fact& size : {plan::facts::subgroup_size, plan::facts::min_subgroup_size,
                                 plan::facts::max_subgroup_size}) {
    device.set(size, 8);
  }
  return plan::make_plan(device, plan::resolve(std::array{source}).settings).lowering;
}

size_t rewrite(const test::Words& shader, const passes::Options& options) {
  passes::Outcome outcome = passes::lower(shader, options);
  if (std::holds_alternative<passes::NeedsStage>(outcome)) {
    const auto [model, name] = rewriter::summarize(shader).entry_points.at(0);
    outcome = passes::lower(shader, options, {.model = model, .entry_point = name});
  }
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw std::runtime_error(failure->message);
  }
  const auto* lowered = std::get_if<passes::Lowered>(&outcome);
  return lowered ? std::span(lowered->words).size_bytes() : 0;
}

}  // namespace downshift::bench
