#include "passes/quirks/sites.h"

#include <algorithm>
#include <set>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/analysis/source_location.h"
#include "passes/ir/binary/binary.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::quirks {
namespace {

using ir::Id;
using ir::Instruction;
using spv::Op;

// One RelaxedPrecision decoration. Those of a source line share their site.
struct Relaxation {
  Site site;
  Id target;
  ir::Decorations decorations;
};

// glslang names a function "shade(vf3;f1;", after its parameters.
std::string plain_name(const ir::Module& module, Id id) {
  const std::string name = ir::source_name(module, id);
  return name.substr(0, name.find('('));
}

Site site_of_member(const ir::Module& module, Id type, uint32_t member) {
  Site site{.key = to_string(type) + '.' + std::to_string(member)};
  site.name = site.key;
  for (const Instruction& name : module.names) {
    if (name.is(Op::OpMemberName) && name.id(0) == type && name.literal(1) == member) {
      site.name = name.string(2);
    }
  }
  return site;
}

// A declaration has no line of its own, so its first store stands in, or else its first use.
std::optional<ir::SourceLocation> location_of_variable(const Instruction& variable) {
  if (variable.is(Op::OpFunction)) {
    return std::nullopt;
  }
  std::optional<std::pair<bool, ir::SourceLocation>> first;
  for (const Instruction* access : ir::accesses_to(variable.module(), variable.result())) {
    if (const auto location = ir::location_of(*access)) {
      const std::pair candidate(!access->is(Op::OpStore), *location);
      first = std::min(first.value_or(candidate), candidate);
    }
  }
  return first ? std::optional(first->second) : std::nullopt;
}

size_t file_number(const ir::Module& module, const std::string& file) {
  size_t number = 0;
  for (const Instruction& source : module.sources) {
    if (source.is(Op::OpString) && source.string(0) == file) {
      break;
    }
    ++number;
  }
  return number;
}

Site site_of(const Instruction& instruction) {
  const ir::Module& module = instruction.module();
  Site site{.key = to_string(instruction.result())};
  std::optional<ir::SourceLocation> location;
  if (instruction.is(Op::OpVariable, Op::OpFunctionParameter, Op::OpFunction)) {
    const std::string name = plain_name(module, instruction.result());
    site.name = name.empty() ? site.key : name;
    location = location_of_variable(instruction);
  } else if (location = ir::location_of(instruction); location) {
    site.key =
        std::to_string(location->line) + '@' + std::to_string(file_number(module, location->file));
  }
  if (location) {
    site.file = location->file;
    site.line = location->line;
  }
  return site;
}

std::vector<Relaxation> relaxations_in(ir::Module& module) {
  std::vector<Relaxation> relaxations;
  for (const Instruction& annotation : module.annotations) {
    const bool is_member = annotation.is(Op::OpMemberDecorate);
    if ((!is_member && !annotation.is(Op::OpDecorate)) ||
        annotation.literal<spv::Decoration>(is_member ? 2 : 1) !=
            spv::Decoration::RelaxedPrecision) {
      continue;
    }
    const Id target = annotation.id(0);
    const ir::Decorations decorations(module, target);
    if (is_member) {
      const uint32_t member = annotation.literal(1);
      relaxations.push_back(
          {site_of_member(module, target, member), target, decorations.member(member)});
    } else if (const Instruction* instruction = module.find(target)) {
      relaxations.push_back({site_of(*instruction), target, decorations});
    }
  }
  return relaxations;
}

bool is_named_by(const Site& site, const std::string& item) {
  return item == site.key || item == site.name ||
         (site.line != 0 && item == std::to_string(site.line));
}

}  // namespace

std::vector<Site> mediump_sites(std::span<const uint32_t> words) {
  // Reading copies a function that entry points share. The copies' ids mean nothing to a later run.
  const Id first_copy{ir::read_header(words).id_bound};
  const auto module = ir::read(words);
  std::vector<Site> sites;
  std::vector<Site> unnamed;
  std::set<std::string> keys;
  for (const Relaxation& relaxation : relaxations_in(*module)) {
    if (relaxation.target < first_copy && keys.insert(relaxation.site.key).second) {
      (relaxation.site.name.empty() ? unnamed : sites).push_back(relaxation.site);
    }
  }
  sites.insert(sites.end(), unnamed.begin(), unnamed.end());
  return sites;
}

std::string describe(const Site& site) {
  const std::string location = to_string(ir::SourceLocation{site.file, site.line});
  if (site.name.empty()) {
    return site.line != 0 ? "line " + location : "instruction " + site.key;
  }
  return "variable " + site.name + (site.line != 0 ? " at " + location : "");
}

bool keep_only_sites(ir::Module& module, std::span<const std::string> chosen) {
  bool is_any_left = false;
  for (const Relaxation& relaxation : relaxations_in(module)) {
    if (std::ranges::any_of(
            chosen, [&](const std::string& item) { return is_named_by(relaxation.site, item); })) {
      is_any_left = true;
    } else {
      relaxation.decorations.remove(spv::Decoration::RelaxedPrecision);
    }
  }
  return is_any_left;
}

}  // namespace downshift::passes::quirks
