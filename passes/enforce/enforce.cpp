#include "passes/enforce/enforce.h"

#include <algorithm>

#include "passes/enforce/demands.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/binary/declarations.h"
#include "passes/ir/transform/specialize.h"
#include "passes/subgroup/capabilities.h"

namespace downshift::passes::enforce {
namespace {

bool limits_workgroups(const Rules& rules) {
  return std::ranges::any_of(
      std::array{"maxComputeWorkGroupInvocations", "maxComputeSharedMemorySize"},
      [&](const char* name) {
        return rules.object_to({Demand::Kind::limit, name, Demand::unknown}).has_value();
      });
}

std::vector<Breach> refusals_of(std::span<const Demand> demands, const Rules& rules) {
  std::vector<Breach> breaches = breaches_of(demands, rules);
  std::erase_if(breaches, [](const Breach& breach) { return !breach.objection.refuses; });
  return breaches;
}

bool must_parse(const ir::Header& header, const Rules& rules) {
  return rules.depth == Depth::everything || subgroup::declares_subgroups(header) ||
         (header.outline.has_compute_entry_point && limits_workgroups(rules)) ||
         !refusals_of(demands_of(header, rules.depth), rules).empty();
}

std::string list_of(std::span<const Breach> breaches, const Rules& rules, bool names_entry_points) {
  std::string list = breaches.size() > 1 ? std::to_string(breaches.size()) + " violations:" : "";
  for (const Breach& breach : breaches) {
    if (breaches.size() > 1) {
      list += " [" + std::to_string(&breach - breaches.data() + 1) + "] ";
    }
    if (names_entry_points && !breach.demand->entry_point.empty()) {
      list += "in '" + breach.demand->entry_point + "', ";
    }
    list += breach.text(rules) + (&breach == &breaches.back() ? "" : ".");
  }
  return list;
}

}  // namespace

std::string Breach::text(const Rules& rules) const {
  return demand->text + ", but " + rules.device + " " + objection.lack + ". " + objection.remedy;
}

std::vector<Breach> breaches_of(std::span<const Demand> demands, const Rules& rules) {
  std::vector<Breach> breaches;
  for (const Demand& demand : demands) {
    std::optional<Objection> objection = rules.object_to(demand);
    const auto says_the_same = [&](const Breach& earlier) {
      return earlier.objection.name == objection->name &&
             (earlier.demand->entry_point.empty() ||
              earlier.demand->entry_point == demand.entry_point);
    };
    // Several features may grant a capability, and only an instruction shows which one is needed.
    const auto is_less_specific = [&](const Breach& earlier) {
      return demand.kind == Demand::Kind::feature &&
             std::ranges::count(earlier.objection.alternatives, objection->name) != 0;
    };
    if (!objection) {
      continue;
    }
    if (const auto same = std::ranges::find_if(breaches, says_the_same); same != breaches.end()) {
      same->objection.alternatives.clear();
    } else if (const auto vague = std::ranges::find_if(breaches, is_less_specific);
               vague != breaches.end() && objection->refuses == vague->objection.refuses) {
      vague->objection = std::move(*objection);
      vague->objection.lack = "lacks " + vague->objection.name;
    } else {
      breaches.push_back({&demand, std::move(*objection)});
    }
  }
  return breaches;
}

Verdict judge(std::span<const uint32_t> words, const ir::Header& header, const Rules& rules,
              const Stage* stage) {
  if (!rules.fingerprint || !must_parse(header, rules)) {
    return Verdict::accepted;
  }
  const auto module = stage ? ir::read(words, ir::EntryPointName{stage->model, stage->entry_point})
                            : ir::read(words);
  if (stage) {
    specialize(*module, stage->specialization);
  }
  const std::vector<Demand> demands = demands_of(*module, rules.depth);
  std::vector<Breach> breaches = refusals_of(demands, rules);
  if (breaches.empty()) {
    return Verdict::accepted;
  }

  std::erase_if(breaches, [](const Breach& breach) { return breach.demand->is_specialized; });
  // One entry point of several does no harm unless a pipeline names it.
  const bool has_several = module->entry_points.size() > 1;
  if (std::ranges::none_of(breaches, [&](const Breach& breach) {
        return !has_several || breach.demand->entry_point.empty();
      })) {
    return Verdict::depends_on_stage;
  }
  throw Violation(list_of(breaches, rules, has_several));
}

std::vector<std::string> warnings_about(std::span<const uint32_t> words, const Rules& rules) {
  // Every shader comes this way, so nothing beyond its capabilities is read.
  constexpr uint32_t op_capability =
      2 << spv::WordCountShift | static_cast<uint32_t>(spv::Op::OpCapability);
  ir::Header header;
  for (size_t at = ir::words_in_header; at + 1 < words.size() && words[at] == op_capability;
       at += 2) {
    header.capabilities.push_back(static_cast<spv::Capability>(words[at + 1]));
  }
  std::vector<std::string> warnings;
  const std::vector<Demand> demands = demands_of(header, Depth::capabilities);
  for (const Breach& breach : breaches_of(demands, rules)) {
    if (!breach.objection.refuses) {
      warnings.push_back(breach.text(rules) + ". The driver gets the shader all the same");
    }
  }
  return warnings;
}

std::vector<Demand> all_demands_of(std::span<const uint32_t> words) {
  const auto module = ir::read(words);
  std::vector<Demand> open = demands_of(*module, Depth::everything);
  if (std::ranges::none_of(open, &Demand::is_specialized)) {
    return open;
  }
  specialize(*module, {});
  std::vector<Demand> demands = demands_of(*module, Depth::everything);
  for (Demand& demand : demands) {
    demand.is_specialized = std::ranges::any_of(open, [&](const Demand& before) {
      return before.is_specialized && before.name == demand.name &&
             before.entry_point == demand.entry_point;
    });
  }
  return demands;
}

}  // namespace downshift::passes::enforce
