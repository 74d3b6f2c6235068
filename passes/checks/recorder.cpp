#include "passes/checks/recorder.h"

#include <bit>
#include <cstddef>

#include "passes/checks/scalars.h"
#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"

namespace downshift::passes::checks {
namespace {

using spv::BuiltIn;
using spv::ExecutionModel;

constexpr uint32_t register_count = 16;

// A register's tag: the site that filled it, and how to find the record and the partner from there.
constexpr uint32_t site_mask = 0x7FFF;
constexpr uint32_t twin_shift = 15;
constexpr uint32_t partner_shift = 16;
constexpr uint32_t holds_taint = 1U << 31;

constexpr uint32_t taint_is_undefined = 1U << 31;

// The three words that finding.cpp names an invocation by.
Value invocation_words(Builder& b) {
  const Type words = b.uint().vector(3);
  const Value zero = b.u32(0);
  if (has_workgroups(b.entry_point())) {
    const Value group = workgroup_id(b);
    const Value y = group[1] & 0xFFFF;
    return b.construct(words, {local_index(b), group[0], y | group[2] << 16});
  }
  switch (b.entry_point().model) {
    case ExecutionModel::Vertex:
      return b.construct(words, {load_built_in(b, BuiltIn::VertexIndex, b.uint()),
                                 load_built_in(b, BuiltIn::InstanceIndex, b.uint()), zero});
    case ExecutionModel::Fragment: {
      const Value at = load_built_in(b, BuiltIn::FragCoord, b.floating().vector(4));
      return b.construct(words, {convert(at[0], b.uint()), convert(at[1], b.uint()), zero});
    }
    case ExecutionModel::TessellationControl:
    case ExecutionModel::TessellationEvaluation:
    case ExecutionModel::Geometry:
      return b.construct(words, {load_built_in(b, BuiltIn::PrimitiveId, b.uint()), zero, zero});
    default:
      return load_built_in(b, BuiltIn::LaunchIdKHR, words);
  }
}

// The scalar `culprit` in `bits` bits.
Value detail_of(Value culprit, NumberKind kind, uint32_t bits) {
  Builder& b = culprit.builder();
  const uint32_t largest = ~0U >> (32 - bits);
  if (kind == NumberKind::floating) {
    return bitcast(convert(culprit, b.floating()), b.uint()) >> (32 - bits);
  }
  const uint32_t width = culprit.type().width();
  const uint32_t wide = std::max(width, 32U);
  if (kind == NumberKind::unsigned_integer) {
    return to_index(min(convert(bitcast(culprit, b.uint(width)), b.uint(wide)), largest));
  }
  const Value number = convert(bitcast(culprit, b.sint(width)), b.sint(wide));
  return to_index(min(max(number, -int64_t{largest / 2} - 1), largest / 2)) & largest;
}

}  // namespace

Id add_private_variable(Type type, std::string_view name) {
  constexpr auto storage = spv::StorageClass::Private;
  Module& module = type.module();
  const Id variable =
      module.add_global(Op::OpVariable, type.pointer(storage).id(), {storage, zeros_of(type)});
  set_name(module, variable, "downshift." + std::string(name));
  return variable;
}

Recorder::Recorder(ExecutionModel model) : table_{.model = model, .sites = {Site{}}} {}

SiteIndex Recorder::add(Site site) {
  Location place = site.location;
  std::string name = site.name;
  if (place.line != 0) {
    // Inlining a line's function copies its temporaries, which have numbers for names.
    name = site.shape || !name.starts_with('%') ? name : "";
    place.instruction.clear();
    place.column = 0;
  }
  const auto [known, is_new] =
      indices_.try_emplace({std::move(place), site.wording.what, std::move(name), site.number},
                           static_cast<SiteIndex>(table_.sites.size()));
  if (is_new) {
    if (table_.sites.size() > site_mask) {
      throw ir::LimitError("it has more than " + std::to_string(site_mask) + " places to check");
    }
    table_.sites.push_back(std::move(site));
  }
  return known->second;
}

void Recorder::expect_origins(size_t count) {
  const size_t highest = std::min<size_t>(table_.sites.size() + count, site_mask + 1);
  table_.taint.detail_bits = 31 - static_cast<uint32_t>(std::bit_width(highest));
}

Value Recorder::taint(SiteIndex origin, Value culprit) const {
  const auto index = static_cast<uint32_t>(origin);
  const Site& site = table_.sites.at(index);
  const uint32_t bits = table_.taint.detail_bits;
  const uint32_t rank = (~index << bits & ~taint_is_undefined) |
                        (site.check == Check::undefined ? taint_is_undefined : 0);
  const auto known = culprit.known();
  return known && *known >> (bits - 1) == 0 && culprit.type() == culprit.builder().uint()
             ? culprit.builder().u32(rank | static_cast<uint32_t>(*known))
             : detail_of(culprit, site.value_kind, bits) | rank;
}

void Recorder::record(Value when, SiteIndex site, ir::Values values) {
  remember(when, site, when.builder().u32(static_cast<uint32_t>(site)), values);
}

void Recorder::record_use(SiteIndex sink, Value taint) {
  remember(taint != 0, sink, taint.builder().u32(static_cast<uint32_t>(sink) | holds_taint),
           {taint});
}

void Recorder::record_race(SiteIndex site, Value partner, Value is_in_lockstep, ir::Values values) {
  const auto index = static_cast<uint32_t>(site);
  const Value own = select(is_in_lockstep, index | 1U << twin_shift, index);
  remember(partner.builder().one(partner.builder().boolean()), site, own | partner << partner_shift,
           values);
}

void Recorder::remember(Value when, SiteIndex site, Value tag, ir::Values values) {
  Builder& caller = when.builder();
  const auto next = static_cast<uint32_t>(register_of_.size() % register_count);
  const uint32_t index = register_of_.try_emplace(site, next).first->second;
  if (registers_.empty()) {
    pending_ = add_private_variable(caller.uint(), "pending_faults");
    dropped_ = add_private_variable(caller.uint(), "dropped_faults");
  }
  if (index == registers_.size()) {
    registers_.push_back(add_private_variable(caller.uint().vector(4), "fault"));
  }

  const auto value = [&](size_t which) {
    return which < values.size() ? values[which] : caller.u32(0);
  };
  caller.call({"remember_fault", index}, {when, tag, value(0), value(1)},
              [&](Builder& b, Value happens, Value new_tag, Value first, Value second) {
                b.if_then(happens, [&] {
                  const Value fault = b.global_variable(registers_[index]);
                  const Value pending = b.global_variable(pending_);
                  const Value dropped = b.global_variable(dropped_);
                  const Value old = load(fault);
                  const Value fresh = b.construct(old.type(), {new_tag, first, second, b.u32(0)});
                  const Value kept = select(old[3] == 0, fresh, old);
                  const Value is_ours = select(((kept[0] ^ new_tag) & site_mask) == 0, 1, 0);
                  store(fault, insert(kept, 3, kept[3] + is_ours));
                  const Value was_dropped = load(dropped);
                  store(dropped, was_dropped + (is_ours ^ 1));
                  store(pending, load(pending) | 1U << index);
                });
              });
}

void Recorder::write_record(Value block, Value fault) const {
  Builder& b = block.builder();
  const uint32_t detail_bits = table_.taint.detail_bits;
  const Value tag = fault[0];
  const Value first = fault[1];
  const Value site = tag & site_mask;
  const Value is_use = tag >= holds_taint;
  const Value origin = (~first & ~taint_is_undefined) >> detail_bits;
  const Value index =
      min(select(is_use, origin, site + (tag >> twin_shift & 1)), table_.sites.size() - 1);
  const Value record = offset_address(block, index * sizeof(Record) + sizeof(BlockHeader));

  b.if_then(atomic_at(Op::OpAtomicIAdd, record, offsetof(Record, count), {fault[3]}) == 0, [&] {
    const Value partner = select(is_use, site, tag >> partner_shift);
    const Value value = select(is_use, first & (~0U >> (32 - detail_bits)), first);
    static_assert(offsetof(Record, values) == offsetof(Record, partner) + sizeof(uint32_t));
    store_at(record, offsetof(Record, partner),
             b.construct(b.uint().vector(3), {partner, value, fault[2]}));
    store_at(record, offsetof(Record, invocation), invocation_words(b));
    order_layer_memory(b);
    store_at(record, offsetof(Record, is_ready), b.u32(1));
    order_layer_memory(b);
    atomic_at(Op::OpAtomicIAdd, block, offsetof(BlockHeader, ready_records), {b.u32(1)});
  });
}

void Recorder::flush(Builder& caller, ir::LayerMemory& memory) const {
  caller.call_with_list("write_findings", {}, [&](Builder& b, ir::Values) {
    const Value block = memory.address(b, {.name = std::string(findings_block),
                                           .bytes = table_.block_bytes(),
                                           .is_read_by_host = true});
    const Value pending = b.global_variable(pending_);
    b.while_loop(
        {load(pending)}, [](ir::Values left) { return left[0] != 0; },
        [&](ir::Values left) {
          const Value index = find_lsb(left[0]);
          Value fault = load(b.global_variable(registers_.front()));
          for (uint32_t other = 1; other < registers_.size(); ++other) {
            const Value is_other = index == other;
            fault = select(is_other, load(b.global_variable(registers_[other])), fault);
          }
          write_record(block, fault);
          return std::vector{left[0] & (left[0] - 1)};
        });
    if (register_of_.size() > registers_.size()) {
      const Value dropped = load(b.global_variable(dropped_));
      b.if_then(dropped != 0, [&] {
        atomic_at(Op::OpAtomicIAdd, block, offsetof(BlockHeader, dropped), {dropped});
      });
    }
    return std::nullopt;
  });
}

}  // namespace downshift::passes::checks
