#include "passes/resize/coarsen/slots.h"

#include <algorithm>
#include <bit>

#include "passes/ir/builder/built_ins.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::resize {
namespace {

Id add_query_variable(Module& module, std::string_view name) {
  constexpr auto storage = spv::StorageClass::Private;
  const Id variable =
      module.add_global(Op::OpVariable, Type::uint(module).pointer(storage).id(), {storage});
  set_name(module, variable, name);
  return variable;
}

}  // namespace

Slots::Slots(Module& module, const Shape& shape)
    : module_(module),
      shape_(shape),
      number_(add_query_variable(module, "downshift.slot")),
      index_(add_query_variable(module, "downshift.local_index")) {}

Value Slots::first_index(Builder& b) const {
  const auto real = [&](spv::BuiltIn built_in) { return load_built_in(b, built_in, b.uint()); };
  if (shape_.real_lanes == 1) {
    return real(spv::BuiltIn::LocalInvocationIndex) * shape_.subgroup_size;
  }
  // Nothing promises that lanes follow LocalInvocationIndex.
  const Value lanes_before = real(spv::BuiltIn::SubgroupId) * shape_.subgroup_size;
  return lanes_before + real(spv::BuiltIn::SubgroupLocalInvocationId);
}

uint32_t Slots::offset_of(uint32_t slot) const {
  const uint32_t round = slot / shape_.slots_per_round;
  return slot % shape_.slots_per_round * shape_.real_lanes +
         round * shape_.real_subgroups * shape_.subgroup_size;
}

Value Slots::index_of(Value slot, Value first_index) const {
  const uint32_t per_round = shape_.slots_per_round;
  const uint32_t round_length = shape_.real_subgroups * shape_.subgroup_size;
  if (const std::optional<uint64_t> known = slot.known()) {
    const uint32_t offset = offset_of(static_cast<uint32_t>(*known));
    return offset == 0 ? first_index : first_index + offset;
  }
  if (shape_.rounds == 1) {
    return first_index + slot * shape_.real_lanes;
  }
  const Value in_round = first_index + remainder(slot, per_round) * shape_.real_lanes;
  return in_round + quotient(slot, per_round) * round_length;
}

Value Slots::answer(const Instruction& query, Value slot, Value first_index) const {
  return query.id(0) == number_ ? slot : index_of(slot, first_index);
}

bool Slots::rules_out(const Instruction& condition, uint32_t slot) const {
  const std::optional<uint64_t> bound = condition.is(Op::OpIEqual, Op::OpULessThan)
                                            ? known_integer(module_, condition.id(1))
                                            : std::nullopt;
  if (!bound) {
    return false;
  }
  const uint32_t size = shape_.subgroup_size;
  const Instruction* index = &module_.definition(condition.id(0));
  const bool is_lane =
      index->is(Op::OpBitwiseAnd) && known_integer(module_, index->id(1)) == size - 1;
  index = is_lane ? &module_.definition(index->id(0)) : index;
  if (!is_index_query(*index)) {
    return false;
  }
  const uint32_t first_lane = offset_of(slot) % size;
  const uint32_t least = is_lane ? first_lane : offset_of(slot);
  if (condition.is(Op::OpULessThan)) {
    return *bound <= least;
  }
  return *bound < least || *bound % size - first_lane >= shape_.real_lanes;
}

bool Slots::are_queried_outside(const Function& entry) const {
  const auto is_outside = [&](const Instruction* user) {
    return &user->block()->function() != &entry;
  };
  return std::ranges::any_of(module_.users(number_), is_outside) ||
         std::ranges::any_of(module_.users(index_), is_outside);
}

void Slots::publish(Value slot, Value first_index) const {
  Builder& b = slot.builder();
  const Value index = index_of(slot, first_index);
  store(b.global_variable(number_), slot);
  store(b.global_variable(index_), index);
}

std::vector<Instruction*> Slots::make_divergent(Builder& b) const {
  const Value index = first_index(b);
  return {&b.emit(Op::OpStore, {number_, index}), &b.emit(Op::OpStore, {index_, index})};
}

void Slots::remove_unused_variables() const {
  for (const Id variable : {number_, index_}) {
    if (module_.users(variable).empty()) {
      module_.remove(module_.definition(variable));
    }
  }
}

Value quotient(Value dividend, uint32_t divisor) {
  if (const std::optional<uint64_t> known = dividend.known()) {
    return dividend.builder().u32(static_cast<uint32_t>(*known / divisor));
  }
  if (divisor == 1) {
    return dividend;
  }
  return std::has_single_bit(divisor) ? dividend >> std::countr_zero(divisor) : dividend / divisor;
}

Value remainder(Value dividend, uint32_t divisor) {
  const std::optional<uint64_t> known = dividend.known();
  if (known || divisor == 1) {
    return dividend.builder().u32(static_cast<uint32_t>(known.value_or(0) % divisor));
  }
  return std::has_single_bit(divisor) ? dividend & (divisor - 1) : dividend % divisor;
}

}  // namespace downshift::passes::resize
