#include "passes/checks/ranges.h"

#include <algorithm>
#include <bit>

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::checks {
namespace {

// How many definitions one query may look at before it settles for "anything".
constexpr uint32_t steps_per_query = 128;

uint64_t all_ones(Type type) {
  return ~uint64_t{0} >> (64 - type.width());
}

// Also looks through changes of signedness, which keep the bits.
const Instruction& integer_source(Module& module, Id id) {
  const Instruction* source = &source_of(module, id);
  while (source->is(Op::OpBitcast)) {
    const Type from = type_of(module, source->id(0));
    const Type to(module, source->type);
    if (!from.is_integer() || !to.is_integer() || from.width() != to.width()) {
      break;
    }
    source = &source_of(module, source->id(0));
  }
  return *source;
}

}  // namespace

const Instruction& source_of(const Module& module, Id id) {
  const Instruction* source = &module.definition(id);
  for (uint32_t step = 0; step < steps_per_query && source->is(Op::OpCopyObject); ++step) {
    source = &module.definition(source->id(0));
  }
  return *source;
}

class Ranges::Query {
 public:
  explicit Query(const Ranges& ranges) : ranges_(ranges), module_(ranges.function_.module()) {}

  uint64_t maximum(Id id, const Block& at) {
    const Instruction& source = integer_source(module_, id);
    const Type type(module_, source.type);
    if (!type.is_integer()) {
      return ~uint64_t{0};
    }
    const uint64_t any = all_ones(type);
    if (const auto constant = known_integer(module_, source.result())) {
      return *constant;
    }
    if (++steps_ > steps_per_query) {
      return any;
    }
    uint64_t most = std::min(any, from_definition(source, at, any));
    const auto known = ranges_.conditions_.find(source.result());
    if (known == ranges_.conditions_.end()) {
      return most;
    }
    for (const Condition& condition : known->second) {
      // A signed comparison says nothing about a value that may be negative.
      const uint64_t largest = condition.is_signed ? any / 2 : any;
      if (most <= largest && ranges_.cfg_.dominates(*condition.from, at)) {
        const uint64_t limit = std::min(maximum(condition.limit, at), largest);
        most = std::min(most, condition.is_strict && limit > 0 ? limit - 1 : limit);
      }
    }
    return most;
  }

 private:
  uint64_t from_definition(const Instruction& source, const Block& at, uint64_t any) {
    const auto operand = [&](size_t index) { return maximum(source.id(index), at); };
    const auto constant = [&](size_t index) {
      return known_integer(module_, source_of(module_, source.id(index)).result()).value_or(0);
    };
    const auto if_non_negative = [&](uint64_t most) { return operand(0) <= any / 2 ? most : any; };
    uint64_t result = 0;
    switch (source.opcode) {
      case Op::OpIAdd:
        return __builtin_add_overflow(operand(0), operand(1), &result) ? any : result;
      case Op::OpIMul:
        return __builtin_mul_overflow(operand(0), operand(1), &result) ? any : result;
      case Op::OpShiftLeftLogical: {
        const uint64_t count = operand(1);
        const uint64_t most = operand(0);
        return count < 64 && most <= any >> count ? most << count : any;
      }
      case Op::OpShiftRightLogical:
        return operand(0) >> (constant(1) & 63);
      case Op::OpShiftRightArithmetic:
        return if_non_negative(operand(0) >> (constant(1) & 63));
      case Op::OpBitwiseAnd:
        return std::min(operand(0), operand(1));
      case Op::OpBitwiseOr:
      case Op::OpBitwiseXor:
        return ~uint64_t{0} >> std::countl_zero(operand(0) | operand(1) | 1);
      case Op::OpUDiv:
        return constant(1) != 0 ? operand(0) / constant(1) : any;
      case Op::OpSDiv:
        return constant(1) - 1 < any / 2 ? if_non_negative(operand(0) / constant(1)) : any;
      case Op::OpUMod:
        return constant(1) - 1;
      case Op::OpSMod:
      case Op::OpSRem:
        return if_non_negative(constant(1) - 1);
      case Op::OpUConvert:
        return operand(0);
      case Op::OpSConvert:
        return operand(0) <= all_ones(type_of(module_, source.id(0))) / 2 ? operand(0) : any;
      case Op::OpSelect:
        return std::max(operand(1), operand(2));
      case Op::OpConstantComposite:
      case Op::OpCompositeConstruct:
        for (size_t index = 0; index < source.operands.size(); ++index) {
          result = std::max(result, operand(index));
        }
        return result;
      case Op::OpCompositeExtract:
        return of_component(source, at, any);
      case Op::OpLoad:
        return of_built_in(source, std::nullopt);
      case Op::OpPhi:
        return of_phi(source, any);
      case Op::OpExtInst:
        return of_function(source, at, any);
      default:
        return any;
    }
  }

  uint64_t of_component(const Instruction& extract, const Block& at, uint64_t any) {
    const Instruction& whole = integer_source(module_, extract.id(0));
    const Type type(module_, whole.type);
    if (!type.is_vector()) {
      return any;
    }
    const uint32_t component = extract.literal(1);
    if (whole.is(Op::OpLoad)) {
      return of_built_in(whole, component);
    }
    const bool is_listed = whole.is(Op::OpCompositeConstruct, Op::OpConstantComposite) &&
                           whole.operands.size() == type.components();
    return maximum(is_listed ? whole.id(component) : whole.result(), at);
  }

  uint64_t of_built_in(const Instruction& load, std::optional<uint64_t> component) const {
    const Instruction* pointer = &module_.definition(load.id(0));
    if (pointer->is(Op::OpAccessChain, Op::OpInBoundsAccessChain) &&
        pointer->operands.size() == 2) {
      component = known_integer(module_, pointer->id(1));
      pointer = &module_.definition(pointer->id(0));
    }
    using spv::BuiltIn;
    const auto built_in =
        ir::Decorations(module_, pointer->result()).get<BuiltIn>(spv::Decoration::BuiltIn);
    if (built_in == BuiltIn::SubgroupLocalInvocationId) {
      return 127;
    }
    const bool is_index = built_in == BuiltIn::LocalInvocationIndex;
    const auto size = is_index || built_in == BuiltIn::LocalInvocationId
                          ? known_workgroup_size(module_, *ranges_.function_.entry_point)
                          : std::nullopt;
    if (!size) {
      return ~uint64_t{0};
    }
    if (is_index) {
      return uint64_t{(*size)[0]} * (*size)[1] * (*size)[2] - 1;
    }
    return (component && *component < 3 ? size->at(*component) : std::ranges::max(*size)) - 1;
  }

  uint64_t of_function(const Instruction& call, const Block& at, uint64_t any) {
    const auto argument = [&](size_t index) { return maximum(call.id(2 + index), at); };
    const GLSLstd450 function = glsl_instruction(call).value_or(GLSLstd450Bad);
    switch (function) {
      case GLSLstd450UMin:
        return std::min(argument(0), argument(1));
      case GLSLstd450UMax:
      case GLSLstd450SMax:
        return std::max(argument(0), argument(1));
      case GLSLstd450SMin:
        return std::max(argument(0), argument(1)) <= any / 2 ? std::min(argument(0), argument(1))
                                                             : any;
      case GLSLstd450UClamp:
      case GLSLstd450SClamp:
        return std::max(argument(1), argument(2));
      default:
        return any;
    }
  }

  // By induction: a bound holds if it holds for each incoming value, given that it did before. A
  // loop that counts down keeps its first value's; one that counts up needs only not to wrap.
  uint64_t of_phi(const Instruction& phi, uint64_t any) {
    if (const auto assumed = assumptions_.find(phi.result()); assumed != assumptions_.end()) {
      return assumed->second;
    }
    const auto incoming_given = [&](uint64_t assumption) {
      assumptions_[phi.result()] = assumption;
      uint64_t most = 0;
      for (size_t index = 0; index < phi.operands.size(); index += 2) {
        const Block& from = module_.block(phi.id(index + 1));
        most =
            ranges_.cfg_.is_reachable(from) ? std::max(most, maximum(phi.id(index), from)) : most;
      }
      assumptions_.erase(phi.result());
      return most;
    };
    if (!phi.block()->is_loop_header()) {
      return incoming_given(any);
    }
    for (const uint64_t guess : {incoming_given(0), any / 2}) {
      if (const uint64_t most = incoming_given(guess); most <= guess) {
        return most;
      }
    }
    return any;
  }

  const Ranges& ranges_;
  Module& module_;
  std::unordered_map<Id, uint64_t> assumptions_;
  uint32_t steps_ = 0;
};

Ranges::Ranges(ir::Function& function, const ir::Cfg& cfg) : function_(function), cfg_(cfg) {
  for (const Block* block : cfg.order()) {
    const Instruction& branch = block->terminator();
    if (!branch.is(Op::OpBranchConditional) || branch.id(1) == branch.id(2)) {
      continue;
    }
    for (const bool is_true : {true, false}) {
      const Block& target = function.module().block(branch.id(is_true ? 1 : 2));
      if (cfg.predecessors(target).size() == 1) {
        learn(branch.id(0), is_true, target);
      }
    }
  }
}

void Ranges::learn(Id condition, bool is_true, const Block& from) {
  struct Comparison {
    Op opcode;
    bool is_less;
    bool is_strict;
    bool is_signed;
  };
  static constexpr auto comparisons = std::to_array<Comparison>({
      {Op::OpULessThan, true, true, false},
      {Op::OpSLessThan, true, true, true},
      {Op::OpULessThanEqual, true, false, false},
      {Op::OpSLessThanEqual, true, false, true},
      {Op::OpUGreaterThan, false, true, false},
      {Op::OpSGreaterThan, false, true, true},
      {Op::OpUGreaterThanEqual, false, false, false},
      {Op::OpSGreaterThanEqual, false, false, true},
  });
  Module& module = function_.module();
  std::vector<std::pair<Id, bool>> facts = {{condition, is_true}};
  for (size_t next = 0; next < std::min<size_t>(facts.size(), steps_per_query); ++next) {
    const auto [id, holds] = facts[next];
    const Instruction& test = source_of(module, id);
    const auto* found = std::ranges::find(comparisons, test.opcode, &Comparison::opcode);
    if (test.is(Op::OpLogicalNot)) {
      facts.emplace_back(test.id(0), !holds);
    } else if (test.is(holds ? Op::OpLogicalAnd : Op::OpLogicalOr)) {
      facts.insert(facts.end(), {{test.id(0), holds}, {test.id(1), holds}});
    } else if (found != comparisons.end()) {
      const size_t lesser = found->is_less == holds ? 0 : 1;
      conditions_[integer_source(module, test.id(lesser)).result()].push_back(
          {&from, test.id(1 - lesser), found->is_strict == holds, found->is_signed});
    }
  }
}

uint64_t Ranges::maximum(Id value, const Instruction& user) const {
  return Query(*this).maximum(value, *user.block());
}

bool Ranges::is_non_negative(Id value, const Instruction& user) const {
  return maximum(value, user) <= all_ones(type_of(function_.module(), value)) / 2;
}

}  // namespace downshift::passes::checks
