#include "passes/checks/bounds.h"

#include "passes/checks/variables.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/repair_ssa.h"

namespace downshift::passes::checks {
namespace {

using spv::StorageClass;

constexpr Wording wild_index = {
    "indexes {name} with {0}, but its length is {1}",
    "Test the index first. Some devices are lost even if the value is never used."};

bool is_described_buffer(StorageClass storage) {
  return storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer;
}

// Gives the instruction another result id, and returns the one that its users name.
Id release_result(Instruction& instruction) {
  Module& module = instruction.module();
  const Id result = instruction.result();
  module.rename(instruction, module.fresh_id());
  ir::Decorations(module, result).copy_to(ir::Decorations(module, instruction.result()));
  return result;
}

void define_as(Id result, Value value) {
  Builder& b = value.builder();
  b.module().rename(b.module().definition(b.emit(Op::OpCopyObject, value.type(), {value}).id()),
                    result);
}

class BoundsCheck {
 public:
  explicit BoundsCheck(CheckedShader& shader) : shader_(shader), module_(shader.module) {}

  void run() {
    std::vector<std::pair<Instruction*, Id>> accesses;
    for (Instruction* instruction : shader_.code) {
      if (instruction->is(Op::OpVectorExtractDynamic, Op::OpVectorInsertDynamic)) {
        check_component(*instruction);
      } else if (access_kind(*instruction) || instruction->is(Op::OpImageTexelPointer)) {
        if (const Id is_inside = check_pointer(*instruction); is_inside != Id::none) {
          accesses.emplace_back(instruction, is_inside);
        }
      }
    }
    for (const auto& [instruction, is_inside] : accesses) {
      make_harmless(*instruction, is_inside);
    }
    if (!accesses.empty()) {
      repair_ssa(shader_.body);
    }
  }

 private:
  struct Checked {
    Value is_inside;
    Value safe_index;
  };

  Checked check_index(const Instruction& user, Value index, Value length, std::string name) const {
    Builder& b = index.builder();
    const Type type = index.type();
    const Value wide =
        type.width() < 32
            ? convert(index,
                      Type::integer(module_, 32, static_cast<ir::Signedness>(type.is_signed())))
            : index;
    const Type count = b.uint(wide.type().width());
    const Value bits = bitcast(wide, count);
    const Value is_inside = bits < convert(length, count);
    const SiteIndex site =
        shader_.add_site(user, {.check = Check::bounds,
                                .wording = wild_index,
                                .name = std::move(name),
                                .value_kind = type.is_signed() ? NumberKind::signed_integer
                                                               : NumberKind::unsigned_integer});
    shader_.recorder.record(!is_inside, site, {to_index(wide), length});
    const Value safe = select(is_inside, index, 0);
    ir::Decorations(module_, index.id()).copy_to(ir::Decorations(module_, safe.id()));
    return {is_inside, safe};
  }

  void check_component(Instruction& instruction) const {
    const size_t last = instruction.operands.size() - 1;
    const uint32_t length = type_of(module_, instruction.id(0)).components();
    if (shader_.ranges.maximum(instruction.id(last), instruction) >= length) {
      Builder b = Builder::before(instruction);
      const Value index = b.value(instruction.id(last));
      instruction.set_operand(
          last, check_index(instruction, index, b.u32(length), "a vector").safe_index);
    }
  }

  // The chain of the first `depth` indices, which points to a `type`.
  static Value chain(Builder& b, const AccessPath& path, size_t depth, Type pointer) {
    if (depth == 0) {
      return b.value(path.root->result());
    }
    std::vector<ir::Operand> operands = {path.root->result()};
    operands.insert(operands.end(), path.indices.begin(),
                    path.indices.begin() + static_cast<ptrdiff_t>(depth));
    return b.emit(Op::OpAccessChain, pointer, operands);
  }

  bool is_marked_non_uniform(Id id) const {
    return ir::Decorations(module_, id).has(spv::Decoration::NonUniform);
  }

  // SwiftShader, the CPU driver with four lanes, traps on the length of an array in a descriptor
  // that varies between lanes. Slicing subgroups lets any index vary that is not constant.
  bool can_measure(const AccessPath& path, bool is_non_uniform) const {
    const Target& target = shader_.lowering.options.target;
    const bool may_vary = is_non_uniform || (shader_.subgroup_size() < target.subgroup_size &&
                                             !ir::is_constant(module_, path.indices[0]));
    if (!may_vary || !target.lanes_run_in_lockstep || target.subgroup_size != 4) {
      return true;
    }
    shader_.leave_unchecked("bounds in the buffers of " + shader_.name_of_variable(*path.root) +
                            " are not checked, because this driver cannot give their lengths");
    return false;
  }

