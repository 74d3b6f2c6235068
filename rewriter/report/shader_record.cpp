#include <array>

#include "passes/ir/error.h"
#include "passes/resize/sizing.h"
#include "passes/subgroup/capabilities.h"
#include "passes/types/capabilities.h"
#include "plan/device/stages.h"
#include "rewriter/report/records.h"
#include "rewriter/shader_summary.h"

namespace downshift::rewriter {
namespace {

FeatureSet features_declared_by(const ir::Header& header) {
  using enum spv::Capability;
  constexpr auto signs = std::to_array<std::pair<spv::Capability, Feature>>({
      {SubgroupVoteKHR, Feature::subgroup_vote},
      {SubgroupBallotKHR, Feature::subgroup_ballot},
      {DrawParameters, Feature::draw_parameters},
  });
  FeatureSet features =
      passes::subgroup::declared_features(header) | passes::types::declared_features(header);
  for (const auto& [capability, feature] : signs) {
    if (header.declares(capability)) {
      features.insert(feature);
    }
  }
  return features;
}

ir::Header header_if_readable(std::span<const uint32_t> words) {
  try {
    return ir::read_header(words);
  } catch (const ir::Error&) {
    return {};  // The outcome tells what is wrong.
  }
}

// One overload for each alternative of an Outcome.
void note(const passes::Accepted& accepted, ShaderRecord& record) {
  record.notes = accepted.notes;
  record.unchecked = accepted.unchecked;
}

void note(const passes::Lowered& lowered, ShaderRecord& record) {
  record.outcome = ShaderFate::rewritten;
  record.passes = {lowered.passes.begin(), lowered.passes.end()};
  note(static_cast<const passes::Accepted&>(lowered), record);
  record.lowered_hash = base::shader_hash(lowered.words);
  record.lowered_bytes = std::span(lowered.words).size_bytes();
}

void note(passes::NeedsStage /*outcome*/, ShaderRecord& record) {
  record.outcome = ShaderFate::deferred;
}

void note(const passes::Failure& failure, ShaderRecord& record) {
  record.outcome = ShaderFate::failed;
  record.error = failure.message;
}

}  // namespace

ShaderRecord record_of(std::span<const uint32_t> words, const passes::Options& options,
                       const passes::Stage* stage, const passes::Outcome& outcome) {
  const ir::Header header = header_if_readable(words);
  const ShaderSummary summary = summarize(words);
  const passes::SizeRange real = passes::resize::real_subgroup_sizes(header, options, stage);
  ShaderRecord record = {
      .source_file = summary.source_file,
      .uses_subgroups = passes::subgroup::declares_subgroups(header),
      .subgroup_size = {options.subgroup_size.value_or(real.min),
                        options.subgroup_size.value_or(real.max)},
      .driver_subgroup_size = real,
  };
  for (const auto& [model, name] : summary.entry_points) {
    if (!stage || (stage->model == model && stage->entry_point == name)) {
      record.entry_points.push_back({name, plan::stage_name(model)});
    }
  }
  for (const spv::Capability capability : header.capabilities) {
    record.capabilities.emplace_back(spv::CapabilityToString(capability));
  }
  const FeatureSet needs = features_declared_by(header);
  for (const NamedFeature& named : feature_names) {
    if (needs.contains(named.feature)) {
      record.needs.emplace_back(named.name);
    }
  }
  std::visit([&](const auto& alternative) { note(alternative, record); }, outcome);
  return record;
}

}  // namespace downshift::rewriter
