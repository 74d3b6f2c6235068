#include "passes/checks/races/races.h"

#include <algorithm>
#include <numeric>

#include "passes/checks/hazards/floats.h"
#include "passes/checks/races/clock.h"
#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/builder/invocation_ids.h"

namespace downshift::passes::checks {
namespace {

constexpr std::array access_kinds = {AccessKind::write, AccessKind::read, AccessKind::atomic_write,
                                     AccessKind::atomic_read};

constexpr uint32_t words_for(AccessKind kind) {
  return kind == AccessKind::write ? 1 : 2;
}

// The shadow of one variable. An element is as many scalars as are always accessed together.
struct Stamps {
  const Variable* variable;
  std::vector<const Access*> accesses;  // Those that may race.
  uint32_t granule = 0;
  AccessKinds kinds;
  std::optional<ShadowArray> words;

  uint32_t elements() const { return variable->scalars / granule; }

  // Each kind has its own run of words, and they follow each other.
  uint32_t first_word(std::optional<AccessKind> of) const {
    uint32_t first = 0;
    for (const AccessKind kind : access_kinds) {
      first += kinds.contains(kind) && (!of || kind < *of) ? words_for(kind) * elements() : 0;
    }
    return first;
  }

  Value word(Value element, AccessKind kind, const ir::Term& which) const {
    const Value slot = kind == AccessKind::write ? element : element * 2 + which;
    return slot + first_word(kind);
  }

  // After all those, each element has a word for the hash of what was last written to it.
  Value hash_word(Value element) const { return element + first_word(std::nullopt); }
  uint32_t size() const {
    return first_word(std::nullopt) + (kinds.contains(AccessKind::write) ? elements() : 0);
  }
};

Stamps plan_stamps(const Variable& variable,
                   const std::unordered_map<const Access*, AccessKinds>& conflicts) {
  Stamps stamps{.variable = &variable, .granule = variable.scalars};
  for (const Access& access : variable.accesses) {
    if (conflicts.contains(&access)) {
      stamps.accesses.push_back(&access);
      stamps.kinds.insert(access.kind);
      stamps.granule = std::gcd(stamps.granule, std::gcd(access.offset, access.scalars));
      for (const Access::Term& term : access.terms) {
        stamps.granule = std::gcd(stamps.granule, term.stride);
      }
    }
  }
  return stamps;
}

// Adds the site of an access and its twin, and returns the first.
SiteIndex add_race_sites(CheckedShader& shader, const Access& access, const Variable& variable) {
  constexpr auto verbs = std::to_array<std::string_view>({"writes {element}", "reads {element}",
                                                          "atomically updates {element}",
                                                          "atomically reads {element}"});
  const bool is_write = access.kind == AccessKind::write || access.kind == AccessKind::atomic_write;
  Site site{
      .kind = is_write ? SiteKind::write : SiteKind::read,
      .check = Check::races,
      .wording = {verbs.at(static_cast<size_t>(access.kind)), "Put barrier() between the two."},
      .name = shader.name_of_variable(*variable.definition),
      .shape = shader.names.shape_of(variable.type)};
  const SiteIndex index = shader.add_site(*access.instruction, site);
  site.wording.advice =
      "Put subgroupBarrier() between the two, or barrier() if subgroups may be narrower.";
  site.number = shader.subgroup_size();
  shader.add_site(*access.instruction, std::move(site));
  return index;
}

// Its high bits tell values apart. Those of other types than scalars and vectors all differ.
Value hash_of(Value value) {
  constexpr uint32_t golden_ratio = 0x9E3779B1;
  Builder& b = value.builder();
  const Type type = value.type();
  if (!type.is_bool() && !type.is_integer() && !is_ieee_float(type)) {
    return local_index(b) * golden_ratio;
  }
  if (type.is_bool() || type.width() < 32) {
    const Type integer = type.is_signed() ? b.sint() : b.uint();
    value = convert(value, type.with_scalar(type.is_float() ? b.floating() : integer));
  }
  std::optional<Value> hash;
  const uint32_t words = value.type().width() / 32;
  for (uint32_t component = 0; component < type.components(); ++component) {
    const Value bits = bitcast(value[component], b.uint().vector(words));
    for (uint32_t word = 0; word < words; ++word) {
      hash = (hash ? bits[word] + *hash : bits[word]) * golden_ratio;
    }
  }
  return hash.value_or(value);
}

// Emits the check of one access.
struct RaceProbe {
  Recorder& recorder;
  const Clock& clock;
  const Stamps& stamps;
  const Access& access;
  AccessKinds rivals;
  SiteIndex site;
  uint32_t first_site;

  void emit(uint32_t serial) const {
    Builder caller = Builder::before(*access.instruction);
    const Value start = access.first_scalar(caller, stamps.granule);
    const Value written = access.kind == AccessKind::write
                              ? hash_of(caller.value(access.instruction->id(1)))
                              : caller.u32(0);
    caller.call({"check_race", serial}, {start, written}, [&](Builder& b, Value first, Value hash) {
      if (access.stays_inside) {
        check_from(first, hash);
      } else {
        b.if_then(first <= stamps.elements() - count(), [&] { check_from(first, hash); });
      }
    });
  }

  uint32_t count() const { return access.scalars / stamps.granule; }