  bool is_robust(const Instruction& buffer) const {
    const Type pointer(module_, buffer.type);
    Type block = pointer.pointee();
    if (block.is(Op::OpTypeArray, Op::OpTypeRuntimeArray)) {
      block = block.element();
    }
    const bool is_storage = pointer.storage_class() == StorageClass::StorageBuffer ||
                            ir::Decorations(module_, block.id()).has(spv::Decoration::BufferBlock);
    const Stage& stage = shader_.lowering.require_stage();
    return (is_storage ? stage.has_robust_storage_buffers : stage.has_robust_uniform_buffers)
        .value_or(shader_.lowering.options.target.has_robust_buffers);
  }

  // Nothing if the index at `depth` needs no check. `outer` is the composite around `type`.
  std::optional<Value> length_to_check(Builder& b, const Instruction& user, const AccessPath& path,
                                       size_t depth, Type outer, Type type) const {
    const StorageClass storage = Type(module_, path.root->type).storage_class();
    const bool is_descriptor = depth == 0 && path.root->is(Op::OpVariable);
    if (is_described_buffer(storage) && !is_descriptor && is_robust(*path.root)) {
      return std::nullopt;
    }
    if (type.is(Op::OpTypeArray, Op::OpTypeMatrix, Op::OpTypeVector)) {
      return shader_.ranges.maximum(path.indices[depth], user) < type.element_count()
                 ? std::nullopt
                 : std::optional(b.u32(type.element_count()));
    }
    if (!type.is(Op::OpTypeRuntimeArray) || !is_described_buffer(storage) || depth == 0) {
      return std::nullopt;
    }
    const bool is_non_uniform =
        depth > 1 && (is_marked_non_uniform(user.id(0)) || is_marked_non_uniform(path.indices[0]));
    if (depth > 1 && !can_measure(path, is_non_uniform)) {
      return std::nullopt;
    }
    const Value block = chain(b, path, depth - 1, outer.pointer(storage));
    if (is_non_uniform) {
      ir::Decorations(module_, block.id()).add(spv::Decoration::NonUniform);
    }
    return b.emit(Op::OpArrayLength, b.uint(), {block, ir::Literal{outer.element_count() - 1}});
  }

  // Drivers know these arrays' real lengths, and look for `gl_InvocationID` as the index.
  bool is_indexed_by_driver(StorageClass storage) const {
    return storage == StorageClass::Input ||
           (storage == StorageClass::Output &&
            shader_.entry_point.model == spv::ExecutionModel::TessellationControl);
  }

  // Points the instruction at a safe element, and gives the condition that it was one already.
  Id check_pointer(Instruction& user) const {
    AccessPath path = access_path(module_, user.id(0));
    if (path.indices.empty() ||
        is_indexed_by_driver(Type(module_, path.root->type).storage_class())) {
      return Id::none;
    }
    Builder b = Builder::before(user);
    const AccessPath original = path;
    Type type = Type(module_, path.root->type).pointee();
    Type outer = type;
    std::optional<Value> is_inside;
    for (size_t depth = 0; depth < path.indices.size(); ++depth) {
      const Value index = b.value(path.indices[depth]);
      if (const auto length = length_to_check(b, user, path, depth, outer, type)) {
        const Checked checked = check_index(
            user, index, *length,
            shader_.names.of_element(shader_.provenance(user).variable, original, depth));
        path.indices[depth] = checked.safe_index.id();
        is_inside = is_inside ? *is_inside && checked.is_inside : checked.is_inside;
      }
      if (!has_elements(type)) {
        break;
      }
      outer =
          std::exchange(type, type.element(type.is(Op::OpTypeStruct)
                                               ? static_cast<uint32_t>(index.known().value_or(0))
                                               : 0));
    }
    if (!is_inside) {
      return Id::none;
    }
    const Value safe = chain(b, path, path.indices.size(), type_of(module_, user.id(0)));
    ir::Decorations(module_, user.id(0)).copy_to(ir::Decorations(module_, safe.id()));
    user.set_operand(0, safe);
    return is_inside->id();
  }

  // As under robust buffer access: a write is dropped, and a read gives zero.
  void make_harmless(Instruction& access, Id is_inside) const {
    Builder b = Builder::after(access);
    const auto run_here = [&] { b.block().push_back(access); };
    if (access.result() == Id::none) {
      b.if_then(b.value(is_inside), run_here);
      return;
    }
    // Narrower types may be there for storage alone, and handles have no zero.
    const Type type(module_, access.type);
    if ((!type.is_integer() && !type.is_float()) || (type.width() < 32 && access.is(Op::OpLoad))) {
      return;
    }
    const Id result = release_result(access);
    const Value value = b.value(access.result());
    const auto guarded = [&] {
      run_here();
      return value;
    };
    define_as(result, access.is(Op::OpLoad)
                          ? select(b.value(is_inside), value, 0)
                          : b.if_else(b.value(is_inside), guarded, [&] { return b.zero(type); }));
  }

  CheckedShader& shader_;
  Module& module_;
};

}  // namespace

void check_bounds(CheckedShader& shader) {
  BoundsCheck(shader).run();
}

}  // namespace downshift::passes::checks
