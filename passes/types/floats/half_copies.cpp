#include "passes/types/floats/half_copies.h"

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/grammar.h"
#include "passes/types/type_set.h"

namespace downshift::passes::types {
namespace {

// Follows halves forward from where they are made of bits.
class HalfFlow {
 public:
  explicit HalfFlow(Module& module)
      : module_(module), halves_(module, [](Type scalar) {
          return arithmetic_feature(scalar) == Feature::float16;
        }) {}

  bool escapes() {
    for_each_instruction(module_, [&](const Instruction& instruction) {
      if (instruction.is(Op::OpBitcast) ||
          (instruction.is(Op::OpLoad) && !is_internal(instruction.id(0)))) {
        reach(instruction);
      }
    });
    while (!pending_.empty()) {
      const Id value = pending_.back();
      pending_.pop_back();
      for (const Instruction* user : module_.users(value)) {
        if (!follow(*user, value)) {
          return true;
        }
      }
    }
    return false;
  }

 private:
  // Whether only loads of the same type can read what it points to.
  bool is_internal(Id pointer) const {
    using enum spv::StorageClass;
    const spv::StorageClass storage = type_of(module_, pointer).storage_class();
    return storage == Function || storage == Private ||
           (storage == Workgroup &&
            !module_.header.declares(spv::Capability::WorkgroupMemoryExplicitLayoutKHR));
  }

  void reach(const Instruction& source) {
    if (source.type != Id::none && halves_.contains(Type(module_, source.type)) &&
        seen_.insert(source.result()).second) {
      pending_.push_back(source.result());
    }
  }

  bool follow_store(const Instruction& store) {
    if (!is_internal(store.id(0))) {
      return false;
    }
    for (const Instruction* root : roots_of(module_, store.id(0))) {
      if (!root->is(Op::OpVariable)) {
        return false;
      }
      if (seen_.insert(root->result()).second) {
        for (const Instruction* access : accesses_to(module_, root->result())) {
          reach(*access);
        }
      }
    }
    return true;
  }

  // False if `user` may show the bits of `value`.
  bool follow(const Instruction& user, Id value) {
    const ir::OpClass kind = ir::class_of(user.opcode);
    if (user.is(Op::OpStore)) {
      return follow_store(user);
    }
    if (user.is(Op::OpFunctionCall)) {
      const std::vector<Instruction*> parameters = module_.function(user.id(0)).parameters();
      for (size_t i = 0; i < parameters.size(); ++i) {
        if (user.id(i + 1) == value) {
          reach(*parameters[i]);
        }
      }
    } else if (user.is(Op::OpReturnValue)) {
      for (const Instruction* call : module_.users(user.block()->function().id())) {
        reach(*call);
      }
    } else if (kind == ir::OpClass::composite || kind == ir::OpClass::non_uniform ||
               user.is(Op::OpPhi, Op::OpSelect)) {
      reach(user);
    } else {
      return is_non_semantic(user) || (is_pure(user) && !user.is(Op::OpBitcast));
    }
    return true;
  }

  Module& module_;
  TypeSet halves_;
  std::unordered_set<Id> seen_;
  std::vector<Id> pending_;
};

}  // namespace

bool may_copy_halves(Module& module) {
  return HalfFlow(module).escapes();
}

}  // namespace downshift::passes::types
