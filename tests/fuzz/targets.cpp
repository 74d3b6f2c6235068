#include "tests/fuzz/targets.h"

#include "base/text.h"
#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "plan/plan.h"
#include "plan/profile/presets.h"
#include "plan/settings/sources.h"
#include "tests/fuzz/mutate.h"
#include "tests/support/files.h"
#include "tests/support/offline.h"

namespace downshift::test::fuzz {
namespace {

constexpr uint32_t variant_count = 1024;

struct Variant {
  passes::Options options;
  passes::Stage stage;
  std::string description;
};

plan::Plan plan_with(const plan::Source& source, const plan::DeviceDescription& device) {
  return plan::make_plan(device, plan::resolve(std::array{source}).settings);
}

// From the settings table, so that a new feature, pass or check is fuzzed without a word here.
plan::Source random_settings(Random& random) {
  plan::Source source;
  for (const plan::SettingRow& row : plan::settings_table()) {
    if (row.choices.empty() || row.name == "hide") {
      continue;
    }
    std::string value;
    if (row.type == plan::SettingType::list) {
      const uint32_t odds = 2u << random.below(4);
      for (const plan::Choice& choice : row.choices) {
        value.append(random.one_in(odds) ? choice.name : "").append(",");
      }
    } else if (random.one_in(3)) {
      value = random.among(row.choices).name;
    }
    source.assignments.push_back({std::string(row.name), value, "the fuzzer"});
  }
  if (random.one_in(8)) {
    source.assignments.push_back(
        {"profile", std::string(random.among(plan::presets()).name), "the fuzzer"});
  }
  return source;
}

Variant make_variant(uint32_t seed) try {
  Random random(seed);
  const plan::Source source = random_settings(random);
  plan::DeviceDescription device = plan::complete_device();
  const uint32_t lanes = 4u << random.below(5);
  device.set(plan::facts::subgroup_size, lanes);
  device.set(plan::facts::min_subgroup_size, random.one_in(4) ? 4 : lanes);
  device.set(plan::facts::max_subgroup_size, lanes);

  Variant variant = {.options = plan_with(source, device).lowering,
                     .stage = {.allows_varying_subgroup_size = random.one_in(4)},
                     .description = std::to_string(lanes) + " lanes"};
  variant.options.target.lanes_run_in_lockstep = random.one_in(2);
  if (random.one_in(2)) {
    variant.stage.specialization[random.below(3)] = {std::byte(random.word()), {}, {}, {}};
  }
  for (const plan::Assignment& assignment : source.assignments) {
    variant.description +=
        "; " + assignment.name + " = " + base::join(base::split(assignment.value, ","), ",");
  }
  return variant;
} catch (const plan::SettingError&) {
  return make_variant(seed + variant_count);  // Some settings contradict each other.
}

const Variant& variant_for(uint32_t generator) {
  static std::map<uint32_t, Variant> variants;
  const uint32_t seed = generator % variant_count;
  const auto known = variants.find(seed);
  return (known != variants.end() ? known : variants.emplace(seed, make_variant(seed)).first)
      ->second;
}

}  // namespace

Verdict try_module(std::string_view bytes) {
  const std::vector<uint32_t> words = words_in(bytes);
  const Variant& variant = variant_for(words.size() > generator_word ? words[generator_word] : 0);
  Verdict verdict = Verdict::unchanged;
  for (const passes::Outcome& outcome : lower_all_stages(words, variant.options, variant.stage)) {
    const auto* lowered = std::get_if<passes::Lowered>(&outcome);
    if (lowered == nullptr) {
      verdict = passes::accepted_in(outcome) != nullptr ? verdict : Verdict::refused;
      continue;
    }
    verdict = Verdict::lowered;
    if (ir::find_invalidity(words)) {
      continue;
    }
    if (const auto fault = ir::find_invalidity(lowered->words)) {
      throw std::runtime_error("a valid module became invalid: " + *fault + "\nafter " +
                               base::join(lowered->passes, ", ") + "\nwith " + variant.description);
    }
  }
  return verdict;
}

void try_settings(std::string_view bytes) try {
  plan::Source source = plan::from_file_text(bytes, "the fuzzer");
  // That would read whatever file the input names.
  std::erase_if(source.assignments, [](const auto& one) { return one.name == "profile"; });
  plan_with(source, plan::complete_device());
} catch (const plan::SettingError&) {
  return;
}

void try_profile(std::string_view bytes) try {
  static const TemporaryFolder folder;
  const std::string path = folder.path() / "profile.json";
  write_text(path, bytes);
  plan_with({.assignments = {{"profile", path, "the fuzzer"}}}, plan::complete_device());
} catch (const plan::SettingError&) {
  return;
}

}  // namespace downshift::test::fuzz
