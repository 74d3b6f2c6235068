#include "passes/resize/understood.h"

#include <algorithm>
#include <array>

#include "passes/ir/analysis/source_location.h"
#include "passes/ir/constants.h"
#include "passes/ir/error.h"
#include "passes/ir/grammar.h"
#include "passes/ir/type.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::resize {
namespace {

using ir::Instruction;
using ir::OpClass;
using spv::Op;

// By name, because older SPIRV-Headers lack some of them.
constexpr auto own_to_an_invocation = std::to_array<std::string_view>({
    "OpAbortKHR",
    "OpAssumeTrueKHR",
    "OpAtomicFAddEXT",
    "OpAtomicFMaxEXT",
    "OpAtomicFMinEXT",
    "OpBufferPointerEXT",
    "OpCompositeConstructReplicateEXT",
    "OpConvertUToAccelerationStructureKHR",
    "OpCooperativeVectorLoadNV",
    "OpCooperativeVectorMatrixMulAddNV",
    "OpCooperativeVectorMatrixMulNV",
    "OpCooperativeVectorOuterProductAccumulateNV",
    "OpCooperativeVectorReduceSumAccumulateNV",
    "OpCooperativeVectorStoreNV",
    "OpExpectKHR",
    "OpFmaKHR",
    "OpFragmentFetchAMD",
    "OpFragmentMaskFetchAMD",
    "OpImageBlockMatchGatherSADQCOM",
    "OpImageBlockMatchGatherSSDQCOM",
    "OpImageBlockMatchSADQCOM",
    "OpImageBlockMatchSSDQCOM",
    "OpImageBlockMatchWindowSADQCOM",
    "OpImageBlockMatchWindowSSDQCOM",
    "OpImageBoxFilterQCOM",
    "OpImageSampleFootprintNV",
    "OpImageSampleWeightedQCOM",
    "OpRawAccessChainNV",
    "OpReadClockKHR",
    "OpTensorQuerySizeARM",
    "OpTensorReadARM",
    "OpTensorWriteARM",
    "OpUntypedAccessChainKHR",
    "OpUntypedArrayLengthKHR",
    "OpUntypedImageTexelPointerEXT",
    "OpUntypedInBoundsAccessChainKHR",
    "OpUntypedPrefetchKHR",
    "OpUntypedPtrAccessChainKHR",
});

constexpr auto known_instruction_sets = std::to_array<std::string_view>(
    {"GLSL.std.450", "SPV_AMD_gcn_shader", "SPV_AMD_shader_trinary_minmax", "SPV_AMD_shader_ballot",
     "DebugInfo", "OpenCL.DebugInfo.100"});

// None says anything about the workgroup, or coarsening checks what it says.
constexpr auto known_modes = std::to_array<std::string_view>(
    {"LocalSize", "LocalSizeId", "DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve",
     "RoundingModeRTE", "RoundingModeRTZ", "FPFastMathDefault", "DerivativeGroupQuadsKHR",
     "DerivativeGroupLinearKHR", "QuadDerivativesKHR", "SubgroupUniformControlFlowKHR",
     "MaximallyReconvergesKHR", "Shader64BitIndexingEXT"});

bool is_listed(std::span<const std::string_view> list, std::string_view name) {
  return std::ranges::find(list, name) != list.end();
}

std::string instruction_set_of(const Instruction& instruction) {
  return instruction.is(Op::OpExtInst, Op::OpExtInstWithForwardRefsKHR)
             ? instruction.module().definition(instruction.id(0)).string(0)
             : "";
}

bool is_subgroup_matrix_operation(const Instruction& instruction) {
  constexpr auto conversions =
      std::to_array<std::string_view>({"OpBitCastArrayQCOM", "OpCompositeConstructCoopMatQCOM",
                                       "OpCompositeExtractCoopMatQCOM", "OpExtractSubArrayQCOM"});
  return is_listed(conversions, spv::OpToString(instruction.opcode)) ||
         instruction.is(Op::OpCooperativeMatrixLoadKHR, Op::OpCooperativeMatrixStoreKHR,
                        Op::OpCooperativeMatrixMulAddKHR, Op::OpCooperativeMatrixLengthKHR,
                        Op::OpCooperativeMatrixLoadNV, Op::OpCooperativeMatrixStoreNV,
                        Op::OpCooperativeMatrixMulAddNV, Op::OpCooperativeMatrixLengthNV);
}

bool is_resizable_subgroup_operation(const Instruction& instruction) {
  if (subgroup::is_arithmetic(instruction)) {
    return subgroup::group_operation_of(instruction) <= spv::GroupOperation::ClusteredReduce;
  }
  // A quad stays together wherever the plan presents these two.
  return ir::is_core(instruction.opcode) ||
         instruction.is(Op::OpGroupNonUniformRotateKHR, Op::OpGroupNonUniformQuadAllKHR,
                        Op::OpGroupNonUniformQuadAnyKHR);
}

bool is_tied_to_hardware_lanes(const Instruction& instruction) {
  switch (ir::class_of(instruction.opcode)) {
    case OpClass::non_uniform:
      return !is_resizable_subgroup_operation(instruction);
    case OpClass::group:  // It has the older ballots and votes too.
      return !instruction.is(Op::OpGroupNonUniformRotateKHR, Op::OpSubgroupBallotKHR,
                             Op::OpSubgroupFirstInvocationKHR, Op::OpSubgroupReadInvocationKHR,
                             Op::OpSubgroupAllKHR, Op::OpSubgroupAnyKHR, Op::OpSubgroupAllEqualKHR);
    default:
      return is_subgroup_matrix_operation(instruction) ||
             instruction_set_of(instruction) == "SPV_AMD_shader_ballot";
  }
}

bool works_on_a_ray_query(const Instruction& instruction) {
  const bool has_subject = !instruction.operands.empty() && instruction.operands[0].is_id();
  const Instruction* type =
      has_subject
          ? instruction.module().find(instruction.module().definition(instruction.id(0)).type)
          : nullptr;
  return type != nullptr && type->is(Op::OpTypePointer) &&
         instruction.module().definition(type->id(1)).is(Op::OpTypeRayQueryKHR);
}

// Each slot runs in a whole real subgroup, so whatever stays within one is as good as core.
bool is_known_to_coarsening(const Instruction& instruction) {
  const Op opcode = instruction.opcode;
  if (const std::string set = instruction_set_of(instruction); !set.empty()) {
    return set.starts_with("NonSemantic.") || is_listed(known_instruction_sets, set);
  }
  const bool is_intel_integer_function =
      opcode >= Op::OpUCountLeadingZerosINTEL && opcode <= Op::OpUMul32x16INTEL;
  const bool is_amd_reduction =
      opcode >= Op::OpGroupIAddNonUniformAMD && opcode <= Op::OpGroupSMaxNonUniformAMD;
  return ir::is_core(opcode) || is_intel_integer_function || is_amd_reduction ||
         is_subgroup_matrix_operation(instruction) || works_on_a_ray_query(instruction) ||
         instruction.is(Op::OpGroupNonUniformRotateKHR, Op::OpGroupNonUniformPartitionNV,
                        Op::OpGroupNonUniformQuadAllKHR, Op::OpGroupNonUniformQuadAnyKHR) ||
         is_listed(own_to_an_invocation, spv::OpToString(opcode));
}

bool is_workgroup_matrix(const Instruction& type) {
  return type.is(Op::OpTypeCooperativeMatrixKHR) &&
         known_integer(type.module(), type.id(1)) == static_cast<uint32_t>(spv::Scope::Workgroup);
}

[[noreturn]] void throw_not_coarsened(const std::string& what) {
  throw ir::Error(what + " cannot be kept in a workgroup or subgroup larger than the driver's; " +
                  "use the driver's own sizes, with no `subgroup_size` and without " +
                  "large_workgroups in `force_lower`");
}

}  // namespace

