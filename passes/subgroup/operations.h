#pragma once

#include <optional>

#include "passes/feature.h"
#include "passes/ir/transform/rewrite.h"

// SPIR-V's subgroup instructions: how to recognise them, read their operands and emit them.
namespace downshift::passes::subgroup {

using ir::Builder;
using ir::Change;
using ir::Instruction;
using ir::Module;
using ir::Type;
using ir::Value;
using spv::Op;

// The class that a device must have to run `instruction`. The basic class is not a feature.
std::optional<Feature> feature_of(const Instruction& instruction);

// Whether it gives a lane the value of another, unaltered.
bool is_move(const Instruction& instruction);
// Whether it is a reduction or a scan of any kind.
bool is_arithmetic(const Instruction& instruction);

// The value, predicate or ballot that it works on.
size_t subject_index(const Instruction& instruction);
Value subject_of(Builder& b, const Instruction& instruction);
// The lane, mask, delta, direction or bit index that follows the subject, as a 32-bit number.
Value selector_of(Builder& b, const Instruction& instruction);
spv::GroupOperation group_operation_of(const Instruction& instruction);
std::optional<Value> cluster_size_of(Builder& b, const Instruction& instruction);

// The same operation on another subject, which gives the result its type.
Value repeat_on(Value subject, const Instruction& instruction);

// Any subgroup instruction; `operands` are those after the scope.
Value emit_in_subgroup(Builder& b, Op opcode, Type type, ir::Operands operands);

Value lane_id(Builder& b);
Value ballot(Value predicate);
Value shuffle(Value value, Value lane);
Value shuffle_xor(Value value, uint32_t mask);
Value broadcast(Value value, Value lane);
Value broadcast_first(Value value);
Value reduce(Op opcode, Value value);

}  // namespace downshift::passes::subgroup
