#pragma once

#include "passes/ir/transform/rewrite.h"
#include "passes/options.h"

namespace downshift::passes::types {

using ir::Builder;
using ir::Change;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using ir::Value;
using ir::Values;
using spv::Op;

// The feature that arithmetic on a scalar, vector or matrix takes. Other types have none.
std::optional<Feature> arithmetic_feature(Type type);

// What lanes need to know to fill a word together. See memory/lane_stores.h.
struct LaneStores {
  SizeRange sizes;
  bool run_in_lockstep;
};

// Which number types one module loses. That is those the target lacks, and also those the module
// does not ask for, so a pass may compute in any type: it is either enabled or lowered later.
class Emulation {
 public:
  Emulation(const ir::Header& header, const Target& target);

  // The features that the module asks for and the target lacks.
  FeatureSet missing() const { return missing_; }

  bool is_needed() const { return !missing_.empty() || widens_interface_; }

  bool covers(Feature feature) const { return covered_.contains(feature); }
  // Whether `type` is a scalar, vector or matrix of emulated numbers.
  bool covers(Type type) const;
  // As ir::rewrite, for the instructions with a result or an operand of a type of `feature`, if
  // that is emulated.
  using Lower = ir::FunctionRef<std::optional<Value>(Builder&, Instruction&)>;
  Change rewrite_uses_of(Module& module, Feature feature, Lower lower) const;

  // Whether buffers can still be accessed in units of 8 or 16 bits.
  bool has_native_storage(uint32_t width) const;
  bool counts_empty_structs() const { return counts_empty_structs_; }  // As in Target.
  // Whether `type` stays, but only to be loaded, stored and converted.
  bool only_stores(Type type) const;
  // Whether 16-bit stage inputs and outputs become 32-bit ones. The stages of a pipeline must
  // agree on that, so it does not depend on which 16-bit types a module uses.
  bool widens_interface() const { return widens_interface_; }
  // Whether emulated halves are rounded by the driver's own conversion to 16 bits and back.
  bool rounds_halves_natively() const { return rounds_halves_natively_; }
  // Whether its conversions also go between halves and their bits. They may change a NaN.
  bool packs_halves_natively() const { return rounds_halves_natively_ && !keeps_nan_bits_; }
  void let_nan_bits_change() { keeps_nan_bits_ = false; }

  // Nothing unless compute shaders have quads of lanes, with the driver's own ballots and shuffles.
  const std::optional<LaneStores>& lane_stores() const { return lane_stores_; }

 private:
  FeatureSet missing_;
  FeatureSet covered_;
  FeatureSet native_storage_;
  FeatureSet only_stored_;
  bool counts_empty_structs_;
  bool widens_interface_ = false;
  bool rounds_halves_natively_ = false;
  bool keeps_nan_bits_ = true;
  std::optional<LaneStores> lane_stores_;
};

// A narrow type that is only loaded, stored and converted, as native narrow storage allows. It is
// never emulated, and differs from the plain type until retype() has run.
Type storage_unit(Module& module, uint32_t width);  // An unsigned integer of 8 or 16 bits.
Type storage_half(Module& module);
bool is_storage_unit(Type type);  // Either kind.

}  // namespace downshift::passes::types
