#include "passes/types/emulation.h"

#include <algorithm>

#include "passes/types/capabilities.h"

namespace downshift::passes::types {
namespace {

// Stands where a type has its signedness or encoding, and is none that SPIR-V knows.
constexpr auto storage_unit_mark = ir::Literal{0x7FFFFFFF};

}  // namespace

std::optional<Feature> arithmetic_feature(Type type) {
  const Type scalar = (type.is(Op::OpTypeMatrix) ? type.element() : type).scalar();
  // A float with a second operand has another encoding, such as bfloat16.
  const bool is_float = scalar.is(Op::OpTypeFloat) && scalar.definition().operands.size() == 1;
  if (!is_float && (!scalar.is(Op::OpTypeInt) || is_storage_unit(scalar))) {
    return std::nullopt;
  }
  switch (scalar.width()) {
    case 8:
      return is_float ? std::nullopt : std::optional(Feature::int8);
    case 16:
      return is_float ? Feature::float16 : Feature::int16;
    case 64:
      return is_float ? Feature::float64 : Feature::int64;
    default:
      return std::nullopt;
  }
}

Emulation::Emulation(const ir::Header& header, const Target& target)
    : counts_empty_structs_(target.counts_empty_structs) {
  const FeatureSet native = target.features;
  widens_interface_ = header.declares(spv::Capability::StorageInputOutput16) &&
                      !native.contains_all({Feature::int16, Feature::float16, Feature::storage16});
  const FeatureSet declared = declared_features(header);
  missing_ = declared - native;
  native_storage_ = declared & native & FeatureSet{Feature::storage8, Feature::storage16};

  // A type that is only stored and converted needs no more than its storage feature.
  if (native_storage_.contains(Feature::storage8)) {
    only_stored_ = FeatureSet{Feature::int8} - declared;
  }
  if (native_storage_.contains(Feature::storage16) && !widens_interface_) {
    only_stored_ = only_stored_ | (FeatureSet{Feature::int16, Feature::float16} - declared);
  }
  covered_ = arithmetic_features - (declared & native) - only_stored_;

  const bool has_doubles = !covers(Feature::float64);
  rounds_halves_natively_ =
      missing_.contains(Feature::float16) && native.contains(Feature::storage16) &&
      (target.half_conversion == HalfConversion::exact ||
       (target.half_conversion == HalfConversion::exact_without_doubles && !has_doubles));

  if (native.contains_all({Feature::subgroup_ballot, Feature::subgroup_shuffle}) &&
      target.subgroup_sizes.min >= 4) {
    lane_stores_ = {target.subgroup_sizes, target.lanes_run_in_lockstep};
  }
}

bool Emulation::covers(Type type) const {
  const std::optional<Feature> feature = arithmetic_feature(type);
  return feature && covers(*feature);
}

Change Emulation::rewrite_uses_of(Module& module, Feature feature, Lower lower) const {
  std::vector<Id> types;
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpTypeInt, Op::OpTypeFloat, Op::OpTypeVector, Op::OpTypeMatrix) &&
        arithmetic_feature(Type(module, global.result())) == feature) {
      types.push_back(global.result());
    }
  }
  if (!covers(feature) || types.empty()) {
    return Change::unchanged;
  }
  const auto matches = [&](Id type) { return std::ranges::find(types, type) != types.end(); };
  return ir::rewrite(module, [&](Builder& b, Instruction& instruction) {
    const bool is_use = matches(instruction.type) ||
                        std::ranges::any_of(instruction.operands, [&](ir::Operand operand) {
                          return operand.is_id() && matches(module.definition(operand.id()).type);
                        });
    return is_use ? lower(b, instruction) : std::nullopt;
  });
}

bool Emulation::has_native_storage(uint32_t width) const {
  return native_storage_.contains(width == 8 ? Feature::storage8 : Feature::storage16);
}

bool Emulation::only_stores(Type type) const {
  const std::optional<Feature> feature = arithmetic_feature(type);
  return feature && only_stored_.contains(*feature);
}

Type storage_unit(Module& module, uint32_t width) {
  return {module, module.intern(Op::OpTypeInt, Id::none, {ir::Literal{width}, storage_unit_mark})};
}

Type storage_half(Module& module) {
  return {module, module.intern(Op::OpTypeFloat, Id::none, {ir::Literal{16}, storage_unit_mark})};
}

bool is_storage_unit(Type type) {
  return type.is(Op::OpTypeInt, Op::OpTypeFloat) &&
         type.definition().operands.back() == ir::Operand(storage_unit_mark);
}

}  // namespace downshift::passes::types
