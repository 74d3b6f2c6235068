#include "passes/resize/coarsen/exchange.h"

#include <algorithm>
#include <span>

#include "passes/resize/coarsen/slot_loop.h"
#include "passes/resize/coarsen/sync_points.h"
#include "passes/subgroup/reduction_operator.h"

namespace downshift::passes::resize {
namespace {

using spv::GroupOperation;
using subgroup::emit_in_subgroup;
using subgroup::ReductionOperator;

// Pairwise, which keeps dependency chains and float errors short.
Value fold_slots(ReductionOperator op, std::span<const Value> values) {
  if (values.size() == 1) {
    return values.front();
  }
  const Value left = fold_slots(op, values.first(values.size() / 2));
  return op.apply(left, fold_slots(op, values.subspan(values.size() / 2)));
}

Value reduce_slots(ReductionOperator op, std::span<const Value> values, const Shape& shape) {
  const Value own = fold_slots(op, values);
  return shape.real_lanes == 1 ? own : subgroup::reduce(op.opcode, own);
}

PerSlot reduce_clusters(const Exchange& exchange, const Shape& shape) {
  const std::span<const Value> values = exchange.subject;
  const size_t slots =
      std::min<size_t>(cluster_width(exchange.operation, shape) / shape.real_lanes, values.size());
  PerSlot results;
  for (size_t first = 0; first < values.size(); first += slots) {
    results.insert(results.end(), slots,
                   reduce_slots({exchange.operation.opcode}, values.subspan(first, slots), shape));
  }
  return results;
}

// The driver scans each slot, and the totals of the slots before it are added.
PerSlot scan_slots(const Exchange& exchange, const Shape& shape) {
  const ReductionOperator op{exchange.operation.opcode};
  const GroupOperation kind = subgroup::group_operation_of(exchange.operation);
  const bool is_inclusive = kind == GroupOperation::InclusiveScan;
  const PerSlot& values = exchange.subject;
  Builder& b = values.front().builder();
  const Type type = values.front().type();

  PerSlot results = is_inclusive ? values : PerSlot(values.size(), op.identity(b, type));
  if (shape.real_lanes > 1) {
    results = map_slots(
        values, [&](Value value) { return emit_in_subgroup(b, op.opcode, type, {kind, value}); });
  }
  for (size_t slot = 1; slot < values.size(); ++slot) {
    Value before = is_inclusive ? results[slot - 1] : op.apply(results[slot - 1], values[slot - 1]);
    if (shape.real_lanes > 1) {
      before = subgroup::broadcast(before, b.u32(shape.real_lanes - 1));
    }
    results[slot] = op.apply(before, results[slot]);
  }
  return results;
}

Value vote_of_slots(Op vote, std::span<const Value> values, bool asks_real_lanes) {
  const bool is_any = vote == Op::OpGroupNonUniformAny;
  const Value own = fold_slots(
      {is_any ? Op::OpGroupNonUniformLogicalOr : Op::OpGroupNonUniformLogicalAnd}, values);
  return asks_real_lanes ? emit_in_subgroup(own.builder(), vote, own.type(), {own}) : own;
}

// A word of a ballot whose bits come from several slots.
Value ballot_word(std::span<const Value> predicates, uint32_t real_lanes) {
  // With few lanes, one reduction is cheaper than a ballot for each of many slots.
  constexpr uint32_t most_lanes_to_reduce = 8;
  constexpr ReductionOperator merge{Op::OpGroupNonUniformBitwiseOr};
  PerSlot bits;
  for (const Value& predicate : predicates) {
    const auto first_bit = static_cast<uint32_t>(bits.size()) * real_lanes;
    bits.push_back(real_lanes <= most_lanes_to_reduce
                       ? select(predicate, 1U << first_bit, 0)
                       : subgroup::ballot(predicate)[0] << first_bit);
  }
  const Value word = fold_slots(merge, bits);
  return real_lanes == 1 || real_lanes > most_lanes_to_reduce
             ? word
             : subgroup::reduce(merge.opcode, word << subgroup::lane_id(word.builder()));
}

Value ballot_of_slots(std::span<const Value> predicates, uint32_t real_lanes) {
  constexpr uint32_t word_bits = 32;
  Builder& b = predicates.front().builder();
  std::vector<Value> words;
  if (real_lanes >= word_bits) {
    for (const Value& predicate : predicates) {
      const Value real = subgroup::ballot(predicate);
      for (uint32_t word = 0; word < real_lanes / word_bits; ++word) {
        words.push_back(real[word]);
      }
    }
  } else {
    const size_t slots = std::min<size_t>(word_bits / real_lanes, predicates.size());
    for (size_t first = 0; first < predicates.size(); first += slots) {
      words.push_back(ballot_word(predicates.subspan(first, slots), real_lanes));
    }
  }
  words.resize(4, b.u32(0));
  return b.construct(b.uint().vector(4), words);
}

PerSlot exchange_in_round(const Exchange& exchange, const Shape& shape) {
  const Instruction& operation = exchange.operation;
  if (subgroup::is_move(operation)) {
    return move_between_slots(exchange, shape);
  }
  if (subgroup::is_arithmetic(operation)) {
    const GroupOperation kind = subgroup::group_operation_of(operation);
    return kind == GroupOperation::InclusiveScan || kind == GroupOperation::ExclusiveScan
               ? scan_slots(exchange, shape)
               : reduce_clusters(exchange, shape);
  }
  const Value result =
      operation.is(Op::OpGroupNonUniformBallot)
          ? ballot_of_slots(exchange.subject, shape.real_lanes)
          : vote_of_slots(operation.opcode, exchange.subject, shape.real_lanes > 1);
  return PerSlot(exchange.subject.size(), result);
}

}  // namespace

PerSlot exchange_between_slots(const Exchange& exchange, const Shape& shape) {
  if (is_vote_of_all_slots(exchange.operation)) {
    // Without widening, the vote is about a workgroup barrier, which all filled slots reach.
    const bool may_differ = shape.real_lanes > 1 && (shape.is_widened() || shape.has_empty_slots());
    return PerSlot(shape.slots(),
                   vote_of_slots(Op::OpGroupNonUniformAny, exchange.subject, may_differ));
  }
  PerSlot results;
  for (uint32_t round = 0; round < shape.rounds; ++round) {
    const auto in_round = [&](std::span<const Value> all) {
      const size_t count = all.size() / shape.rounds;
      const std::span<const Value> own = all.subspan(round * count, count);
      return PerSlot(own.begin(), own.end());
    };
    const PerSlot own = exchange_in_round(
        {exchange.operation, in_round(exchange.subject), in_round(exchange.selector)}, shape);
    results.insert(results.end(), own.begin(), own.end());
  }
  return results;
}

}  // namespace downshift::passes::resize
