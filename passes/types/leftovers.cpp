#include "passes/types/leftovers.h"

#include <algorithm>

#include "passes/ir/grammar.h"
#include "passes/types/memory/packing.h"
#include "passes/types/representation.h"
#include "passes/types/type_set.h"

namespace downshift::passes::types {
namespace {

using spv::StorageClass;

// Whether an instruction means the same on the representation as on the number.
bool is_indifferent(const Instruction& instruction) {
  const bool holds = instruction.is(Op::OpLoad, Op::OpStore, Op::OpPhi, Op::OpSelect, Op::OpUndef,
                                    Op::OpCopyObject, Op::OpCopyLogical, Op::OpFunctionCall,
                                    Op::OpReturnValue, Op::OpEmitMeshTasksEXT);
  const bool points =
      instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpPtrAccessChain,
                     Op::OpPtrEqual, Op::OpPtrNotEqual, Op::OpPtrDiff);
  const bool arranges =
      instruction.is(Op::OpCompositeConstruct, Op::OpCompositeConstructReplicateEXT,
                     Op::OpCompositeExtract, Op::OpCompositeInsert, Op::OpVectorShuffle,
                     Op::OpVectorExtractDynamic, Op::OpVectorInsertDynamic);
  const bool is_constant =
      instruction.is(Op::OpConstant, Op::OpConstantNull, Op::OpConstantComposite,
                     Op::OpConstantCompositeReplicateEXT);
  const bool is_container = instruction.is(
      Op::OpTypeVector, Op::OpTypeMatrix, Op::OpTypeArray, Op::OpTypeRuntimeArray, Op::OpTypeStruct,
      Op::OpTypePointer, Op::OpTypeForwardPointer, Op::OpTypeFunction, Op::OpVariable);
  const bool takes_two_words =
      instruction.is(Op::OpReadClockKHR, Op::OpConvertUToAccelerationStructureKHR);
  return holds || points || arranges || is_constant || is_container || takes_two_words;
}

bool is_in_buffer(StorageClass storage) {
  return storage == StorageClass::StorageBuffer || storage == StorageClass::Uniform ||
         storage == StorageClass::PushConstant || storage == StorageClass::PhysicalStorageBuffer;
}

// The types that change with one feature.
class ChangedTypes {
 public:
  ChangedTypes(Module& module, Feature feature, const Emulation& emulation)
      : is_storage_(feature == Feature::storage8 || feature == Feature::storage16),
        types_(module, [&](Type scalar) {
          return is_storage_ ? scalar.width() == (feature == Feature::storage8 ? 8 : 16)
                             : emulation.covers(scalar) && arithmetic_feature(scalar) == feature;
        }) {}

  bool contains(Type type) const {
    if (!type.is_pointer()) {
      return !is_storage_ && types_.contains(type);
    }
    // Payloads only go from shader to shader, and keep their size.
    return types_.contains(type.pointee()) && !is_ray_payload(type.storage_class()) &&
           (!is_storage_ || is_in_buffer(type.storage_class()));
  }

 private:
  bool is_storage_;
  TypeSet types_;
};

}  // namespace

void refuse_leftovers(Module& module, const Emulation& emulation) {
  std::vector<std::pair<Feature, ChangedTypes>> changed;
  for (const NamedFeature& named : feature_names) {
    if (emulation.covers(named.feature) || emulation.missing().contains(named.feature)) {
      changed.emplace_back(named.feature, ChangedTypes(module, named.feature, emulation));
    }
  }
  std::vector<bool> is_checked(module.header.id_bound);
  const auto check = [&](const Instruction& instruction) {
    const auto check_type = [&](Id type) {
      if (type == Id::none || is_checked[static_cast<size_t>(type)]) {
        return;
      }
      is_checked[static_cast<size_t>(type)] = true;
      for (const auto& [feature, types] : changed) {
        if (types.contains(Type(module, type))) {
          throw_unsupported(instruction, feature);
        }
      }
    };
    if (is_indifferent(instruction) || is_non_semantic(instruction)) {
      return;
    }
    check_type(instruction.type);
    for (ir::Operand operand : instruction.operands) {
      if (const Instruction* source = operand.is_id() ? module.find(operand.id()) : nullptr) {
        check_type(source->type == Id::none ? source->result() : source->type);
      }
    }
  };
  std::ranges::for_each(module.globals, check);
  for_each_instruction(module, check);
}

}  // namespace downshift::passes::types