  void check_from(Value first, Value hash) const {
    if (count() == 1) {
      check(first, hash);
      return;
    }
    first.builder().for_loop(first, first + count(), {}, [&](Value element, ir::Values) {
      check(element, hash);
      return std::vector<Value>();
    });
  }

  // Gives the stamp of the write that a write replaced, or zero if that wrote the same value. Many
  // shaders let every invocation store one value, which no device can get wrong.
  std::optional<Value> leave_stamp(Value element, Value hash) const {
    Builder& b = element.builder();
    const Value stamp = clock.stamp(b, (static_cast<uint32_t>(site) - first_site) / 2);
    if (access.kind == AccessKind::write) {
      const Value dated = clock.dated(hash);
      const Value replaced =
          stamps.words->update(Op::OpAtomicExchange, stamps.word(element, access.kind, 0), {stamp});
      const Value earlier =
          stamps.words->update(Op::OpAtomicExchange, stamps.hash_word(element), {dated});
      return select(clock.is_other_recent_hash(earlier, dated), replaced, 0);
    }
    // Neighbours start at different words, since lanes that run together do not see each other's.
    const Value usual = local_index(b) & 1;
    const Value is_taken =
        clock.is_rival(stamps.words->load(stamps.word(element, access.kind, usual)));
    stamps.words->store(stamps.word(element, access.kind, usual ^ select(is_taken, 1, 0)), stamp);
    return std::nullopt;
  }

  void check(Value element, Value hash) const {
    Builder& b = element.builder();
    std::vector<Value> found;
    if (const auto replaced = leave_stamp(element, hash)) {
      found.push_back(*replaced);
    }
    for (const AccessKind kind : access_kinds) {
      for (uint32_t which = 0;
           kind != access.kind && rivals.contains(kind) && which < words_for(kind); ++which) {
        found.push_back(stamps.words->load(stamps.word(element, kind, which)));
      }
    }
    Value rival = b.u32(0);
    for (const Value& stamp : found) {
      Value races = clock.is_rival(stamp);
      races =
          clock.has_subgroup_barriers() ? races && !clock.is_before_subgroup_barrier(stamp) : races;
      rival = select(races, stamp, rival);
    }
    b.if_then(rival != 0, [&] {
      const Value partner = clock.access_of(rival) * 2 + first_site;
      const Value is_in_lockstep = clock.is_from_own_subgroup(rival);
      recorder.record_race(site, partner, is_in_lockstep,
                           {element * stamps.granule, clock.invocation_of(rival)});
    });
  }
};

std::vector<const Variable*> checkable_variables(const CheckedShader& shader,
                                                 const std::vector<Variable>& variables) {
  std::vector<const Variable*> checkable;
  uint32_t blocks = 0;
  for (const Variable& variable : variables) {
    if (variable.storage != spv::StorageClass::Workgroup) {
      continue;
    }
    if (variable.escape) {
      shader.leave_unchecked("races on " + shader.name_of_variable(*variable.definition) +
                             " are not checked, because of " + shader.describe(*variable.escape));
    } else {
      checkable.push_back(&variable);
    }
    if (is_workgroup_block(shader.module, *variable.definition) && ++blocks == 2) {
      shader.leave_unchecked("races between workgroup blocks that overlap are not checked");
    }
  }
  return checkable;
}

}  // namespace

void check_races(CheckedShader& shader, const std::vector<Variable>& variables) {
  if (shader.invocations() < 2) {
    return;
  }
  const std::vector<const Variable*> checkable = checkable_variables(shader, variables);
  const Synchronization synchronization(shader);
  const auto conflicts = find_conflicts(shader, checkable, synchronization);
  if (conflicts.empty()) {
    return;
  }
  if (synchronization.handover) {
    shader.leave_unchecked(
        "races are not checked, because the shader may synchronize through atomics: see " +
        shader.describe(*synchronization.handover));
    return;
  }

  const auto next_site = [&] {
    return static_cast<uint32_t>(shader.recorder.table().sites.size());
  };
  const uint32_t first_site = next_site();
  std::vector<Stamps> all_stamps;
  bool has_room = true;
  for (const Variable* variable : checkable) {
    Stamps& stamps = all_stamps.emplace_back(plan_stamps(*variable, conflicts));
    for (const Access* access : stamps.accesses) {
      add_race_sites(shader, *access, *variable);
    }
    if (!stamps.accesses.empty()) {
      stamps.words = shader.workgroup_shadow.allocate(stamps.size());
      has_room &= stamps.words.has_value();
    }
  }
  const auto clock = has_room ? Clock::make(shader, synchronization, (next_site() - first_site) / 2)
                              : std::nullopt;
  if (!clock) {
    shader.leave_unchecked("races are not checked, because their shadow memory would be too large");
    return;
  }

  uint32_t serial = 0;
  for (const Stamps& stamps : all_stamps) {
    for (const Access* access : stamps.accesses) {
      const SiteIndex site = add_race_sites(shader, *access, *stamps.variable);
      RaceProbe{shader.recorder, *clock, stamps, *access, conflicts.at(access), site, first_site}
          .emit(++serial);
    }
  }
  clock->instrument(shader, synchronization);
}

}  // namespace downshift::passes::checks
