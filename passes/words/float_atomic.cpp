#include "passes/words/float_atomic.h"

#include <algorithm>

#include "passes/ir/analysis/float_controls.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::words {
namespace {

using spv::MemorySemanticsMask;

constexpr size_t atomic_value_operand = 3;

Value is_nan_pattern(Value bits) {
  return (bits & 0x7FFFFFFF) > 0x7F800000;
}

// Maps floats to unsigned integers in the same order, with -0 below 0.
Value float_rank(Value bits) {
  const Value flip = select(bits >= 0x80000000U, 0xFFFFFFFFU, 0x80000000U);
  return bits ^ flip;
}

// The minimum and maximum are found among integers, since a driver may flush denormals or assume
// that there are no NaNs. Of a number and a NaN they give the number.
Value updated_bits(Op opcode, Value old, Value operand) {
  Builder& b = old.builder();
  if (opcode == Op::OpAtomicFAddEXT) {
    const Value before = bitcast(old, b.floating());
    return bitcast(ir::precise(before + bitcast(operand, b.floating())), b.uint());
  }
  const Value old_rank = float_rank(old);
  const Value rank = float_rank(operand);
  const Value is_better = opcode == Op::OpAtomicFMinEXT ? rank < old_rank : rank > old_rank;
  const Value replaces = is_nan_pattern(old) || is_better;
  return select(!is_nan_pattern(operand) && replaces, operand, old);
}

Value is_helper_invocation(Builder& b) {
  return b.module().header.declares(spv::Capability::DemoteToHelperInvocation)
             ? b.emit(Op::OpIsHelperInvocationEXT, b.boolean(), {})
             : load_built_in(b, spv::BuiltIn::HelperInvocation, b.boolean());
}

class FloatUpdate {
 public:
  FloatUpdate(const Instruction& atomic, const AtomicWord& word)
      : b_(word.pointer.builder()),
        atomic_(atomic),
        word_(word),
        operand_(bitcast(b_.value(atomic.id(atomic_value_operand)), b_.uint())),
        semantics_(static_cast<uint32_t>(b_.value(atomic.id(2)).known().value_or(0))) {}

  // Gives the old bits.
  Value emit(const Target& target) const {
    if (!word_.identity || !can_combine(target)) {
      return retry_alone();
    }
    for (const auto capability :
         {spv::Capability::GroupNonUniform, spv::Capability::GroupNonUniformVote,
          spv::Capability::GroupNonUniformBallot, spv::Capability::GroupNonUniformShuffle}) {
      b_.module().header.declare(capability);
    }
    return b_.if_else(
        subgroup::emit_in_subgroup(b_, Op::OpGroupNonUniformAllEqual, b_.boolean(),
                                   {*word_.identity}),
        [&] { return retry_together(); }, [&] { return retry_alone(); });
  }

 private:
  // One lane's atomic cannot order the other lanes' accesses, so it must be a relaxed one.
  bool can_combine(const Target& target) const {
    constexpr auto compute = spv::ExecutionModel::GLCompute;
    return semantics_ == 0 && b_.entry_point().model == compute &&
           b_.module().header.version >= ir::Version::v1_3 &&
           std::ranges::count(target.stages_without_subgroups, compute) == 0 &&
           target.features.contains_all(
               {Feature::subgroup_vote, Feature::subgroup_ballot, Feature::subgroup_shuffle});
  }

  // For the accesses that only prepare the one that counts.
  Value unordered() const {
    return b_.u32(semantics_ & static_cast<uint32_t>(MemorySemanticsMask::Volatile));
  }

  Value peek() const {
    return b_.emit(Op::OpAtomicLoad, b_.uint(), {word_.pointer, atomic_.id(1), unordered()});
  }

  Value exchange_if(Value expected, Value desired) const {
    return b_.emit(Op::OpAtomicCompareExchange, b_.uint(),
                   {word_.pointer, atomic_.id(1), atomic_.id(2), unordered(), desired, expected});
  }

  Value retry_alone() const {
    const auto attempt = [&](Value expected) {
      return std::vector{expected,
                         exchange_if(expected, updated_bits(atomic_.opcode, expected, operand_))};
    };
    return b_.while_loop(
        attempt(peek()), [](ir::Values last) { return last[0] != last[1]; },
        [&](ir::Values last) { return attempt(last[1]); })[0];
  }