bool uses_hardware_lanes(const ir::Header& header) {
  using enum spv::Capability;
  return header.declares(CooperativeMatrixKHR) || header.declares(CooperativeMatrixNV) ||
         header.declares(Groups) || header.declares("SPV_AMD_shader_ballot");
}

void refuse_hardware_lanes(ir::Module& module) {
  for_each_instruction(module, [](const Instruction& instruction) {
    if (is_tied_to_hardware_lanes(instruction)) {
      throw ir::Error(describe(instruction) + " works on the driver's own lanes, and cannot be " +
                      "given another subgroup size; leave `subgroup_size` unset");
    }
  });
}

void refuse_unknown_to_coarsening(ir::Module& module) {
  for (const ir::ExecutionMode& mode : module.entry_points.front().modes) {
    if (const std::string name = spv::ExecutionModeToString(mode.mode);
        !is_listed(known_modes, name)) {
      throw_not_coarsened("the execution mode " + name);
    }
  }
  if (std::ranges::any_of(module.globals, is_workgroup_matrix)) {
    throw_not_coarsened("a cooperative matrix with workgroup scope");
  }
  for_each_instruction(module, [](const Instruction& instruction) {
    if (!is_known_to_coarsening(instruction)) {
      throw_not_coarsened(describe(instruction));
    }
  });
}

}  // namespace downshift::passes::resize
