#include "passes/int_to_float/flow.h"

#include "passes/int_to_float/arithmetic.h"
#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::int_to_float {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using spv::Op;

bool points_to_local_integers(Type type) {
  if (!type.is_pointer() || type.storage_class() != spv::StorageClass::Function) {
    return false;
  }
  Type held = type.pointee();
  while (held.is(Op::OpTypeArray)) {
    held = held.element();
  }
  return is_int32(held);
}

bool is_carrier(Module& module, const Instruction& definition) {
  if (definition.type == Id::none) {
    return false;
  }
  const Type type(module, definition.type);
  switch (definition.opcode) {
    case Op::OpPhi:
    case Op::OpSelect:
    case Op::OpCopyObject:
    case Op::OpCompositeConstruct:
    case Op::OpCompositeInsert:
    case Op::OpVectorShuffle:
    case Op::OpVectorInsertDynamic:
    case Op::OpVectorExtractDynamic:
    case Op::OpLoad:
    case Op::OpFunction:
    case Op::OpFunctionCall:
      return is_int32(type);
    case Op::OpCompositeExtract:
    case Op::OpBitcast:
      return is_int32(type) && is_int32_value(module, definition.id(0));
    case Op::OpFunctionParameter:
      return is_int32(type) || points_to_local_integers(type);
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
      return points_to_local_integers(type);
    case Op::OpVariable:
      return points_to_local_integers(type) &&
             (definition.operands.size() == 1 || is_plain_int32_constant(module, definition.id(1)));
    default:
      return false;
  }
}

// A value can be converted where it is used. A pointer or a function cannot, so it must be retyped
// together with its users.
bool is_convertible(Module& module, Id id) {
  return is_int32_value(module, id) && !module.definition(id).is(Op::OpFunction);
}

// Data-flow edges between integer values.
class Graph {
 public:
  explicit Graph(Module& module) : module_(module), nodes_(module.header.id_bound) {
    for (ir::Function& function : module.functions) {
      for (const Instruction& instruction : function.head) {
        add_definition(instruction);
      }
      for_each_instruction(function, [&](const Instruction& each) { add_definition(each); });
    }
    for_each_instruction(module, [&](const Instruction& each) { add_uses(each); });
  }

  std::optional<std::unordered_set<Id>> choose() {
    if (!has_arithmetic_) {
      return std::nullopt;
    }
    spread(Form::pinned, std::move(pinned_), &Node::tied);
    spread(Form::floating, std::move(computed_), &Node::users);
    for (const Node& each : nodes_) {
      if (each.form == Form::pinned) {
        consumed_.insert(consumed_.end(), each.sources.begin(), each.sources.end());
      }
    }
    spread(Form::integer, std::move(consumed_), &Node::sources);

    std::unordered_set<Id> floats;
    for (uint32_t index = 0; index < nodes_.size(); ++index) {
      if (nodes_[index].form == Form::floating || nodes_[index].form == Form::open) {
        floats.insert(Id{index});
      }
    }
    return floats;
  }

 private:
  // `open` is undecided. `pinned` stays integer because it shares a type with something that must.
  enum class Form { irrelevant, open, pinned, floating, integer };

  struct Node {
    Form form = Form::irrelevant;
    std::vector<Id> tied;  // Must have the same form as this. Also among the users and sources.
    std::vector<Id> users;
    std::vector<Id> sources;
  };

  Node& node(Id id) { return nodes_[static_cast<size_t>(module_.definition(id).result())]; }
  bool is_open(Id id) { return id != Id::none && node(id).form == Form::open; }

  void add_definition(const Instruction& instruction) {
    const bool computes = has_float_form(module_, instruction) ||
                          (instruction.is(Op::OpSelect) && is_carrier(module_, instruction));
    has_arithmetic_ |= computes;
    if (computes && is_int32(Type(module_, instruction.type))) {
      computed_.push_back(instruction.result());
    } else if (!is_carrier(module_, instruction)) {
      return;
    }
    node(instruction.result()).form = Form::open;
  }