  // Lanes that all update one word would win one at a time, in N rounds of up to N exchanges. So
  // they apply their operands in lane order, and one of them publishes the outcome. A subgroupAdd
  // would not do: it rounds like no sequence of single additions.
  Value retry_together() const {
    const Value active = subgroup::ballot(b_.constant(b_.boolean(), 1));
    const auto read = [&](Op opcode, Type type, ir::Operands operands) {
      return subgroup::emit_in_subgroup(b_, opcode, type, operands);
    };
    const Value first = read(Op::OpGroupNonUniformBallotFindLSB, b_.uint(), {active});
    const Value end = read(Op::OpGroupNonUniformBallotFindMSB, b_.uint(), {active}) + 1;
    const Value own_lane = subgroup::lane_id(b_);

    const auto apply_lane = [&](Value lane, ir::Values so_far) {
      const Value next = updated_bits(atomic_.opcode, so_far[0], subgroup::shuffle(operand_, lane));
      const Value takes_part =
          read(Op::OpGroupNonUniformBallotBitExtract, b_.boolean(), {active, lane});
      return std::vector{select(takes_part, next, so_far[0]),
                         select(lane == own_lane, so_far[0], so_far[1])};
    };
    const auto attempt = [&](ir::Values last) {
      const Value expected = last[1];
      const std::vector<Value> applied = b_.for_loop(first, end, {expected, expected}, apply_lane);
      const Value seen = subgroup::broadcast_first(b_.if_else(
          own_lane == first, [&] { return exchange_if(expected, applied[0]); },
          [&] { return expected; }));
      return std::vector{seen != expected, seen, applied[1]};
    };
    return b_.while_loop(
        {b_.constant(b_.boolean(), 1), subgroup::broadcast_first(peek()), operand_},
        [](ir::Values last) { return last[0]; }, attempt)[2];
  }

  Builder& b_;
  const Instruction& atomic_;
  const AtomicWord& word_;
  Value operand_;
  uint32_t semantics_;
};

}  // namespace

bool is_float32_atomic(const Instruction& instruction) {
  if (!instruction.is(Op::OpAtomicLoad, Op::OpAtomicStore, Op::OpAtomicExchange,
                      Op::OpAtomicFAddEXT, Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT)) {
    return false;
  }
  const Type type = type_of(instruction.module(), instruction.is(Op::OpAtomicStore)
                                                      ? instruction.id(atomic_value_operand)
                                                      : instruction.result());
  return type.is(Op::OpTypeFloat) && type.width() == 32;
}

std::optional<Value> repeat_float_atomic(const Instruction& atomic, const AtomicWord& word,
                                         const Target& target) {
  Builder& b = word.pointer.builder();
  if (atomic.is(Op::OpAtomicLoad, Op::OpAtomicStore, Op::OpAtomicExchange)) {
    std::vector<ir::Operand> operands = {word.pointer, atomic.id(1), atomic.id(2)};
    if (!atomic.is(Op::OpAtomicLoad)) {
      operands.emplace_back(bitcast(b.value(atomic.id(atomic_value_operand)), b.uint()));
    }
    if (atomic.is(Op::OpAtomicStore)) {
      b.emit(atomic.opcode, operands);
      return std::nullopt;
    }
    return bitcast(b.emit(atomic.opcode, b.uint(), operands), b.floating());
  }

  // Where atomics have no effect their results are undefined, and the loop might never end.
  std::optional<Value> has_effect = word.is_in_bounds;
  if (b.entry_point().model == spv::ExecutionModel::Fragment) {
    const Value is_real = !is_helper_invocation(b);
    has_effect = has_effect ? *has_effect && is_real : is_real;
  }
  const auto update = [&] { return FloatUpdate(atomic, word).emit(target); };
  return bitcast(has_effect ? b.if_else(*has_effect, update, [&] { return b.u32(0); }) : update(),
                 b.floating());
}

void replace_or_remove(Instruction& instruction, std::optional<Value> result, Id first_new_id) {
  if (result) {
    replace(instruction, *result, first_new_id);
  } else {
    instruction.module().remove(instruction);
  }
}

}  // namespace downshift::passes::words
