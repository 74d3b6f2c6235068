#include "passes/ir/analysis/pointers.h"

#include <algorithm>
#include <unordered_set>

#include "passes/ir/grammar.h"

namespace downshift::ir {
namespace {

using spv::Op;

bool has_pointer_type(const Instruction& instruction) {
  const Instruction* type = instruction.module().find(instruction.type);
  return type != nullptr && type->is(Op::OpTypePointer, Op::OpTypeUntypedPointerKHR);
}

std::vector<Instruction*> calls_of(const Module& module, Id function) {
  std::vector<Instruction*> calls = module.users(function);
  std::erase_if(calls, [](const Instruction* user) { return !user->is(Op::OpFunctionCall); });
  return calls;
}

// The pointers that `pointer` may be equal to, one step back.
std::vector<Id> alternatives_of(const Instruction& pointer) {
  const Module& module = pointer.module();
  std::vector<Id> found;
  if (pointer.is(Op::OpSelect)) {
    found = {pointer.id(1), pointer.id(2)};
  } else if (pointer.is(Op::OpPhi)) {
    for (size_t i = 0; i < pointer.operands.size(); i += 2) {
      found.push_back(pointer.id(i));
    }
  } else if (pointer.is(Op::OpFunctionParameter)) {
    size_t operand = 0;
    const Instruction* earlier = &pointer;
    for (; !earlier->is(Op::OpFunction); earlier = earlier->previous()) {
      operand += earlier->is(Op::OpFunctionParameter) ? 1U : 0U;
    }
    for (const Instruction* call : calls_of(module, earlier->result())) {
      found.push_back(call->id(operand));
    }
  } else if (pointer.is(Op::OpFunctionCall)) {
    for (const Block& block : module.function(pointer.id(0)).blocks) {
      if (block.terminator().is(Op::OpReturnValue)) {
        found.push_back(block.terminator().id(0));
      }
    }
  }
  return found;
}

// The pointer into the same object from which `pointer` is computed, or Id::none.
Id base_of(const Instruction& pointer) {
  switch (pointer.opcode) {
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
    case Op::OpPtrAccessChain:
    case Op::OpInBoundsPtrAccessChain:
    case Op::OpRawAccessChainNV:
    case Op::OpImageTexelPointer:
    case Op::OpCopyObject:
      return pointer.id(0);
    case Op::OpUntypedAccessChainKHR:
    case Op::OpUntypedInBoundsAccessChainKHR:
    case Op::OpUntypedPtrAccessChainKHR:
    case Op::OpUntypedInBoundsPtrAccessChainKHR:
      return pointer.id(1);
    case Op::OpBitcast:
      return has_pointer_type(pointer) &&
                     has_pointer_type(pointer.module().definition(pointer.id(0)))
                 ? pointer.id(0)
                 : Id::none;
    default:
      return Id::none;
  }
}

// The pointers that `user` makes from `pointer`, or hands it on as.
std::vector<Id> derived_by(const Instruction& user, Id pointer) {
  const Module& module = user.module();
  std::vector<Id> found;
  if (base_of(user) == pointer || user.is(Op::OpPhi, Op::OpSelect)) {
    found.push_back(user.result());
  } else if (user.is(Op::OpFunctionCall)) {
    const std::vector<Instruction*> parameters = module.function(user.id(0)).parameters();
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (user.id(i + 1) == pointer) {
        found.push_back(parameters[i]->result());
      }
    }
  } else if (user.is(Op::OpReturnValue)) {
    for (const Instruction* call : calls_of(module, user.block()->function().id())) {
      found.push_back(call->result());
    }
  }
  return found;
}

// A list of ids without repeats, which may grow while it is walked.
class IdQueue {
 public:
  explicit IdQueue(Id first) { add(first); }

  void add(Id id) {
    if (seen_.insert(id).second) {
      ids.push_back(id);
    }
  }

  std::vector<Id> ids;

 private:
  std::unordered_set<Id> seen_;
};

}  // namespace

bool is_access_chain(const Instruction& instruction) {
  return instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain);
}

AccessPath access_path(const Module& module, Id pointer) {
  AccessPath path{&module.definition(pointer), {}};
  while (is_access_chain(*path.root) || path.root->is(Op::OpCopyObject)) {
    for (size_t i = path.root->operands.size(); i > 1; --i) {
      path.indices.push_back(path.root->id(i - 1));
    }
    path.root = &module.definition(path.root->id(0));
  }
  std::ranges::reverse(path.indices);
  return path;
}

Instruction& access_root(const Module& module, Id pointer) {
  Instruction* root = &module.definition(pointer);
  while (is_access_chain(*root) || root->is(Op::OpCopyObject)) {
    root = &module.definition(root->id(0));
  }
  return *root;
}

std::optional<std::vector<AccessPath>> access_paths(const Module& module, Id pointer) {
  constexpr size_t most_paths = 4096;  // Each call or phi can double their number.
  std::vector<AccessPath> seen = {access_path(module, pointer)};
  std::vector<AccessPath> complete;
  for (size_t next = 0; next < seen.size(); ++next) {
    if (seen.size() > most_paths) {
      return std::nullopt;
    }
    const AccessPath tail = seen[next];
    const std::vector<Id> alternatives = alternatives_of(*tail.root);
    if (alternatives.empty()) {
      complete.push_back(tail);
    }
    for (Id alternative : alternatives) {
      AccessPath path = access_path(module, alternative);
      path.indices.insert(path.indices.end(), tail.indices.begin(), tail.indices.end());
      if (std::ranges::none_of(seen, [&](const AccessPath& other) {
            return other.root == path.root && other.indices == path.indices;
          })) {
        seen.push_back(std::move(path));
      }
    }
  }
  return complete;
}

std::vector<Instruction*> roots_of(const Module& module, Id pointer) {
  std::vector<Instruction*> roots;
  IdQueue queue(pointer);
  for (size_t next = 0; next < queue.ids.size(); ++next) {
    Instruction& step = module.definition(queue.ids[next]);
    const Id base = base_of(step);
    const std::vector<Id> sources = base != Id::none ? std::vector{base} : alternatives_of(step);
    if (sources.empty()) {
      roots.push_back(&step);
    }
    for (Id source : sources) {
      queue.add(source);
    }
  }
  return roots;
}

std::vector<Id> pointers_into(const Module& module, Id root) {
  IdQueue queue(root);
  for (size_t next = 0; next < queue.ids.size(); ++next) {
    const Id pointer = queue.ids[next];
    for (const Instruction* user : module.users(pointer)) {
      for (Id derived : derived_by(*user, pointer)) {
        queue.add(derived);
      }
    }
  }
  return std::move(queue.ids);
}

std::vector<Instruction*> accesses_to(const Module& module, Id root) {
  std::vector<Instruction*> accesses;
  std::unordered_set<const Instruction*> seen;
  for (Id pointer : pointers_into(module, root)) {
    for (Instruction* user : module.users(pointer)) {
      if (!is_non_semantic(*user) && derived_by(*user, pointer).empty() &&
          seen.insert(user).second) {
        accesses.push_back(user);
      }
    }
  }
  return accesses;
}

}  // namespace downshift::ir