  void add_uses(const Instruction& instruction) {
    if (has_float_form(module_, instruction) || is_debug_info(instruction)) {
      return;
    }
    for (size_t index = 0; index < instruction.operands.size(); ++index) {
      if (!instruction.operands[index].is_id()) {
        continue;
      }
      const Id from = instruction.id(index);
      const Id to = destination(module_, instruction, index);
      if (instruction.is(Op::OpStore) && index == 0 && is_int32_value(module_, instruction.id(1))) {
        continue;
      }
      if (!is_convertible(module_, from)) {
        tie(from, to);
        pin_parameters_of_callback(instruction, from);
      } else if (!is_open(to)) {
        consumed_.push_back(from);
      } else {
        node(to).sources.push_back(from);
        // One computed component must not get a whole vector of unrelated results rounded.
        if (!instruction.is(Op::OpCompositeConstruct)) {
          node(from).users.push_back(to);
        }
      }
    }
  }

  void tie(Id a, Id b) {
    if (!is_open(a) || !is_open(b)) {
      pinned_.insert(pinned_.end(), {a, b});
      return;
    }
    for (const auto list : {&Node::tied, &Node::users, &Node::sources}) {
      (node(a).*list).push_back(b);
      (node(b).*list).push_back(a);
    }
  }

  // Whatever takes a function as an operand, other than a call, dictates its signature.
  void pin_parameters_of_callback(const Instruction& user, Id id) {
    if (!user.is(Op::OpFunctionCall) && module_.definition(id).is(Op::OpFunction)) {
      for (const Instruction* parameter : module_.function(id).parameters()) {
        pinned_.push_back(parameter->result());
      }
    }
  }

  // Gives `form` to all that is still open and can be reached from `pending` along `edges`.
  void spread(Form form, std::vector<Id> pending, std::vector<Id> Node::* edges) {
    while (!pending.empty()) {
      const Id id = pending.back();
      pending.pop_back();
      if (is_open(id)) {
        node(id).form = form;
        pending.insert(pending.end(), (node(id).*edges).begin(), (node(id).*edges).end());
      }
    }
  }

  Module& module_;
  std::vector<Node> nodes_;   // By id.
  std::vector<Id> computed_;  // Results of arithmetic.
  std::vector<Id> consumed_;  // Operands that must be integers.
  std::vector<Id> pinned_;    // Tied to something that cannot be retyped.
  bool has_arithmetic_ = false;
};

}  // namespace

Id destination(Module& module, const Instruction& instruction, size_t operand) {
  const auto result_if = [&](bool condition) {
    return condition ? instruction.result() : Id::none;
  };
  switch (instruction.opcode) {
    case Op::OpCopyObject:
    case Op::OpBitcast:
    case Op::OpCompositeConstruct:
    case Op::OpCompositeExtract:
    case Op::OpCompositeInsert:
    case Op::OpVectorShuffle:
    case Op::OpVariable:
      return instruction.result();
    case Op::OpPhi:
      return result_if(operand % 2 == 0);
    case Op::OpSelect:
      return result_if(operand != 0);
    case Op::OpVectorInsertDynamic:
      return result_if(operand != 2);
    case Op::OpVectorExtractDynamic:
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
    case Op::OpLoad:
      return result_if(operand == 0);
    case Op::OpStore:
      return operand == 1 ? instruction.id(0) : Id::none;
    case Op::OpReturnValue:
      return instruction.block()->function().id();
    case Op::OpFunctionCall: {
      const std::vector<Instruction*> parameters = module.function(instruction.id(0)).parameters();
      return operand == 0 || operand > parameters.size() ? result_if(operand == 0)
                                                         : parameters[operand - 1]->result();
    }
    default:
      return Id::none;
  }
}

std::optional<std::unordered_set<Id>> choose_floats(Module& module) {
  return Graph(module).choose();
}

}  // namespace downshift::passes::int_to_float
